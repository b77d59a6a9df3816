package trial

import (
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/operators"
)

// firstMatch is a scalar subquery that takes its first row, and does not fail on a second.
//
// A rewrite may make that error go away, but only because the row with the error does not matter.
// Its result is then that of the plan with firstMatch.
type firstMatch struct{ operators.DependentJoin }

var firstMatchDef = &operators.Def{Name: "FirstMatch", Sort: operators.LogicalSort}

func (*firstMatch) Def() *operators.Def { return firstMatchDef }

// withFirstMatches returns a plan that checks no subquery's rows.
func withFirstMatches(plan *operators.Node) *operators.Node {
	return mapOperators(plan, func(op operators.Operator) operators.Operator {
		if !isSingleJoin(op) {
			return op
		}
		if dependent, ok := op.(*operators.DependentJoin); ok {
			return &firstMatch{*dependent}
		}
		return &firstMatch{operators.DependentJoin{On: op.(*operators.SingleJoin).On}}
	})
}

func evaluateFirstMatch(e *reference.Evaluation, node *operators.Node, outer *reference.Scope) ([]reference.Row, error) {
	rows, err := e.Rows(node.Inputs[0], outer)
	for i, row := range rows {
		scope := &reference.Scope{Row: row, Outer: outer}
		right, err := e.Rows(node.Inputs[1], scope)
		if err != nil {
			return nil, err
		}
		for _, candidate := range right {
			if match, err := e.Passes(node.Op.(*firstMatch).On, &reference.Scope{Row: candidate, Outer: scope}); err != nil {
				return nil, err
			} else if match {
				rows[i] = row.With(candidate...)
				break
			}
		}
	}
	return rows, err
}
