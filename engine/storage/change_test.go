package storage

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func TestOrderingsFollowAChangeOfOneRow(t *testing.T) {
	const rows = 5000
	for _, change := range []struct {
		position, value int64
		ascends, unique bool
	}{{7, 15, true, true}, {7, 16, true, false}, {7, 17, false, true}, {7, 11, false, true}, {0, 3, false, true}, {rows - 1, 1, false, true}, {rows - 1, 1 << 20, true, true}} {
		schema := schemaOf("t", types.Int64)
		schema.Keys = []catalog.Key{{Columns: []int{0}}}
		s := storeOf(t, schema)
		require.NoError(t, insert(s, "t", ints(series(0, rows, func(i int) int64 { return 2 * int64(i) })...)))
		err := update(s, func(tx *Tx) error {
			return tx.Set("t", []int64{change.position}, []int{0}, []*vector.Vector{ints(change.value)})
		})
		require.Equal(t, change.unique, err == nil, "%+v: %v", change, err)
		require.Equal(t, change.ascends, len(tableOf(s, "t").Orderings()) > 0, "%+v", change)
	}
}

func TestJoinKeysAreLinkedWithinAGroup(t *testing.T) {
	s := storeOf(t)
	load := func(schema *catalog.Schema, value func(int) int64) *catalog.ColumnStatistics {
		require.NoError(t, update(s, func(tx *Tx) error { return tx.CreateTable(schema) }))
		require.NoError(t, insert(s, schema.Name, ints(series(0, 200, value)...)))
		return &tableOf(s, schema.Name).Statistics().Columns[0]
	}
	for i := range groupTables + 1 {
		require.NoError(t, update(s, func(tx *Tx) error { return tx.CreateTable(schemaOf(fmt.Sprint("other", i), types.Int64)) }))
	}
	load(schemaOf("parent", types.Int64), func(i int) int64 { return int64(i) })
	assert.Equal(t, "parent", load(schemaOf("child", types.Int64), func(i int) int64 { return int64(i / 2 * 2) }).Parent.Table)
	assert.NotEmpty(t, tableOf(s, "parent").Statistics().Columns[0].Keys)
}

func TestSetRefusesAChangeOfNoColumns(t *testing.T) {
	s := storeOf(t, schemaOf("t", types.Int64))
	require.NoError(t, insert(s, "t", ints(1, 2)))
	err := update(s, func(tx *Tx) error { return tx.Set("t", []int64{0}, nil, nil) })
	require.ErrorContains(t, err, `a change of table "t" needs one value of each column`)
}
