package optimizer

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/search"
)

// SuitsAllValues reports whether knowing the parameters' values could change no estimate, so that the plan
// is as good as one made for them. That holds if each only goes into a computed column, or into an
// operator that gives one row at most, such as a lookup by key.
func (r *Result) SuitsAllValues() bool { return suitsAllValues(r.Plan.Query, r.Winner, true) }

// suitsAllValues is told whether nothing above a plan filters, joins or groups its rows.
func suitsAllValues(q *operators.Query, plan *search.Winner, final bool) bool {
	op := plan.Expr.Op
	computes := op.Def() == physical.ProjectDef || op.Def() == physical.OutputDef
	readsParam := false
	op.Rewrite(&operators.Rewriter{Query: q, Scalar: func(s *operators.Scalar) *operators.Scalar {
		readsParam = readsParam || hasParam(s)
		return s
	}})
	if readsParam && (!computes || !final) && plan.Expr.Group().Props().MaxRows > 1 {
		return false
	}
	return !slices.ContainsFunc(plan.Inputs, func(input *search.Winner) bool { return !suitsAllValues(q, input, final && computes) })
}

func hasParam(s *operators.Scalar) bool {
	_, isParam := s.Op.(*operators.Param)
	return isParam || slices.ContainsFunc(s.Args, hasParam)
}
