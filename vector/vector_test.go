package vector_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/internal/testkit/vectortest"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// requireHolds also checks that every element, NULL or not, is within the bounds.
func requireHolds(t *testing.T, want []types.Value, v *vector.Vector) {
	t.Helper()
	require.Len(t, want, v.Len())
	lo, hi := v.Bounds()
	for i := range want {
		require.Equal(t, want[i], v.Value(i), "row %d of %s", i, v.Type())
		if v.Encoding().IsInt() {
			require.True(t, v.Int(i) >= lo && v.Int(i) <= hi, "row %d of %s is out of bounds", i, v.Type())
		}
	}
}

func TestEveryWayOfCombiningKeepsTheValues(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, typ := range vectortest.Types() {
		for range 60 {
			dictionaries := []*vector.Dictionary{vector.NewDictionary(typ), vector.NewDictionary(typ), nil}[:1+r.IntN(3)]
			var all []types.Value
			var parts []*vector.Vector
			builder := vector.NewBuilder(typ)
			for range r.IntN(4) {
				shape := vectortest.Shape{Distinct: 40, Stride: 1 << r.IntN(40), Nulls: float64(r.IntN(3)) / 2, Extremes: float64(r.IntN(2)) / 8}
				values := shape.Values(r, typ, r.IntN(20))
				part := vectortest.Encode(r, typ, values, dictionaries[r.IntN(len(dictionaries))])
				requireHolds(t, values, part)
				builder.AppendVector(part)
				all, parts = append(all, values...), append(parts, part)
			}
			whole := vector.Concat(typ, parts...)
			requireHolds(t, all, whole)
			requireHolds(t, all, builder.View())
			requireHolds(t, all, builder.Finish())
			requireHolds(t, all[len(all)/3:len(all)/2], whole.Slice(len(all)/3, len(all)/2))
			var rows []int32
			var picked []types.Value
			for range all {
				row := r.IntN(len(all))
				rows, picked = append(rows, int32(row)), append(picked, all[row])
			}
			requireHolds(t, picked, whole.Gather(rows))
			if len(rows) > 0 {
				var codec vector.Codec
				read, rest := codec.Read(codec.Append(nil, whole, rows, &vector.Buffer{}), len(rows))
				requireHolds(t, picked, read)
				assert.Empty(t, rest)
			}
			least, greatest := whole.MinMax()
			if present := slices.DeleteFunc(all, types.Value.IsNull); len(present) == 0 {
				assert.True(t, least.IsNull() && greatest.IsNull())
			} else {
				assert.Zero(t, types.Compare(slices.MinFunc(present, types.Compare), least))
				assert.Zero(t, types.Compare(slices.MaxFunc(present, types.Compare), greatest))
			}
		}
	}
}

func TestIntegersTakeTheNarrowestWidth(t *testing.T) {
	assert.Equal(t, vector.Int8, vector.FromInts(types.Int64, []int64{-128, 127, 1 << 40}, []bool{false, false, true}).Encoding())
	assert.Equal(t, vector.Int16, vector.FromInts(types.Int64, []int64{128}, nil).Encoding())
	assert.Equal(t, vector.Int32, vector.FromDecimals(types.Decimal(38, 0), []types.Int128{{Lo: 1 << 20}}, nil).Encoding())
	assert.Equal(t, vector.Int128, vector.FromDecimals(types.Decimal(38, 0), []types.Int128{{Lo: 1 << 63}}, nil).Encoding())
}

func TestDictionaryGrowsConcurrentlyAndKeepsItsLimit(t *testing.T) {
	d := vector.NewDictionary(types.Text)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for i := range 500 {
				code := d.Intern(strconv.Itoa(i))[0]
				assert.Equal(t, strconv.Itoa(i), d.Entries().Text(int(code)))
			}
		})
	}
	group.Wait()
	_, ok := d.Encode(vector.FromStrings(types.Text, []string{"1", "x", "y"}, nil), 501)
	assert.False(t, ok)
	assert.Equal(t, 500, d.Len())
}

func TestBatchGathersThroughSeveralPicks(t *testing.T) {
	base := vector.NewBatch(5, vector.FromInts(types.Int32, []int32{10, 11, 12, 13, 14}, nil))
	var first, second vector.Batch
	first.Pick(base, []int32{4, 2, 0})
	second.Pick(&first, []int32{1, 1, 0})
	kept := second.Column(0).Retain()
	second.Pick(&first, []int32{2, 2, 2})
	requireHolds(t, slices.Repeat([]types.Value{types.NewInt(10)}, 3), second.Column(0))
	requireHolds(t, []types.Value{types.NewInt(12), types.NewInt(12), types.NewInt(14)}, kept)
}
