package transforms

import (
	"github.com/riffle/riffle/internal/keyrange"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/transforms/internal/plan"
	"github.com/riffle/riffle/transforms/internal/unnest"
)

func filtered(c *memo.Context, input rel, conds operators.Conds) rel {
	return plan.Filter(c, input, conds)
}

// searchesInOrder reports whether the host can find the first of a left row's matches without going through
// them all: in an index, or by inequalities among sorted rows.
func searchesInOrder(c *memo.Context, left, right rel, on operators.Conds, ordering operators.Ordering, join operators.JoinType) bool {
	if !ordering.Cols().SubsetOf(right.Cols()) {
		return false
	}
	if c.Host().Joins(physical.IndexJoinDef, join.Kind, physical.Right) && len(keyrange.OrderedProbes(c, right, on, ordering)) > 0 {
		return true
	}
	_, bounds := on.Split(func(cond scalar) bool { return plan.Links(cond, left.Cols(), right.Cols()) })
	return !bounds.Empty() && c.Host().Joins(physical.TopNJoinDef, join.Kind, physical.Right) &&
		physical.BoundsOf(bounds, right.Cols(), left.Cols(), ordering).Len() == len(bounds)
}

// unnested returns the rows of a LimitJoin, by numbering each left row's matches.
func unnested(c *memo.Context, op *operators.LimitJoin, left, right rel) rel {
	first := c.Build(&operators.Limit{Ordering: op.Ordering, Count: op.Count, Offset: op.Offset}, plan.Filter(c, right, op.On))
	return unnest.ByDomain(c, left, first, op.Residual, op.Join)
}
