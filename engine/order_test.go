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

func limited(input rel, ordering operators.Ordering, count, offset int64) rel {
	return node(&physical.Limit{Ordering: ordering, Count: count, Offset: offset},
		&operators.Limit{Ordering: ordering, Count: count, Offset: offset}, input.cols, input)
}

func TestSortsAndLimitsAgreeWithTheReference(t *testing.T) {
	for seed := range uint64(400) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			f := newFixture(seed)
			n := oneOf(f, 0, 1, 30, 30, 700)
			if seed < 6 {
				n = 34_000
			}
			var columns []column
			for range 1 + f.IntN(3) {
				shape := vectortest.Shape{Distinct: oneOf[int64](f, 3, 300), Stride: 1 << f.IntN(50), Nulls: oneOf(f, 0, 0.1), Extremes: oneOf(f, 0, 0.1)}
				columns = append(columns, f.column(oneOf(f, vectortest.Types()...), n, shape))
			}
			input := f.scan(append(columns, serial(n))...)
			ordering := f.ordering(input.cols...)
			r := limited(sorted(input, ordering), ordering, oneOf(f, 0, 1, 20, 9000, operators.NoLimit), oneOf[int64](f, 0, 0, 5, 500))
			if op := r.plan.Op.(*physical.Limit); seed%2 == 0 && op.Count != operators.NoLimit {
				r.plan.Op, r.plan.Inputs[0] = &physical.TopN{Ordering: ordering, Count: op.Count, Offset: op.Offset}, input.plan
			}
			f.check(t, r, ordering)
		})
	}
}

func TestLimitStopsItsInputAndKeepsWholeGroups(t *testing.T) {
	const n, size = 200_000, 7
	for _, count := range []int64{1, 1171, 3000} {
		f := newFixture(0)
		input := f.scan(ints(n, func(i int) int { return i / size }))
		ordering, calls := operators.Ascending(input.cols[0]), operators.AggCalls{f.aggregate(builtin.Count)}
		grouped := node(&physical.StreamAggregate{Keys: ordering, Aggs: calls}, nil, withCalls(input.cols, calls), input)
		for _, threads := range []int{1, 3} {
			got, err := engine.Run(t.Context(), f.output(limited(grouped, ordering, count, 0), ordering), engine.Options{Threads: threads, Analyze: true})
			require.NoError(t, err)
			require.EqualValues(t, count, got.Len())
			for i, row := range got.Values() {
				require.Equal(t, []types.Value{types.NewInt(int64(i)), types.NewInt(size)}, row)
			}
			if threads == 1 {
				assert.Less(t, got.ActualRows[input.plan], int64(n/4))
			}
		}
	}
}

func (f *fixture) randomFrame(key types.Type) operators.Frame {
	frame := operators.Frame{Unit: operators.FrameUnit(f.IntN(3))}
	start := f.IntN(4)
	for i, bound := range []*operators.Bound{&frame.Start, &frame.End} {
		bound.Kind = operators.BoundKind([]int{start, max(start, 1+f.IntN(4))}[i])
		if bound.Kind != operators.Preceding && bound.Kind != operators.Following {
			continue
		}
		bound.Offset = f.integer(f.IntN(5))
		if frame.Unit == operators.FrameRange && key == types.Float64 {
			bound.Offset = f.q.Cast(bound.Offset, key)
		}
	}
	return frame
}

func TestWindowsAgreeWithTheReference(t *testing.T) {
	for seed := range uint64(500) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			f := newFixture(seed)
			n, keyType := oneOf(f, 0, 1, 12, 60), oneOf(f, types.Int64, types.Float64, types.Date)
			if seed < 2 {
				n = 9000
			}
			shape := vectortest.Shape{Distinct: 12, Nulls: oneOf(f, 0, 0.2)}
			input := f.scan(f.column(types.Int32, n, shape), f.column(types.Text, n, shape), f.column(types.Bool, n, shape),
				ints(n, func(i int) int { return i % (1 + n/20) }), f.column(keyType, n, shape), serial(n))
			call := operators.WindowCall{Func: oneOf(f, operators.WindowAggregate, operators.WindowFunc(f.IntN(12))), Frame: f.randomFrame(keyType)}
			value, result := f.q.Col(input.cols[1]), types.Text
			switch call.Func {
			case operators.WindowAggregate:
				call.Call = append(f.randomCalls(input, true), f.aggregate(builtin.Sum, input.cols[0]))[0]
			case operators.Lag, operators.Lead:
				call.Call.Args = []*operators.Scalar{value, f.q.Cast(f.q.Col(input.cols[0]), types.Int64), value}
			case operators.FirstValue, operators.LastValue:
				call.Call.Args = []*operators.Scalar{value}
			case operators.NthValue:
				call.Call.Args = []*operators.Scalar{value, f.integer(f.IntN(4))}
			case operators.Ntile:
				call.Call.Args, result = []*operators.Scalar{f.integer(f.IntN(30))}, types.Int64
			case operators.PercentRank, operators.CumeDist:
				result = types.Float64
			default:
				result = types.Int64
			}
			if call.Call.Col == 0 {
				call.Call.Col = f.q.NewColumn("window", result)
			}
			// Both evaluators keep tied rows in the order of their input.
			partition, ordering, calls := input.cols[3:4].Set(), f.ordering(input.cols[4]), operators.WindowCalls{call}
			if seed%5 == 4 && call.Func == operators.WindowAggregate {
				ordering, calls[0].Frame = nil, operators.Frame{Unit: operators.FrameRange, End: operators.Bound{Kind: operators.CurrentRow}}
			}
			if seed%7 == 6 {
				partition = operators.Cols(input.cols[:f.IntN(3)]...)
			}
			t.Log(call.Describe(f.q))
			f.check(t, node(&physical.Window{Partition: partition, Ordering: ordering, Calls: calls},
				&operators.Window{Partition: partition, Ordering: ordering, Calls: calls}, append(slices.Clone(input.cols), call.Call.Col), input), nil)
		})
	}
}
