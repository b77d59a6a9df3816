package transforms

import (
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/internal/plan"
)

func allInlinable(upper, lower operators.Projections) bool {
	return !slices.ContainsFunc(upper, func(item operators.Projection) bool { return !canInline(item.Expr, lower) })
}

func merged(c *memo.Context, lower, upper operators.Projections) operators.Projections {
	return slices.Concat(lower, upper.Rewrite(plan.Inliner(c, lower)))
}

func onlyRenames(items operators.Projections) bool {
	return !slices.ContainsFunc(items, func(item operators.Projection) bool { return item.Expr.AsColumn() == 0 })
}

// liftable reports whether items can be computed after a join, which computes for itself those that it reads.
func liftable(items operators.Projections, join operators.Operator) bool {
	read := operators.UsageOf(join).Reads
	return !slices.ContainsFunc(items, func(item operators.Projection) bool {
		return item.Expr.Volatile() || read.Contains(item.Col) && (item.Expr.CanFail() || item.Expr.Size() > largestInlined)
	})
}

// makesFailingGuard reports whether a conjunct that can fail reads items, and with those written out would read no
// column of input. A dependent join would then test it on every left row, also one whose subquery has no rows.
func makesFailingGuard(c *memo.Context, items operators.Projections, on operators.Conds, input rel) bool {
	return slices.ContainsFunc(on, func(cond *operators.Scalar) bool {
		written := operators.NewConds(cond).Rewrite(plan.Inliner(c, items)).Cols()
		return cond.CanFail() && written != cond.Cols() && !written.Intersects(input.Cols())
	})
}

// joinOver returns the join of left and right, computing for itself the items that it reads.
func joinOver(c *memo.Context, join operators.Operator, items operators.Projections, left, right rel) rel {
	return c.Build(join.Rewrite(plan.Inliner(c, items)), left, right)
}

func withRows(sources operators.ColLists, inputs []rel) (operators.ColLists, []rel) {
	if !slices.ContainsFunc(inputs, isEmpty) {
		return sources, inputs
	}
	var liveSources operators.ColLists
	var live []rel
	for i, input := range inputs {
		if !isEmpty(input) {
			liveSources = append(liveSources, sources[i])
			live = append(live, input)
		}
	}
	return liveSources, live
}

// unionOf returns the union of any number of inputs.
func unionOf(c *memo.Context, cols operators.ColList, sources operators.ColLists, inputs []rel) rel {
	switch len(inputs) {
	case 0:
		return c.Build(&operators.Values{Cols: cols})
	case 1:
		return plan.Project(c, inputs[0], plan.Aliases(c.Query, cols, sources[0]))
	}
	return c.Build(&operators.UnionAll{Cols: cols, Sources: sources}, inputs...)
}
