package operators_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/operators"
)

func TestLargeColumnSetsAgreeWithLists(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() (list operators.ColList) {
		most := 1 + random.IntN(1500)
		for range random.IntN(1 << random.IntN(9)) {
			list = append(list, operators.ColID(1+random.IntN(most)))
		}
		slices.Sort(list)
		return slices.Compact(list)
	}
	for range 2000 {
		a, b := draw(), draw()
		inB := func(col operators.ColID) bool { return slices.Contains(b, col) }
		only := slices.DeleteFunc(slices.Clone(a), inB)
		both := slices.DeleteFunc(slices.Clone(a), func(col operators.ColID) bool { return !inB(col) })
		x, y := a.Set(), b.Set()
		require.True(t, slices.Equal(a, x.List()))
		require.Equal(t, len(a), x.Len())
		require.Equal(t, slices.Concat(a, b).Set(), x.Union(y))
		require.Equal(t, both.Set(), x.Intersect(y))
		require.Equal(t, only.Set(), x.Minus(y))
		require.Equal(t, len(both) > 0, x.Intersects(y))
		require.Equal(t, len(only) == 0, x.SubsetOf(y))
		require.True(t, x.SubsetOf(x.Union(y)))
	}
}
