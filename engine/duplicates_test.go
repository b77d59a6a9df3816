package engine_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// BenchmarkDuplicates gives the time of a semi or anti join whose inputs both have 100,000 copies
// of each key, as a ratio to its time with unique keys. Every pair with equal keys passes the residual.
func BenchmarkDuplicates(b *testing.B) {
	const rows, copies = 2_000_000, 100_000
	unique, repeated := shuffledKeys(rows, 1), shuffledKeys(rows, copies)
	for _, kind := range []operators.JoinKind{operators.Semi, operators.Anti} {
		for _, build := range []physical.Side{physical.Left, physical.Right} {
			for _, residual := range []string{"none", "inequality", "sum"} {
				b.Run(fmt.Sprintf("%s/build=%s/residual=%s", kind, build, residual), func(b *testing.B) {
					plans := []*operators.Plan{selfJoin(repeated, kind, build, residual), selfJoin(unique, kind, build, residual)}
					var times [2][]time.Duration
					for b.Loop() {
						for i, plan := range plans {
							start := time.Now()
							got, err := engine.Run(b.Context(), plan, engine.Options{})
							times[i] = append(times[i], time.Since(start))
							require.NoError(b, err)
							require.EqualValues(b, rows*vector.Count(kind == operators.Semi), got.Values()[0][0].Int())
						}
					}
					b.ReportMetric(float64(slices.Min(times[0]))/float64(slices.Min(times[1])), "ratio")
				})
			}
		}
	}
}

// shuffledKeys returns a table of keys, a positive value and a negative one.
func shuffledKeys(rows, copies int) *table {
	keys, positive, negative := make([]int64, rows), make([]int64, rows), make([]int64, rows)
	for row, i := range newFixture(0).Perm(rows) {
		keys[row], positive[row], negative[row] = int64(i/copies), int64(100+i%100), int64(-1-i%100)
	}
	t := &table{schema: catalog.Schema{Columns: slices.Repeat([]catalog.Column{{Type: types.Int64}}, 3)}}
	t.segments = append(t.segments, engine.NewSegment(rows, []*vector.Vector{
		vector.FromInts(types.Int64, keys, nil), vector.FromInts(types.Int64, positive, nil), vector.FromInts(types.Int64, negative, nil),
	}))
	return t
}

func selfJoin(t *table, kind operators.JoinKind, build physical.Side, residual string) *operators.Plan {
	f := newFixture(0)
	left, right := f.scanOf(t), f.scanOf(t)
	op := &physical.HashJoin{Join: operators.JoinType{Kind: kind}, Keys: physical.JoinKeys{{Left: f.q.Col(left.cols[0]), Right: f.q.Col(right.cols[0])}}, Build: build}
	switch x, y := f.q.Col(left.cols[1]), f.q.Col(right.cols[2]); residual {
	case "inequality":
		op.Residual = operators.NewConds(f.q.Compare(types.Greater, x, y))
	case "sum":
		op.Residual = operators.NewConds(f.q.Compare(types.GreaterEqual, f.q.Scalar(&operators.Arith{Op: types.Add}, x, y), f.integer(0)))
	}
	joined, calls := f.joinOn(op, left, right), operators.AggCalls{f.aggregate(builtin.Count)}
	return f.output(node(&physical.HashAggregate{Aggs: calls}, nil, withCalls(nil, calls), joined), nil)
}
