package trial

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/internal/plans"
)

const (
	mostSteps = 20_000
	// mostDraws limits the calls of random() whose outcomes are all tried.
	mostDraws = 6
)

// outcome is a plan's result, or its error.
type outcome struct {
	*reference.Result
	err error
	// ways counts the sequences of mostDraws tosses that lead to it.
	ways int
}

func (o outcome) failed() bool { return o.err != nil }

// usable reports whether the outcome is the only one that is right, or an error of the query's.
func (o outcome) usable() bool {
	return o.err == nil && !o.Undetermined || o.err != nil && !hasState(o.err, types.LimitExceeded, types.QueryCanceled)
}

func hasState(err error, states ...types.State) bool {
	typed, ok := errors.AsType[*types.Error](err)
	return ok && slices.Contains(states, typed.State)
}

// oracle evaluates logical plans on the reference evaluator.
type oracle struct {
	ctx       context.Context
	evaluator *reference.Evaluator
	// coin stands in for random(). It gives draws in turn, and then the lower value.
	coin  *catalog.Function
	draws []bool
	drawn int
}

func newOracle(ctx context.Context, evaluator *reference.Evaluator) *oracle {
	o := &oracle{ctx: ctx, evaluator: evaluator}
	// CanFail keeps a conjunct that calls it where a volatile one is: last, in written order.
	o.coin = &catalog.Function{Name: "random", CanFail: true, Eval: o.toss}
	evaluator.MaxSteps = mostSteps
	evaluator.AddRelation(oneMatchDef, evaluateOneMatch)
	evaluator.AddRelation(shuffleDef, o.shuffle)
	return o
}

func (o *oracle) draw() (bool, error) {
	if o.drawn == mostDraws {
		return false, types.Errorf(types.LimitExceeded, "too many tosses")
	}
	o.drawn++
	if o.drawn > len(o.draws) {
		o.draws = append(o.draws, false)
	}
	return o.draws[o.drawn-1], nil
}

func (o *oracle) toss([]types.Value, types.Type) (types.Value, error) {
	high, err := o.draw()
	if high {
		return types.NewFloat64(0.6), nil
	}
	return types.NewFloat64(0.1), err
}

func (o *oracle) evaluate(q *operators.Query, plan *operators.Node) outcome {
	defer func(written *operators.Node) { q.Root = written }(q.Root)
	q.Root = plan
	result, err := o.evaluator.Evaluate(o.ctx, q, nil)
	return outcome{result, err, 1 << mostDraws}
}

// eachDraw gives a plan's outcome under each sequence of tosses.
func (o *oracle) eachDraw(q *operators.Query, plan *operators.Node) iter.Seq[outcome] {
	return func(yield func(outcome) bool) {
		for o.draws = nil; ; o.draws[len(o.draws)-1] = true {
			o.drawn = 0
			one := o.evaluate(q, plan)
			one.ways >>= o.drawn
			if !yield(one) {
				return
			}
			for len(o.draws) > 0 && o.draws[len(o.draws)-1] {
				o.draws = o.draws[:len(o.draws)-1]
			}
			if len(o.draws) == 0 {
				return
			}
		}
	}
}

// outcomes returns a plan's different outcomes, or nil if one is not usable.
func (o *oracle) outcomes(q *operators.Query, plan *operators.Node) (all []outcome) {
	for one := range o.eachDraw(q, plan) {
		if !one.usable() {
			return nil
		}
		if known := slices.IndexFunc(all, one.same); known >= 0 {
			all[known].ways += one.ways
		} else {
			all = append(all, one)
		}
	}
	return all
}

func (o outcome) same(other outcome) bool {
	if o.err != nil || other.err != nil {
		return o.err != nil && other.err != nil
	}
	return reference.Compare(o.Rows, other.Rows) == nil
}

// withCoin returns a plan that tosses the coin where the given one calls random().
func (o *oracle) withCoin(q *operators.Query, plan *operators.Node) *operators.Node {
	var calls int64
	var replace func(s *operators.Scalar) *operators.Scalar
	replace = func(s *operators.Scalar) *operators.Scalar {
		if call, ok := s.Op.(*operators.Call); ok && call.Fn == builtin.Random {
			// An argument keeps equal conjuncts from being merged, now that they are not volatile.
			calls++
			return q.Scalar(&operators.Call{Fn: o.coin, Result: call.Result}, q.Const(types.NewInt(calls), types.Int64))
		}
		return q.MapArgs(s, replace)
	}
	return plans.MapOperators(plan, func(op operators.Operator) operators.Operator {
		return op.Rewrite(&operators.Rewriter{Query: q, Scalar: replace})
	})
}
