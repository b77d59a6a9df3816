package eval_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func requireSelects(t *testing.T, cond *operators.Scalar, holds func(row int) bool, columns ...*vector.Vector) {
	t.Helper()
	first := cond.Cols().First()
	got, err := eval.Select(t.Context(), operators.NewConds(cond), func(id operators.ColID) *vector.Vector { return columns[id-first] }, columns[0].Len())
	require.NoError(t, err)
	want := []int32{}
	for row := range columns[0].Len() {
		if holds(row) {
			want = append(want, int32(row))
		}
	}
	require.Equal(t, want, append([]int32{}, got...))
}

func TestComparisonsByLanesAtTheEdgesOfEachWidth(t *testing.T) {
	g := newGenerator(0)
	a, b := g.q.Col(g.q.NewColumn("a", types.Int64)), g.q.Col(g.q.NewColumn("b", types.Int64))
	for _, top := range []int64{math.MaxInt8, math.MaxInt16, math.MaxInt32} {
		edges := []int64{0, 1, top / 2, top - 1, top}
		x, y := make([]int64, 193), make([]int64, 193)
		for i := range x {
			x[i], y[i] = oneOf(g, edges...), oneOf(g, edges...)
		}
		// Starting at the second row leaves the words unaligned.
		left, right := vector.FromInts(types.Int64, x, nil).Slice(1, len(x)), vector.FromInts(types.Int64, y, nil).Slice(1, len(y))
		for op := range types.NotDistinct {
			requireSelects(t, g.q.Compare(op, a, b), func(i int) bool { return op.Holds(int(x[i+1] - y[i+1])) }, left, right)
			for _, limit := range edges {
				cond := g.q.Compare(op, a, g.q.Const(types.NewInt(limit), types.Int64))
				requireSelects(t, cond, func(i int) bool { return op.Holds(int(x[i+1] - limit)) }, left)
			}
		}
	}
}

func TestLikeIgnoresMatchesThatSpanStrings(t *testing.T) {
	g := newGenerator(0)
	text := g.q.Col(g.q.NewColumn("text", types.Text))
	word := func(n int) string {
		var s strings.Builder
		for range n {
			s.WriteString(oneOf(g, "a", "b", "`", "é"))
		}
		return s.String()
	}
	for range 200 {
		values := make([]string, 100)
		for i := range values {
			values[i] = word(g.IntN(12))
		}
		pattern, want := "%"+word(1+g.IntN(4))+"%"+word(g.IntN(3))+"%", g.IntN(2) == 0
		cond := g.q.Scalar(&operators.Like{}, text, g.q.Const(types.NewText(pattern), types.Text))
		if !want {
			cond = g.q.Not(cond)
		}
		requireSelects(t, cond, func(i int) bool {
			matched, _ := types.Like(values[i], pattern)
			return matched == want
		}, vector.FromStrings(types.Text, values, nil))
	}
}
