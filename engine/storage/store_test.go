package storage

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func schemaOf(name string, columnTypes ...types.Type) *catalog.Schema {
	schema := &catalog.Schema{Name: name}
	for i, typ := range columnTypes {
		schema.Columns = append(schema.Columns, catalog.Column{Name: string(rune('a' + i)), Type: typ})
	}
	return schema
}

func update(s *Store, change func(*Tx) error) error { return s.Update(context.Background(), 4, change) }

func storeOf(t require.TestingT, schemas ...*catalog.Schema) *Store {
	s := NewStore(nil)
	for _, schema := range schemas {
		require.NoError(t, update(s, func(tx *Tx) error { return tx.CreateTable(schema) }))
	}
	return s
}

func insert(s *Store, table string, columns ...*vector.Vector) error {
	return update(s, func(tx *Tx) error { return tx.Insert(table, columns) })
}

func ints(values ...int64) *vector.Vector { return vector.FromInts(types.Int64, values, nil) }

func texts(values ...string) *vector.Vector { return vector.FromStrings(types.Text, values, nil) }

func series[T any](from, to int, value func(int) T) (values []T) {
	for i := from; i < to; i++ {
		values = append(values, value(i))
	}
	return values
}

func tableOf(s *Store, name string) *Table { return s.Snapshot().find(name).table }

func valuesOf(t *Table, ordinal int) (values []string) {
	for _, segment := range t.segments {
		for row := range segment.Rows() {
			values = append(values, segment.Columns()[ordinal].Value(row).String())
		}
	}
	return values
}

func TestOneRowInsertsMakeFewSegmentsAndSets(t *testing.T) {
	const rows = 5000
	schema := schemaOf("t", types.Int64, types.Text)
	schema.Keys = []catalog.Key{{Columns: []int{0}, Primary: true}}
	s := storeOf(t, schema)
	key := func(i int) int64 { return int64(i * 7919 % rows) }
	for i := range rows {
		require.NoError(t, insert(s, "t", ints(key(i)), texts(fmt.Sprint(i%10))))
	}
	table := tableOf(s, "t")
	assert.Less(t, len(table.segments), 10)
	assert.Less(t, len(table.indexes[0]), 15)
	assert.Equal(t, series(0, rows, func(i int) string { return fmt.Sprint(key(i)) }), valuesOf(table, 0))
	assert.EqualValues(t, rows, table.Statistics().Rows)
	assert.EqualValues(t, 10, table.Statistics().Columns[1].Distinct)
	assert.ErrorContains(t, insert(s, "t", ints(17), texts("")), "duplicate key (a)=(17)")
}

func TestSegmentsAreNarrowAndShareASortedDictionary(t *testing.T) {
	const rows = 2 << 16
	s := storeOf(t, schemaOf("t", types.Int64, types.Text, types.Text))
	unique := series(0, rows, func(i int) string { return fmt.Sprint("row ", i) })
	require.NoError(t, insert(s, "t",
		ints(series(0, rows, func(i int) int64 { return int64(i>>16) << 40 })...),
		texts(series(0, rows, func(i int) string { return []string{"z", "a"}[i%2] })...), texts(unique...)))
	table := tableOf(s, "t")
	require.Len(t, table.segments, 2)
	first, second := table.segments[0].Columns(), table.segments[1].Columns()
	assert.Equal(t, []vector.Encoding{vector.Int8, vector.Int64, vector.Int8, vector.Extents},
		[]vector.Encoding{first[0].Encoding(), second[0].Encoding(), first[1].Encoding(), first[2].Encoding()})
	assert.Same(t, first[1].Dictionary(), second[1].Dictionary())
	assert.Equal(t, "a", first[1].Dictionary().Entries().Text(0))
	assert.Equal(t, []string{"z", "a"}, valuesOf(table, 1)[:2])
	assert.Equal(t, unique, valuesOf(table, 2))
	least, _ := table.segments[1].Zone(0)
	assert.Equal(t, types.NewInt(1<<40), least)
}

func TestTextOutgrowsItsDictionary(t *testing.T) {
	const step = 20_000
	name := func(i int) string { return fmt.Sprint("n", i) }
	batch := func(n int) Batch { return Batch{Columns: []*vector.Vector{texts(series(n*step, (n+1)*step, name)...)}} }
	for _, loads := range [][][]Batch{{{batch(0), batch(1), batch(2)}}, {{batch(0)}, {batch(1)}, {batch(2)}}} {
		s := storeOf(t, schemaOf("t", types.Text))
		for _, batches := range loads {
			require.NoError(t, update(s, func(tx *Tx) error { _, err := tx.Load("t", SourceOf(batches...)); return err }))
		}
		assert.Equal(t, series(0, 3*step, name), valuesOf(tableOf(s, "t"), 0))
		assert.InEpsilon(t, 3*step, tableOf(s, "t").Statistics().Columns[0].Distinct, 0.03)
	}
}

func TestOrderingsFollowInserts(t *testing.T) {
	schema := schemaOf("t", types.Int64, types.Int64, types.Text)
	schema.Keys = []catalog.Key{{Columns: []int{0, 1}}}
	s := storeOf(t, schema)
	assert.Empty(t, tableOf(s, "t").Orderings())
	require.NoError(t, insert(s, "t", ints(1, 1, 2), ints(5, 6, 3), texts("a", "b", "b")))
	assert.Equal(t, [][]int{{0, 1}, {2}}, tableOf(s, "t").Orderings())
	require.NoError(t, insert(s, "t", ints(2), ints(1), vector.Repeat(types.Text, types.Null, 1)))
	assert.Equal(t, [][]int{{0}}, tableOf(s, "t").Orderings())
}

func TestValuesAreConvertedAndChecked(t *testing.T) {
	schema := schemaOf("t", types.Int16, types.Text)
	schema.Columns[0].NotNull, schema.Columns[1].MaxLength = true, 3
	s := storeOf(t, schema)
	require.NoError(t, insert(s, "t", ints(1), texts("äöü")))
	assert.ErrorContains(t, insert(s, "t", ints(1), texts("four")), "too long for type varchar(3)")
	assert.ErrorContains(t, insert(s, "t", ints(1, 40_000), texts("", "")), "out of range")
	assert.ErrorContains(t, insert(s, "t", vector.Repeat(types.Unknown, types.Null, 1), texts("")), "NOT NULL")
	assert.ErrorContains(t, insert(s, "t", vector.FromFloats(types.Float64, []float64{1.5}, nil), texts("")), "1.5 is not")
	assert.ErrorContains(t, insert(s, "t", ints(1, 2), texts("")), "of one length")
	assert.Equal(t, []string{"1"}, valuesOf(tableOf(s, "t"), 0))
	assert.Equal(t, types.Int16, tableOf(s, "t").segments[0].Columns()[0].Type())
}

func TestReadersSeeWholeUpdates(t *testing.T) {
	s := storeOf(t, schemaOf("a", types.Text), schemaOf("b", types.Text))
	var writers sync.WaitGroup
	for w := range 4 {
		writers.Go(func() {
			for i := range 100 {
				err := update(s, func(tx *Tx) error {
					row := []*vector.Vector{texts(fmt.Sprint(w, i))}
					assert.NoError(t, tx.Insert("a", row))
					return tx.Insert([]string{"b", "missing"}[i%2], row)
				})
				assert.Equal(t, i%2 == 1, err != nil)
			}
		})
	}
	for range 200 {
		tables := s.Snapshot().Tables()
		require.Equal(t, valuesOf(tables[0], 0), valuesOf(tables[1], 0))
		require.EqualValues(t, tables[0].Rows(), tables[0].Statistics().Rows)
	}
	writers.Wait()
	assert.Equal(t, 200, tableOf(s, "a").Rows())
}

func TestNames(t *testing.T) {
	s := storeOf(t, schemaOf("orders", types.Text))
	assert.NoError(t, update(s, func(tx *Tx) error {
		assert.ErrorContains(t, tx.CreateView(&catalog.View{Name: "orders"}, true), "already exists")
		assert.NoError(t, tx.CreateView(&catalog.View{Name: "v"}, false))
		assert.ErrorContains(t, tx.CreateTable(schemaOf("v", types.Text)), "already exists")
		assert.ErrorContains(t, tx.DropTable("v"), "not a table")
		assert.ErrorContains(t, tx.DropTable("ordres"), `did you mean "orders"`)
		return tx.CreateView(&catalog.View{Name: "v"}, true)
	}))
	assert.Equal(t, []string{"orders", "v"}, s.Snapshot().Names())
}
