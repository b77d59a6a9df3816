package trial

import (
	"slices"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/internal/plans"
)

// survey is what the checker needs to know of a plan before it evaluates it.
type survey struct {
	tables    []string
	constants []types.Value
	// random is set when the plan calls random(), and randomPerRow when a subquery does. How often
	// such a subquery is evaluated is the optimizer's choice.
	random, randomPerRow bool
	// unknown is set when the oracle cannot list the right results.
	unknown bool
	// divides is set when a division may be by zero.
	divides bool
	// choices counts the operators that may choose among ties.
	choices int
	// picks is set when an aggregate is one of them, which the reference evaluator does not report.
	picks bool
	// failingKey is set when an equality of two computed values can fail. That is always usable as a
	// join's key, so it may be evaluated on rows that the query as written keeps from it.
	failingKey bool
}

func (s *survey) plan(q *operators.Query, node *operators.Node, inSubquery bool) {
	for _, scalar := range plans.Scalars(q, node.Op) {
		s.scalar(scalar, inSubquery)
	}
	if scan, ok := node.Op.(*operators.Scan); ok {
		s.tables = append(s.tables, scan.Table.Table.Schema().Name)
	}
	s.unknown = s.unknown || hasUnknownResults(node)
	if _, chooses := tiesOf(node.Op); chooses {
		s.choices, s.picks = s.choices+1, s.picks || node.Op.Def() == operators.AggregateDef
	}
	for i, input := range node.Inputs {
		s.plan(q, input, inSubquery || i == 1 && node.Op.Def() == operators.DependentJoinDef)
	}
}

func (s *survey) scalar(scalar *operators.Scalar, inSubquery bool) {
	switch op := scalar.Op.(type) {
	case *operators.Const:
		if !op.Value.IsNull() && !slices.Contains(s.constants, op.Value) {
			s.constants = append(s.constants, op.Value)
		}
	case *operators.Call:
		if op.Fn == builtin.Random {
			s.random, s.randomPerRow = true, s.randomPerRow || inSubquery
		}
	case *operators.Arith:
		s.divides = s.divides || mayDivideByZero(scalar)
	case *operators.Compare:
		s.failingKey = s.failingKey || isFailingKey(scalar)
	}
	for _, arg := range scalar.Args {
		s.scalar(arg, inSubquery)
	}
}

func isFailingKey(s *operators.Scalar) bool {
	if s.Op.Def() != operators.CompareDef || !s.CanFail() {
		return false
	}
	left, right := s.Args[0].Cols(), s.Args[1].Cols()
	_, _, isKey := s.AsJoinKey(left, right)
	return isKey && !left.Intersects(right)
}

func hasUnknownResults(node *operators.Node) bool {
	switch op := node.Op.(type) {
	case *operators.DependentJoin:
		// Such a conjunct may be evaluated for each left row, or for each pair.
		return slices.ContainsFunc(op.On, func(cond *operators.Scalar) bool {
			return cond.Volatile() && !cond.Cols().Intersects(plans.Defined(node.Inputs[1]))
		})
	case *operators.GroupingSets:
		return slices.ContainsFunc(op.Aggs, dependsOnOrder)
	case *operators.Window:
		return slices.ContainsFunc(op.Calls, func(call operators.WindowCall) bool {
			return call.Func == operators.WindowAggregate && dependsOnOrder(call.Call)
		})
	}
	return false
}

func isSingleJoin(op operators.Operator) bool {
	dependent, ok := op.(*operators.DependentJoin)
	return ok && dependent.Join.Kind == operators.Single || op.Def() == operators.SingleJoinDef
}
