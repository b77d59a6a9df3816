package equiv

import (
	"math"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/internal/plans"
)

// doubts finds two ways in which a result can be open that the reference evaluator does not report:
// an aggregate that depends on the order of its rows, and the last digits of a rounded number.
type doubts struct {
	// orderMatters is set by an aggregate whose rows give another result in another order.
	orderMatters bool
	// roundsUp, if set, has each rounded number moved a little, and says which way.
	roundsUp func() bool
}

// guard returns a plan whose aggregates report to d.
func (d *doubts) guard(q *operators.Query, plan *operators.Node) *operators.Node {
	guardAll := func(calls operators.AggCalls) operators.AggCalls {
		calls = slices.Clone(calls)
		for i := range calls {
			calls[i].Func = d.guarded(calls[i].Func, q.Column(calls[i].Col).Type)
		}
		return calls
	}
	return plans.MapOperators(plan, func(op operators.Operator) operators.Operator {
		switch op := op.(type) {
		case *operators.Aggregate:
			return &operators.Aggregate{Keys: op.Keys, Aggs: guardAll(op.Aggs)}
		case *operators.GroupingSets:
			return &operators.GroupingSets{Grouping: op.Grouping, Aggs: guardAll(op.Aggs)}
		case *operators.Window:
			window := *op
			window.Calls = slices.Clone(op.Calls)
			for i, call := range window.Calls {
				if call.Func == operators.WindowAggregate {
					window.Calls[i].Call = guardAll(operators.AggCalls{call.Call})[0]
				}
			}
			return &window
		}
		return op
	})
}

func (d *doubts) guarded(f *catalog.Aggregate, result types.Type) *catalog.Aggregate {
	if f == builtin.Count || f == builtin.Min || f == builtin.Max || f == builtin.Sum && !result.IsFloat() {
		return f
	}
	guarded := *f
	guarded.New = func(signature catalog.Signature) catalog.Accumulator {
		return &bothWays{doubts: d, inner: f, signature: signature}
	}
	return &guarded
}

// bothWays computes an aggregate of its rows in ascending order, and in descending order.
type bothWays struct {
	*doubts
	inner     *catalog.Aggregate
	signature catalog.Signature
	rows      []row
}

func (b *bothWays) Add(args []types.Value) error {
	b.rows = append(b.rows, slices.Clone(args))
	return nil
}

func (b *bothWays) Merge(other catalog.Accumulator) error {
	b.rows = append(b.rows, other.(*bothWays).rows...)
	return nil
}

func (b *bothWays) Result() (types.Value, error) {
	slices.SortFunc(b.rows, func(x, y row) int { return slices.CompareFunc(x, y, types.Compare) })
	ascending, err := b.fold()
	if err != nil || len(b.rows) == 1 || b.inner == builtin.Avg && !b.signature.Result.IsFloat() {
		return b.nudge(ascending), err
	}
	slices.Reverse(b.rows)
	descending, err := b.fold()
	b.orderMatters = b.orderMatters || !sameValue(ascending, descending)
	return b.nudge(ascending), err
}

func (b *bothWays) fold() (types.Value, error) {
	state := b.inner.New(b.signature)
	for _, args := range b.rows {
		if err := state.Add(args); err != nil {
			return types.Null, err
		}
	}
	return state.Result()
}

// withNudges returns a plan in which each computed number that may be rounded goes through nudge.
func (d *doubts) withNudges(q *operators.Query, plan *operators.Node) *operators.Node {
	nudge := &catalog.Function{Name: "nudge", Eval: func(args []types.Value, _ types.Type) (types.Value, error) {
		return d.nudge(args[0]), nil
	}}
	done := map[*operators.Scalar]*operators.Scalar{}
	var replace func(s *operators.Scalar) *operators.Scalar
	replace = func(s *operators.Scalar) *operators.Scalar {
		if done[s] != nil {
			return done[s]
		}
		replaced := q.MapArgs(s, replace)
		computes := s.Op.Def() == operators.ArithDef || s.Op.Def() == operators.CallDef
		if computes && (s.Type.IsFloat() || s.Type == types.Numeric) {
			replaced = q.Scalar(&operators.Call{Fn: nudge, Result: s.Type}, replaced)
		}
		done[s] = replaced
		return replaced
	}
	return plans.MapOperators(plan, func(op operators.Operator) operators.Operator {
		return op.Rewrite(&operators.Rewriter{Query: q, Scalar: replace})
	})
}

// nudge moves a rounded number by more than its error, and by less than sameValue can tell.
func (d *doubts) nudge(v types.Value) types.Value {
	const doubleError, realError = 1e-13, 2e-7
	if d.roundsUp == nil || !isRounded(v) {
		return v
	}
	sign := -1.0
	if d.roundsUp() {
		sign = 1
	}
	x, _ := v.AsFloat()
	switch v.Kind() {
	case types.KindFloat32:
		return types.NewFloat32(float32(x * (1 + sign*realError)))
	case types.KindFloat64:
		return types.NewFloat64(x * (1 + sign*doubleError))
	}
	moved, err := types.Cast(types.NewFloat64(x*(1+sign*doubleError)), types.Numeric)
	if err != nil {
		return v
	}
	return moved
}

// isRounded reports whether a number uses so many digits that it has probably lost some.
func isRounded(v types.Value) bool {
	const lastOfDouble, lastOfReal, exactDigits, exactPlaces = 1<<20 - 1, 1<<8 - 1, 14, 7
	switch v.Kind() {
	case types.KindFloat32:
		return math.Float32bits(float32(v.Float()))&lastOfReal != 0
	case types.KindFloat64:
		return math.Float64bits(v.Float())&lastOfDouble != 0
	case types.KindDecimal:
		n := v.Number().Trim()
		return n.Scale > exactPlaces && !n.Digits.FitsDigits(exactDigits)
	}
	return false
}
