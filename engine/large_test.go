package engine_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/internal/testkit/vectortest"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// The reference evaluator is too slow for these sizes, so the expected results are worked out here.

func TestGroupingInRoundsGivesEachKeyOnce(t *testing.T) {
	const n = 420_000
	// The keys hardly repeat, repeat at once, and repeat only after a round has ended.
	for _, keyOf := range []func(int) int{func(i int) int { return i % 400_000 }, func(i int) int { return i / 2 }, func(i int) int { return i % 70_000 }} {
		keys, values, texts := make([]int64, n), make([]int64, n), make([]string, n)
		sums := map[int64]int64{}
		for i := range n {
			keys[i], values[i], texts[i] = int64(keyOf(i))*1_000_003, int64(i), strconv.Itoa(keyOf(i))
			sums[keys[i]] += values[i]
		}
		columns := []*vector.Vector{vector.FromInts(types.Int64, keys, nil), vector.FromStrings(types.Text, texts, nil), vector.FromInts(types.Int64, values, nil)}
		for by, threads := range []int{1, 2} {
			f, source := newFixture(0), &table{segments: []engine.Segment{engine.NewSegment(n, columns)}}
			for _, v := range columns {
				source.schema.Columns = append(source.schema.Columns, catalog.Column{Type: v.Type()})
			}
			input := f.scanOf(source)
			calls := operators.AggCalls{f.aggregate(builtin.Min, input.cols[0]), f.aggregate(builtin.Sum, input.cols[2]), f.aggregate(builtin.Count, input.cols[1-by])}
			calls[2].Distinct = true
			grouped := node(&physical.HashAggregate{Keys: operators.Cols(input.cols[by]), Aggs: calls}, nil, withCalls(nil, calls), input)
			got, err := engine.Run(t.Context(), f.output(grouped, nil), engine.Options{Threads: threads})
			require.NoError(t, err)
			require.Equal(t, len(sums), got.Len())
			for _, row := range got.Values() {
				if sums[row[0].Int()] != row[1].Int() || row[2].Int() != 1 {
					t.Fatal("a wrong group:", row)
				}
			}
		}
	}
}

func TestSortOfTextWithLongTies(t *testing.T) {
	for seed := range uint64(30) {
		f, texts := newFixture(seed), make([]types.Value, 2500)
		for i := range texts {
			text := oneOf(f, "", "shared start, ", strings.Repeat("long", 80)) + strings.Repeat("ab", f.IntN(9)) + oneOf(f, "", "\x00", "\x00\x00", "\xc3\xa9")
			texts[i] = types.NewText(text)
			if seed%2 == 0 && i%500 != 7 {
				texts[i] = types.NewText("most have this " + text)
			} else if seed%3 == 0 && i%50 == 0 {
				texts[i] = types.Null
			}
		}
		input := f.scan(column{types.Text, texts}, ints(len(texts), func(int) int { return f.IntN(5) - 2 }), serial(len(texts)))
		ordering := f.ordering(input.cols...)
		f.check(t, sorted(input, ordering), ordering)
	}
}

func TestLimitStopsADistinct(t *testing.T) {
	f := newFixture(0)
	input := f.scan(ints(100_000, func(i int) int { return i % 50 }))
	distinct := node(&physical.HashAggregate{Keys: input.cols.Set()}, nil, input.cols, input)
	got, err := engine.Run(t.Context(), f.output(limited(distinct, nil, 3, 1), nil), engine.Options{Threads: 1, Analyze: true})
	require.NoError(t, err)
	assert.Equal(t, [][]types.Value{{types.NewInt(1)}, {types.NewInt(2)}, {types.NewInt(3)}}, got.Values())
	assert.LessOrEqual(t, got.ActualRows[input.plan], int64(vector.BatchRows))
}

func TestStatisticsOfManyRowsAgreeWithTheReference(t *testing.T) {
	for seed := range uint64(12) {
		f, functions := newFixture(seed), builtin.Functions()
		shape := vectortest.Shape{Distinct: oneOf[int64](f, 1, 500), Nulls: oneOf(f, 0, 0.1)}
		input := f.scan(ints(3000, func(i int) int { return i % 3 }), f.column(types.Float64, 3000, shape), f.column(oneOf(f, types.Int32, types.Float64), 3000, shape))
		x, y := input.cols[1], input.cols[2]
		calls := operators.AggCalls{f.aggregate(builtin.StddevSamp, x), f.aggregate(functions.Aggregate("median"), y), f.aggregate(functions.Aggregate("corr"), x, y)}
		by := operators.Cols(input.cols[0])
		f.check(t, node(&physical.HashAggregate{Keys: by, Aggs: calls}, &operators.Aggregate{Keys: by, Aggs: calls}, withCalls(by.List(), calls), input), nil)
	}
}
