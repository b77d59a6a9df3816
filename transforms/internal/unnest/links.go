package unnest

import (
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/internal/plan"
)

// A link is an equality between an outer column and a column of the subquery, which some operator
// above applies. Applied early as well, it makes the domain's cross product with a table a join.

// linksIn returns the safe equalities between some outer columns and g's.
func linksIn(conds operators.Conds, outer operators.ColSet, g *memo.Group) operators.Conds {
	links, _ := conds.Split(func(cond *operators.Scalar) bool { return cond.Safe() && plan.Links(cond, outer, g.Cols()) })
	return links
}

// passedDown returns the links that may filter an input of e instead of its result.
func passedDown(links operators.Conds, e *memo.Expr, side int) operators.Conds {
	passed, _ := links.Split(func(link *operators.Scalar) bool {
		for col := range link.Cols().Intersect(e.Group().Cols()).All() {
			filter := operators.ColumnFilter{Cols: operators.Cols(col), KeepsNulls: true}
			if !operators.PassFilter(e.Op, filter, side, e.InputCols(side)).Contains(col) {
				return false
			}
		}
		return true
	})
	return passed
}

// usefulLinks returns the links that get down to where the domain meets g's tables. Any other would
// only add a column to the domain.
func (u *unnester) usefulLinks(links operators.Conds, g *memo.Group) operators.Conds {
	if links.Empty() || !u.needsDomain(g) {
		return links
	}
	var useful operators.Conds
	e := g.Normal()
	for side, input := range e.Inputs {
		useful = useful.And(u.usefulLinks(passedDown(links, e, side), input))
	}
	return useful
}

// mostNesting limits domains that are drawn from plans with domains, each of which doubles the plan.
const mostNesting = 3

// sideways returns an unnester for the right input of a join, whose domain also has the columns of the
// left input that the join's equalities read, and those equalities. Left has been given the domain.
// It returns nil where the plain domain has to do.
func (u *unnester) sideways(op operators.JoinLike, left *memo.Group, domain operators.ColList, right *memo.Group) (*unnester, operators.Conds) {
	links := u.usefulLinks(linksIn(op.JoinLikeFields(), left.Cols(), right), right)
	if links.Empty() || op.Def() == operators.FullJoinDef || len(u.outer) == 0 || len(u.shared) > 0 || u.nesting == mostNesting ||
		right.Props().Volatile || right.Props().CanFail {
		return nil, nil
	}
	extra := links.Cols().Intersect(left.Cols()).List()
	cols := slices.Concat(domain, extra)
	source := narrowest(left, cols.Set())
	if !plan.Repeatable(source) {
		return nil, nil
	}
	inner := &unnester{Context: u.Context, outer: slices.Concat(u.outer, extra), shared: map[operators.CTEID]sharedPlan{}, nesting: u.nesting + 1}
	inner.values = func() (*memo.Group, operators.ColList) {
		twin, renamer := plan.Copy(u.Context, source)
		return twin, cols.Rewrite(renamer)
	}
	return inner, links
}
