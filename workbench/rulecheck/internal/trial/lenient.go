package trial

import (
	"slices"

	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/internal/plans"
)

// A rewrite may make an error go away, but only because the value that is missing does not matter.
// Its result is then that of the query with any value in that place.

// lenientForms returns a plan twice, with different stand-ins for a zero divisor and for the value
// of a scalar subquery that has several rows.
func lenientForms(q *operators.Query, plan *operators.Node) []*operators.Node {
	return []*operators.Node{withStandIns(q, plan, 1, false), withStandIns(q, plan, -1, true)}
}

func mayDivideByZero(s *operators.Scalar) bool {
	arith, ok := s.Op.(*operators.Arith)
	return ok && arith.Op >= types.Divide && s.CanFail() && s.Args[1].Type.IsNumeric()
}

func withStandIns(q *operators.Query, plan *operators.Node, divisor int64, last bool) *operators.Node {
	var replace func(s *operators.Scalar) *operators.Scalar
	replace = func(s *operators.Scalar) *operators.Scalar {
		s = q.MapArgs(s, replace)
		if !mayDivideByZero(s) {
			return s
		}
		old := s.Args[1]
		number := func(n int64) *operators.Scalar { return q.Cast(q.Const(types.NewInt(n), types.Int32), old.Type) }
		return q.Scalar(s.Op, s.Args[0], q.Scalar(&operators.Case{}, q.Compare(types.Equal, old, number(0)), number(divisor), old))
	}
	return plans.MapOperators(plan, func(op operators.Operator) operators.Operator {
		op = op.Rewrite(&operators.Rewriter{Query: q, Scalar: replace})
		if !isSingleJoin(op) {
			return op
		}
		if dependent, ok := op.(*operators.DependentJoin); ok {
			return &oneMatch{*dependent, last}
		}
		return &oneMatch{operators.DependentJoin{On: op.(*operators.SingleJoin).On}, last}
	})
}

// oneMatch is a scalar subquery that takes its first row or its last, and does not fail.
type oneMatch struct {
	operators.DependentJoin
	last bool
}

var oneMatchDef = &operators.Def{Name: "OneMatch", Sort: operators.LogicalSort}

func (*oneMatch) Def() *operators.Def { return oneMatchDef }

func evaluateOneMatch(e *reference.Evaluation, node *operators.Node, outer *reference.Scope) ([]reference.Row, error) {
	op := node.Op.(*oneMatch)
	rows, err := e.Rows(node.Inputs[0], outer)
	for i, row := range rows {
		scope := &reference.Scope{Row: row, Outer: outer}
		right, err := e.Rows(node.Inputs[1], scope)
		if err != nil {
			return nil, err
		}
		if op.last {
			slices.Reverse(right)
		}
		for _, candidate := range right {
			if match, err := e.Passes(op.On, &reference.Scope{Row: candidate, Outer: scope}); err != nil {
				return nil, err
			} else if match {
				rows[i] = row.With(candidate...)
				break
			}
		}
	}
	return rows, err
}
