package engine_test

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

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

func (f *fixture) project(input rel, s *operators.Scalar) rel {
	items := operators.Projections{{Col: f.q.NewColumn("computed", s.Type), Expr: s}}
	return node(&physical.Project{Items: items}, &operators.Project{Items: items}, operators.ColList{input.cols[0], items[0].Col}, input)
}

func TestScansKeepEveryPassingRowInOrder(t *testing.T) {
	for seed := range uint64(150) {
		f := newFixture(seed)
		n, of := oneOf(f, 5, 5, 300, 300, vector.BatchRows+1), oneOf(f, vectortest.Types()...)
		shape := vectortest.Shape{Distinct: 20, Nulls: oneOf(f, 0, 0.3), Extremes: 0.02}
		input := f.scan(serial(n), f.column(of, n, shape))
		value := func() *operators.Scalar { return f.q.Const(shape.Value(f.Rand, of), of) }
		tested := f.q.Col(input.cols[1])
		cond := oneOf(f, f.q.Compare(types.CompareOp(f.IntN(8)), value(), tested), f.q.Scalar(&operators.In{}, tested, value(), value()))
		f.check(t, where(input, cond, f.q.Compare(types.CompareOp(1+f.IntN(5)), f.q.Col(input.cols[0]), f.integer(f.IntN(n)))), operators.Ascending(input.cols[0]))
	}
}

func TestSharedSubplanUnderAUnion(t *testing.T) {
	f := newFixture(1)
	input, id := f.scan(serial(10_000), f.column(types.Text, 10_000, vectortest.Shape{Distinct: 9})), f.q.NewCTE()
	fresh := func() operators.ColList {
		return operators.ColList{f.q.NewColumn("n", types.Int64), f.q.NewColumn("s", types.Text)}
	}
	a, b, c, all := fresh(), fresh(), fresh(), fresh()
	consume := func(cols operators.ColList) rel {
		return node(&physical.CTEConsumer{ID: id, Cols: cols, Sources: input.cols}, &operators.CTEConsumer{ID: id, Cols: cols, Sources: input.cols}, cols)
	}
	conds := operators.NewConds(f.q.Compare(types.Greater, f.q.Col(b[0]), f.integer(9000)))
	rows, sources := operators.Rows{{f.integer(-1), f.q.Const(types.Null, types.Text)}}, operators.ColLists{a, b, c}
	union := node(&physical.UnionAll{Cols: all, Sources: sources}, &operators.UnionAll{Cols: all, Sources: sources}, all,
		consume(a), node(&physical.Filter{Conds: conds}, &operators.Filter{Conds: conds}, b, consume(b)),
		node(&physical.Values{Cols: c, Rows: rows}, &operators.Values{Cols: c, Rows: rows}, c))
	producer := node(&physical.CTEProducer{ID: id}, &operators.CTEProducer{ID: id}, input.cols, input)
	f.check(t, node(&physical.CTEAnchor{ID: id}, &operators.CTEAnchor{ID: id}, all, producer, union), nil)
}

// hostSegment is a provider's segment that counts its reads, and may fail.
type hostSegment struct {
	engine.Segment
	reads *atomic.Int32
	err   error
}

func (s hostSegment) Column(ctx context.Context, ordinal int) (*vector.Vector, error) {
	s.reads.Add(1)
	if s.err != nil {
		return nil, s.err
	}
	return s.Segment.Column(ctx, ordinal)
}

func TestZonesSpareAProviderItsReads(t *testing.T) {
	var reads atomic.Int32
	broken := errors.New("the disk is gone")
	host := &table{schema: catalog.Schema{Name: "host", Columns: []catalog.Column{{Name: "k", Type: types.Int64}}}}
	for k, err := range []error{nil, nil, broken} {
		host.segments = append(host.segments, hostSegment{engine.NewSegment(20_000, []*vector.Vector{vector.Repeat(types.Int64, types.NewInt(int64(k)), 20_000)}), &reads, err})
	}
	f := newFixture(0)
	scan := f.scanOf(host)
	plan := f.output(where(scan, f.q.Compare(types.Equal, f.q.Col(scan.cols[0]), f.q.Scalar(&operators.Param{Index: 1, As: types.Int64}))), nil)
	got, err := engine.Run(t.Context(), plan, engine.Options{Params: []types.Value{types.NewInt(1)}})
	require.NoError(t, err)
	assert.Equal(t, 20_000, got.Len())
	assert.EqualValues(t, 1, reads.Load())
	_, err = engine.Run(t.Context(), plan, engine.Options{Params: []types.Value{types.NewInt(2)}})
	require.ErrorIs(t, err, broken)
}

func TestOperatorsSpillAndAResultMustFit(t *testing.T) {
	f := newFixture(0)
	input, other := f.scan(serial(100_000)), f.scan(serial(100_000))
	keys := physical.JoinKeys{{Left: f.q.Col(input.cols[0]), Right: f.q.Col(other.cols[0])}}
	joined, _ := f.hashJoin(&physical.HashJoin{Keys: keys}, input, other)
	for name, r := range map[string]rel{
		"a join":       joined,
		"a sort":       sorted(input, operators.Ascending(input.cols[0])),
		"a window":     node(&physical.Window{}, nil, input.cols, input),
		"an aggregate": node(&physical.HashAggregate{Keys: input.cols.Set()}, nil, input.cols, input),
	} {
		plan := f.output(r, nil)
		operator := plan.Root.Inputs[0]
		for limit, spills := range map[int64]bool{100_000: true, 100 << 20: false} {
			got, err := engine.Run(t.Context(), plan, engine.Options{MemoryLimit: limit, Analyze: true, Discard: true, TempDirectory: t.TempDir()})
			require.NoError(t, err, name)
			assert.EqualValues(t, 100_000, got.ActualRows[operator], name)
			assert.Equal(t, spills, got.Measures[operator].Spilled > 0, name)
		}
		_, err := engine.Run(t.Context(), plan, engine.Options{MemoryLimit: 100_000})
		assert.Equal(t, types.OutOfMemory, stateOf(t, err))
		require.ErrorContains(t, err, "the result")
	}
}

func TestFailuresEndEveryWorker(t *testing.T) {
	goroutines := runtime.NumGoroutine()
	for state, fail := range map[types.State]func(context.CancelFunc){
		types.InternalError: func(context.CancelFunc) { panic("a host's function broke") },
		types.QueryCanceled: func(cancel context.CancelFunc) { cancel() },
	} {
		ctx, cancel := context.WithCancel(t.Context())
		var calls atomic.Int64
		fn := &catalog.Function{Name: "fail", Eval: func(args []types.Value, _ types.Type) (types.Value, error) {
			if calls.Add(1) == 10_000 {
				fail(cancel)
			}
			return args[0], nil
		}}
		// The cross join has 10^10 rows, so this test ends only if it is stopped within a morsel.
		f := newFixture(0)
		left, right := f.scan(serial(100_000)), f.scan(serial(100_000))
		crossed := node(&physical.NestedLoopJoin{}, nil, left.cols, left, right)
		computed := f.project(crossed, f.q.Scalar(&operators.Call{Fn: fn, Result: types.Int64}, f.q.Col(left.cols[0])))
		sum := operators.AggCalls{f.aggregate(builtin.Sum, computed.cols[1])}
		_, err := engine.Run(ctx, f.output(node(&physical.HashAggregate{Aggs: sum}, nil, withCalls(nil, sum), computed), nil), engine.Options{Threads: 4})
		assert.Equal(t, state, stateOf(t, err))
		cancel()
	}
	// Eventually runs its condition on a goroutine of its own.
	assert.Eventually(t, func() bool { return runtime.NumGoroutine() <= goroutines+1 }, 10*time.Second, time.Millisecond)
}

func TestMalformedPlanIsAnError(t *testing.T) {
	f := newFixture(0)
	input := f.scan(serial(3))
	input.cols = append(input.cols, f.q.NewColumn("lost", types.Int64))
	_, err := engine.Run(t.Context(), f.output(input, nil), engine.Options{})
	require.ErrorContains(t, err, "lost")
}
