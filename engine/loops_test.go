package engine_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/internal/testkit/vectortest"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

// joinOn joins by nested loops, or by hashing if there are keys.
func (f *fixture) joinOn(op *physical.HashJoin, left, right rel) rel {
	if op.Join.Kind == operators.Mark {
		op.Join.Mark = f.q.NewColumn("mark", types.Bool)
	}
	if op.Join.Test == nil && (op.Join.Kind == operators.Mark || op.Join.Kind == operators.NullAwareAnti) {
		op.Join.Test = f.q.Bool(true)
	}
	joined, on := f.hashJoin(op, left, right)
	if op.Keys.Empty() {
		joined.plan.Op = &physical.NestedLoopJoin{Join: op.Join, On: on}
	}
	return joined
}

func TestLongChainsWithInequalitiesAgreeWithTheReference(t *testing.T) {
	for seed := range uint64(260) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			f := newFixture(seed)
			of, sizes := oneOf(f, types.Int64, oneOf(f, vectortest.Types()...)), oneOf(f, [2]int{90, 90}, [2]int{20, 300}, [2]int{300, 20})
			if seed < 12 {
				sizes = oneOf(f, [2]int{8, 4200}, [2]int{4200, 8})
			}
			side := func(n int) rel {
				shape := vectortest.Shape{Distinct: oneOf[int64](f, 1, 6, 60), Nulls: oneOf(f, 0, 0.1, 0.95), Extremes: oneOf(f, 0, 0, 0.02)}
				small := vectortest.Shape{Distinct: 40, Nulls: 0.1}
				return f.scan(serial(n), f.column(types.Int64, n, vectortest.Shape{Distinct: 2, Nulls: 0.05}), f.column(of, n, shape), f.column(types.Int64, n, small))
			}
			left, right := side(sizes[0]), side(sizes[1])
			kind := oneOf(f, operators.Semi, operators.Anti, operators.Mark, operators.JoinKind(f.IntN(8)))
			op := &physical.HashJoin{Join: operators.JoinType{Kind: kind}, Build: physical.Right}
			if seed%2 == 0 {
				op.Keys, op.Build = physical.JoinKeys{{Left: f.q.Col(left.cols[1]), Right: f.q.Col(right.cols[1])}}, physical.Side(f.IntN(2))
			}
			compare := oneOf(f, types.Less, types.LessEqual, types.Greater, types.GreaterEqual, types.NotEqual)
			op.Residual = operators.NewConds(oneOf(f, f.compare(compare, left.cols[2], right.cols[2]), f.compare(compare, right.cols[2], left.cols[2])))
			if f.IntN(2) == 0 {
				shifted := f.q.Scalar(&operators.Arith{Op: types.Add}, f.q.Col(left.cols[3]), f.integer(25))
				op.Residual = op.Residual.With(f.q.Compare(types.Less, shifted, f.q.Scalar(&operators.Arith{Op: types.Subtract}, f.q.Col(right.cols[3]), f.integer(1))))
			}
			var ordering operators.Ordering
			if op.Build == physical.Right && kind != operators.Full {
				ordering = operators.Ascending(left.cols[0])
			}
			f.check(t, f.joinOn(op, left, right), ordering)
		})
	}
}

func TestRowsNotInRowsAgreeWithTheReference(t *testing.T) {
	for seed := range uint64(300) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			f := newFixture(seed)
			side := func(n int) rel {
				shape := vectortest.Shape{Distinct: oneOf[int64](f, 2, 5), Nulls: oneOf(f, 0, 0.05, 0.3)}
				return f.scan(f.column(types.Int64, n, shape), f.column(types.Text, n, shape), f.column(types.Date, n, shape), f.column(types.Int32, n, shape), serial(n))
			}
			left, right := side(50), side(oneOf(f, 0, 2, 30))
			op := &physical.HashJoin{Join: operators.JoinType{Kind: oneOf(f, operators.Mark, operators.NullAwareAnti)}, Build: physical.Right}
			var tests []*operators.Scalar
			for i, plain := 0, f.IntN(2); i < 4; i++ {
				op.Keys = append(op.Keys, physical.JoinKey{Left: f.q.Col(left.cols[i]), Right: f.q.Col(right.cols[i])})
				if i >= plain {
					op.Keys[i].Nulls, tests = physical.NullsUnknown, append(tests, f.compare(types.Equal, left.cols[i], right.cols[i]))
				}
			}
			op.Join.Test = f.q.And(tests...)
			if f.IntN(2) == 0 {
				op.Residual = operators.NewConds(f.compare(types.Less, left.cols[4], right.cols[4]))
			}
			f.check(t, f.joinOn(op, left, right), nil)
		})
	}
}

func TestNestedLoopsFailOnlyOnPairsThatExist(t *testing.T) {
	for _, probes := range []int{0, 3} {
		for _, guarded := range []bool{false, true} {
			f := newFixture(0)
			left, right := f.scan(serial(probes)), f.scan(serial(3))
			quotient := f.q.Scalar(&operators.Arith{Op: types.Divide}, f.integer(2), f.q.Col(right.cols[0]))
			op := &physical.HashJoin{Residual: operators.NewConds(f.q.Compare(types.Less, f.q.Col(left.cols[0]), quotient))}
			if guarded {
				op.Residual = op.Residual.With(f.compare(types.Less, left.cols[0], right.cols[0]))
			}
			_, err := engine.Run(t.Context(), f.output(f.joinOn(op, left, right), nil), engine.Options{})
			assert.Equal(t, probes > 0 && !guarded, err != nil, err)
		}
	}
}

// Walking the chains would take 10^10 steps, and so run into the deadline.
func TestInequalitiesThatRarelyHoldDoNotWalkChains(t *testing.T) {
	const n = 100_000
	for _, build := range []physical.Side{physical.Left, physical.Right} {
		f := newFixture(0)
		same := ints(n, func(int) int { return 1 })
		left, right := f.scan(same, ints(n, func(i int) int { return n - 3 + i })), f.scan(same, serial(n))
		joined := f.joinOn(&physical.HashJoin{
			Join: operators.JoinType{Kind: operators.Semi}, Keys: physical.JoinKeys{{Left: f.q.Col(left.cols[0]), Right: f.q.Col(right.cols[0])}},
			Residual: operators.NewConds(f.compare(types.Less, left.cols[1], right.cols[1])), Build: build,
		}, left, right)
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		got, err := engine.Run(ctx, f.output(joined, nil), engine.Options{Threads: 1})
		cancel()
		require.NoError(t, err)
		assert.Equal(t, 2, got.Len())
	}
}

func TestAFilterThatDoesItsJoinsWorkIsNeverPaused(t *testing.T) {
	const n, held = 100_000, 99
	for _, kind := range []operators.JoinKind{operators.Inner, operators.Semi} {
		f := newFixture(0)
		left, right := f.scan(ints(n, func(i int) int { return i % 100 })), f.scan(serial(held))
		left.plan.Op.(*physical.Scan).Filters = physical.RuntimeFilters{{Col: left.cols[0]}}
		keys := physical.JoinKeys{{Left: f.q.Col(left.cols[0]), Right: f.q.Col(right.cols[0])}}
		joined := f.joinOn(&physical.HashJoin{Join: operators.JoinType{Kind: kind}, Keys: keys, Build: physical.Right, Filters: physical.RuntimeFilters{{}}}, left, right)
		joined.cols, joined.plan.Cols = left.cols, left.cols.Set()
		got, err := engine.Run(t.Context(), f.output(joined, nil), engine.Options{Analyze: true})
		require.NoError(t, err)
		assert.Equal(t, n/100*held, got.Len())
		assert.EqualValues(t, got.Len(), got.ActualRows[left.plan])
	}
}
