package engine_test

import (
	"fmt"
	"strconv"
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

const benchRows = 1 << 21

// numbers scans a table of full segments with a key, as a bigint or as text, and a small value.
func (f *fixture) numbers(n int, of types.Type, key func(i int) int) rel {
	t := &table{schema: catalog.Schema{Name: "t", Columns: []catalog.Column{{Name: "k", Type: of}, {Name: "v", Type: types.Int64}}}}
	for start := 0; start < n; start += engine.SegmentRows {
		size := min(engine.SegmentRows, n-start)
		keys, values, texts := make([]int64, size), make([]int64, size), make([]string, size)
		for i := range keys {
			keys[i], values[i] = int64(key(start+i)), f.Int64N(1000)
			if of == types.Text {
				texts[i] = "key number " + strconv.FormatInt(keys[i], 10)
			}
		}
		column := vector.FromInts(types.Int64, keys, nil)
		if of == types.Text {
			column = vector.FromStrings(of, texts, nil)
		}
		t.segments = append(t.segments, engine.NewSegment(size, []*vector.Vector{column, vector.FromInts(types.Int64, values, nil)}))
	}
	return f.scanOf(t)
}

// measure reports the best time on one thread for each of some rows. It sums the last column, so that it is read.
func (f *fixture) measure(b *testing.B, r rel, rows int) {
	b.Helper()
	sum := operators.AggCalls{f.aggregate(builtin.Sum, r.cols[len(r.cols)-1])}
	plan := f.output(node(&physical.HashAggregate{Aggs: sum}, nil, withCalls(nil, sum), r), nil)
	best := time.Hour
	for b.Loop() {
		start := time.Now()
		_, err := engine.Run(b.Context(), plan, engine.Options{Threads: 1})
		best = min(best, time.Since(start))
		require.NoError(b, err)
	}
	b.ReportMetric(float64(best)/float64(rows), "ns/row")
}

// eachKeyKind runs a benchmark for dense, sparse and text keys, with several numbers of distinct ones.
func eachKeyKind(b *testing.B, run func(b *testing.B, f *fixture, distinct int, table func(n int, key func(int) int) rel)) {
	b.Helper()
	for _, kind := range []struct {
		name   string
		of     types.Type
		stride int
	}{{"dense", types.Int64, 1}, {"sparse", types.Int64, 1 << 30}, {"text", types.Text, 1}} {
		for _, distinct := range []int{1 << 4, 1 << 15, 1 << 20} {
			b.Run(fmt.Sprint(kind.name, "/", distinct), func(b *testing.B) {
				f := newFixture(0)
				run(b, f, distinct, func(n int, key func(int) int) rel {
					return f.numbers(n, kind.of, func(i int) int { return key(i) * kind.stride })
				})
			})
		}
	}
}

func (f *fixture) keyed(kind operators.JoinKind, left, right rel) rel {
	keys := physical.JoinKeys{{Left: f.q.Col(left.cols[0]), Right: f.q.Col(right.cols[0])}}
	r, _ := f.hashJoin(&physical.HashJoin{Join: operators.JoinType{Kind: kind}, Keys: keys, Build: physical.Right}, left, right)
	return r
}

func BenchmarkScan(b *testing.B) {
	for _, percent := range []int{1, 50, 100} {
		b.Run(fmt.Sprint(percent, "%"), func(b *testing.B) {
			f := newFixture(0)
			scan := f.numbers(benchRows, types.Int64, func(int) int { return f.IntN(10_000) })
			f.measure(b, where(scan, f.q.Compare(types.Less, f.q.Col(scan.cols[0]), f.integer(100*percent))), benchRows)
		})
	}
}

func BenchmarkBuild(b *testing.B) {
	eachKeyKind(b, func(b *testing.B, f *fixture, distinct int, table func(int, func(int) int) rel) {
		f.measure(b, f.keyed(operators.Inner, table(1, func(int) int { return -1 }), table(distinct, func(i int) int { return i * 7919 % distinct })), distinct)
	})
}

func BenchmarkProbe(b *testing.B) {
	for _, kind := range []operators.JoinKind{operators.Inner, operators.Semi} {
		b.Run(kind.String(), func(b *testing.B) {
			eachKeyKind(b, func(b *testing.B, f *fixture, distinct int, table func(int, func(int) int) rel) {
				probe, build := table(benchRows, func(int) int { return f.IntN(distinct) }), table(distinct, func(i int) int { return i * 7919 % distinct })
				f.measure(b, f.keyed(kind, probe, build), benchRows)
			})
		})
	}
}

func BenchmarkMergeJoin(b *testing.B) {
	for _, stride := range []int{1, 1 << 30} {
		b.Run(fmt.Sprint("stride=", stride), func(b *testing.B) {
			f := newFixture(0)
			left, right := f.numbers(benchRows, types.Int64, func(i int) int { return i / 4 * stride }), f.numbers(benchRows/4, types.Int64, func(i int) int { return i * stride })
			r := f.keyed(operators.Inner, left, right)
			r.plan.Op = &physical.MergeJoin{Keys: r.plan.Op.(*physical.HashJoin).Keys}
			f.measure(b, r, benchRows)
		})
	}
}

func BenchmarkHashAggregate(b *testing.B) {
	eachKeyKind(b, func(b *testing.B, f *fixture, distinct int, table func(int, func(int) int) rel) {
		input := table(benchRows, func(int) int { return f.IntN(distinct) })
		calls := operators.AggCalls{f.aggregate(builtin.Sum, input.cols[1])}
		r := node(&physical.HashAggregate{Keys: input.cols[:1].Set(), Aggs: calls}, nil, withCalls(nil, calls), input)
		r.plan.Rows = float64(distinct)
		f.measure(b, r, benchRows)
	})
}

func BenchmarkStreamAggregate(b *testing.B) {
	f := newFixture(0)
	input := f.numbers(benchRows, types.Int64, func(i int) int { return i / 4 })
	calls := operators.AggCalls{f.aggregate(builtin.Sum, input.cols[1])}
	f.measure(b, node(&physical.StreamAggregate{Keys: operators.Ascending(input.cols[0]), Aggs: calls}, nil, withCalls(nil, calls), input), benchRows)
}

func BenchmarkSort(b *testing.B) {
	eachKeyKind(b, func(b *testing.B, f *fixture, n int, table func(int, func(int) int) rel) {
		input := table(n, func(int) int { return f.IntN(n) })
		f.measure(b, sorted(input, operators.Ascending(input.cols[0])), n)
	})
}

func BenchmarkTopN(b *testing.B) {
	f := newFixture(0)
	input := f.numbers(benchRows, types.Int64, func(int) int { return f.IntN(benchRows) })
	f.measure(b, node(&physical.TopN{Ordering: operators.Ascending(input.cols[0]), Count: 100}, nil, input.cols, input), benchRows)
}

func BenchmarkTinyJoin(b *testing.B) {
	f := newFixture(0)
	key := func(i int) int { return i }
	b.ReportAllocs()
	f.measure(b, f.keyed(operators.Inner, f.numbers(10, types.Int64, key), f.numbers(10, types.Int64, key)), 1)
}
