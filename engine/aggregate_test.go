package engine_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/internal/testkit/vectortest"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

// groupable returns a table of a number, a value of any type, a flag and then the keys.
func (f *fixture) groupable(n, keys int, distinct int64) rel {
	number := oneOf(f, types.Int16, types.Int32, types.Int64, types.Decimal(12, 2), types.Decimal(30, 2), types.Float32, types.Float64)
	shape := vectortest.Shape{Distinct: 50, Stride: oneOf[int64](f, 1, 1<<55), Nulls: oneOf(f, 0, 0.3)}
	if number.Kind == types.KindDecimal {
		shape.Extremes = oneOf(f, 0, 0.01)
	}
	columns := []column{f.column(number, n, shape), f.column(oneOf(f, vectortest.Types()...), n, shape), f.column(types.Bool, n, shape)}
	for range keys {
		shape := vectortest.Shape{Distinct: distinct, Stride: oneOf[int64](f, 1, 1, 1<<20), Nulls: oneOf(f, 0, 0.05)}
		key := f.column(oneOf(f, types.Int64, types.Text, oneOf(f, vectortest.Types()...)), n, shape)
		if key.of == types.Int64 && f.IntN(2) == 0 {
			key = ints(n, func(i int) int { return i * int(distinct) / n })
		}
		columns, distinct = append(columns, key), 3
	}
	return f.scan(columns...)
}

func (f *fixture) randomCalls(input rel, allowDistinct bool) operators.AggCalls {
	number, value, flag := input.cols[0], input.cols[1], input.cols[2]
	var calls operators.AggCalls
	for range f.IntN(5) {
		call := oneOf(f,
			f.aggregate(builtin.Count), f.aggregate(builtin.Count, value), f.aggregate(builtin.Sum, number), f.aggregate(builtin.Avg, number),
			f.aggregate(builtin.Min, value), f.aggregate(builtin.Max, value), f.aggregate(builtin.Max, number), f.aggregate(builtin.BoolAnd, flag),
			f.aggregate(builtin.Functions().Aggregate("var_pop"), number))
		call.Distinct = allowDistinct && len(call.Args) > 0 && f.IntN(5) == 0
		if f.IntN(4) == 0 {
			call.Filter = f.q.Col(flag)
		}
		if len(call.Args) == 1 && f.IntN(5) == 0 {
			call.Args[0] = f.q.Scalar(&operators.Case{}, f.q.Not(f.q.Col(flag)), call.Args[0], f.q.Const(types.Null, call.Args[0].Type))
		}
		calls = append(calls, call)
	}
	return calls
}

func (f *fixture) randomAggregate(t *testing.T, n int, distinct int64) {
	t.Helper()
	method := f.IntN(5)
	input := f.groupable(n, max(f.IntN(3), min(method, 1)), distinct)
	keys, calls := input.cols[3:], f.randomCalls(input, method != 2)
	if method <= 1 && len(keys) > 0 {
		calls = append(calls, f.aggregate(builtin.AnyValue, keys[0]))
	}
	logical, cols := &operators.Aggregate{Keys: keys.Set(), Aggs: calls}, withCalls(keys, calls)
	t.Log(method, logical.Describe(f.q))
	switch method {
	case 1:
		ordering := f.ordering(keys...)
		f.check(t, node(&physical.StreamAggregate{Keys: ordering, Aggs: calls}, logical, cols, sorted(input, ordering)), ordering)
	case 2:
		r := f.inTwoSteps(input, keys, calls)
		r.logical = operators.NewNode(logical, input.logical)
		f.check(t, r, nil)
	case 3:
		g := operators.Grouping{Sources: keys, SetIndex: f.q.NewColumn("set", types.Int32)}
		for _, key := range keys {
			g.Keys = append(g.Keys, f.q.NewColumn("key", f.q.Column(key).Type))
		}
		for range 1 + f.IntN(3) {
			g.Sets = append(g.Sets, oneOf(f, g.Keys, g.Keys[:1], g.Keys[1:], nil).Set())
		}
		cols = append(withCalls(g.Keys, calls), g.SetIndex)
		f.check(t, node(&physical.GroupingSets{Grouping: g, Aggs: calls}, &operators.GroupingSets{Grouping: g, Aggs: calls}, cols, input), nil)
	default:
		f.check(t, node(&physical.HashAggregate{Keys: keys.Set(), Aggs: calls}, logical, cols, input), nil)
	}
}

func (f *fixture) inTwoSteps(input rel, keys operators.ColList, calls operators.AggCalls) rel {
	var partials, merges operators.AggCalls
	for _, call := range calls {
		split := call.Func.Split(call.Signature(f.q))
		merge := operators.AggCall{Col: call.Col, Func: split.Merge}
		for _, state := range split.States {
			call.Col, call.Func = f.q.NewColumn("state", state.Result), state.Func
			partials, merge.Args = append(partials, call), append(merge.Args, f.q.Col(call.Col))
		}
		merges = append(merges, merge)
	}
	partial := node(&physical.PartialAggregate{Keys: keys.Set(), Aggs: partials}, nil, withCalls(keys, partials), input)
	return node(&physical.HashAggregate{Keys: keys.Set(), Aggs: merges}, nil, withCalls(keys, merges), partial)
}

func TestSmallAggregatesAgreeWithTheReference(t *testing.T) {
	for seed := range uint64(1200) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			f := newFixture(seed)
			f.randomAggregate(t, oneOf(f, 0, 1, 10, 100), oneOf[int64](f, 1, 4, 100))
		})
	}
}

func TestLargeAggregatesAgreeWithTheReference(t *testing.T) {
	for seed := range uint64(16) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			f := newFixture(seed)
			f.randomAggregate(t, oneOf(f, 4097, 20_000), oneOf[int64](f, 2, 30, 3000, 100_000))
		})
	}
}

// With this many groups the workers merge in partitions, and a partial aggregate gives up grouping.
func TestManyGroupsAreEachGivenOnce(t *testing.T) {
	const groups = 150_000
	for _, stride := range []int{1, 1 << 20, 1 << 45} {
		f := newFixture(0)
		input := f.scan(ints(2*groups, func(i int) int { return i * 7919 % groups * stride }), ints(2*groups, func(i int) int { return i / groups }))
		keys, calls := input.cols[:1], operators.AggCalls{f.aggregate(builtin.Count), f.aggregate(builtin.Max, input.cols[1])}
		for _, r := range []rel{
			node(&physical.HashAggregate{Keys: keys.Set(), Aggs: calls}, nil, withCalls(keys, calls), input), f.inTwoSteps(input, keys, calls),
		} {
			got, err := engine.Run(t.Context(), f.output(r, nil), engine.Options{Threads: 2})
			require.NoError(t, err)
			assert.Equal(t, groups, got.Len())
			assert.False(t, slices.ContainsFunc(got.Values(), func(row []types.Value) bool { return row[1].Int() != 2 || row[2].Int() != 1 }))
		}
	}
}
