package storage

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// keyKind maps the numbers from 0 to 11 to ascending values, which call for one kind of key set.
type keyKind struct {
	typ   types.Type
	value func(n int64) types.Value
}

var keyKinds = []keyKind{
	{types.Int32, func(n int64) types.Value { return types.NewInt(n - 3) }},
	{types.Int64, func(n int64) types.Value { return types.NewInt(n << 24) }},
	{types.Int64, func(n int64) types.Value { return types.NewInt(math.MinInt64 + n*(math.MaxUint64/11)) }},
	{types.Text, func(n int64) types.Value { return types.NewText("aaaaaaaaaaaa"[:n]) }},
	{types.Float64, func(n int64) types.Value { return types.NewFloat64(float64(n) / 3) }},
	{types.Decimal(38, 0), func(n int64) types.Value { return types.NewDecimal(types.Int128{Lo: uint64(n % 6), Hi: n / 6}, 0) }},
}

// randomRows draws keys of two columns, with -1 for NULL.
func randomRows(random *rand.Rand, kinds [2]keyKind) (keys [][2]int64, columns []*vector.Vector) {
	keys = series(0, 1+random.IntN(4), func(int) [2]int64 { return [2]int64{random.Int64N(13) - 1, random.Int64N(5) - 1} })
	for i, kind := range kinds {
		builder := vector.NewBuilder(kind.typ)
		for _, key := range keys {
			if key[i] < 0 {
				builder.Append(types.Null)
			} else {
				builder.Append(kind.value(key[i]))
			}
		}
		columns = append(columns, builder.Finish())
	}
	return slices.DeleteFunc(keys, func(key [2]int64) bool { return key[0] < 0 || key[1] < 0 }), columns
}

func TestKeysAgreeWithAModel(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		kinds := [2]keyKind{keyKinds[random.IntN(len(keyKinds))], keyKinds[random.IntN(len(keyKinds))]}
		parent, child := schemaOf("parent", kinds[0].typ, kinds[1].typ), schemaOf("child", kinds[0].typ, kinds[1].typ)
		parent.Keys = []catalog.Key{{Columns: []int{0, 1}}}
		child.ForeignKeys = []catalog.ForeignKey{{Columns: []int{1, 0}, Parent: "parent", ParentColumns: []int{1, 0}}}
		s := storeOf(t, parent, child)
		var present [][2]int64
		for range 40 {
			keys, columns := randomRows(random, kinds)
			unique := true
			for i, key := range keys {
				unique = unique && !slices.Contains(present, key) && !slices.Contains(keys[:i], key)
			}
			require.Equal(t, unique, insert(s, "parent", columns...) == nil, "seed %d", seed)
			if unique {
				present = append(present, keys...)
			}
			keys, columns = randomRows(random, kinds)
			orphan := slices.ContainsFunc(keys, func(key [2]int64) bool { return !slices.Contains(present, key) })
			require.Equal(t, orphan, insert(s, "child", columns...) != nil, "seed %d", seed)
		}
	}
}

func TestBrokenKeyNamesItsPlace(t *testing.T) {
	schema := schemaOf("t", types.Int64, types.Int64)
	schema.Keys = []catalog.Key{{Columns: []int{0}, Primary: true}}
	schema.ForeignKeys = []catalog.ForeignKey{{Columns: []int{1}, Parent: "t", ParentColumns: []int{0}}}
	s := storeOf(t, schema)
	load := func(id, boss int64) error {
		ids := ints(series(0, 30_000, func(i int) int64 { return int64(i) })...)
		return update(s, func(tx *Tx) error {
			_, err := tx.Load("t", SourceOf(Batch{Columns: []*vector.Vector{ids, ids}}, Batch{
				Columns: []*vector.Vector{ints(id, 50_000), ints(50_000, boss)},
				Place:   func(row int) string { return fmt.Sprint("t.csv, line ", row+2) },
			}))
			return err
		})
	}
	assert.EqualError(t, load(29_999, 1), `t.csv, line 2, column a: duplicate key (a)=(29999) violates the primary key of table "t"`)
	assert.EqualError(t, load(30_000, 40_000),
		`t.csv, line 3, column b: key (b)=(40000) violates a foreign key of table "t": it is not present in table "t"`)
	assert.Zero(t, tableOf(s, "t").Rows())
	assert.NoError(t, load(30_000, 1))
}

func TestEqualValuesWithOtherBitsAreDuplicates(t *testing.T) {
	for _, column := range []*vector.Vector{
		vector.FromFloats(types.Float64, []float64{0, 1, math.Copysign(0, -1)}, nil),
		vector.FromFloats(types.Float64, []float64{math.NaN(), 1, -math.NaN()}, nil),
		vector.FromSpans([]types.Span{{Months: 1}, {}, {Days: 30}}, nil),
	} {
		schema := schemaOf("t", column.Type())
		schema.Keys = []catalog.Key{{Columns: []int{0}}}
		assert.ErrorContains(t, insert(storeOf(t, schema), "t", column), "duplicate key")
	}
}

func TestAddingKeysAndDropping(t *testing.T) {
	s := storeOf(t, schemaOf("parent", types.Int64, types.Int64, types.Text), schemaOf("child", types.Int32))
	require.NoError(t, insert(s, "parent", ints(3, 1, 2), ints(7, 8, 7), vector.Repeat(types.Text, types.Null, 3)))
	require.NoError(t, insert(s, "child", ints(1, 3)))
	refers := func(ordinal int, trusted bool) catalog.ForeignKey {
		return catalog.ForeignKey{Columns: []int{0}, Parent: "parent", ParentColumns: []int{ordinal}, NotEnforced: trusted}
	}
	require.NoError(t, update(s, func(tx *Tx) error {
		assert.ErrorContains(t, tx.AddForeignKey("child", refers(0, false)), "matches no key")
		assert.ErrorContains(t, tx.AddKey("parent", catalog.Key{Columns: []int{1}}), "(b)=(7)")
		assert.ErrorContains(t, tx.AddKey("parent", catalog.Key{Columns: []int{2}, Primary: true}), "NOT NULL")
		assert.NoError(t, tx.AddKey("parent", catalog.Key{Columns: []int{1}, NotEnforced: true}))
		assert.NoError(t, tx.AddKey("parent", catalog.Key{Columns: []int{0}, Primary: true}))
		assert.ErrorContains(t, tx.AddForeignKey("child", refers(1, false)), "(a)=(1)")
		assert.NoError(t, tx.AddForeignKey("child", refers(1, true)))
		assert.NoError(t, tx.AddForeignKey("child", refers(0, false)))
		assert.ErrorContains(t, tx.DropTable("parent"), `table "child" refers to it`)
		return nil
	}))
	assert.True(t, tableOf(s, "parent").Schema().Columns[0].NotNull)
	assert.ErrorContains(t, insert(s, "child", ints(4)), "not present")
	require.NoError(t, update(s, func(tx *Tx) error { require.NoError(t, tx.DropReferences("parent")); return tx.DropTable("parent") }))
	assert.NoError(t, insert(s, "child", ints(4)))
}
