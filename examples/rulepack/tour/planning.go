package tour

import (
	"context"

	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/joinorder"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// smallestFirst is a join enumerator. It starts with the smallest relation, and always adds the one
// that gives the fewest rows. Where it gets stuck, its nil leaves the block to the built-in one.
func smallestFirst(block memo.JoinBlock) *joinorder.Plan {
	builder := joinorder.NewBuilder(block.Graph, block.Model)
	relations := builder.Relations()
	smaller := func(a, b *joinorder.Plan) *joinorder.Plan {
		if a == nil || b != nil && b.Rows < a.Rows {
			return b
		}
		return a
	}
	var joined *joinorder.Plan
	for _, relation := range relations {
		joined = smaller(joined, relation)
	}
	for joined != nil && joined.Relations.Len() < len(relations) {
		var best *joinorder.Plan
		for _, relation := range relations {
			if builder.Linked(joined, relation) {
				best = smaller(best, builder.Join(joined, relation))
			}
		}
		joined = best
	}
	return joined
}

// gloomy is an estimator that expects filters to drop nothing, and is otherwise the default one.
type gloomy struct{ cardinality.Estimates }

func (gloomy) Begin(ctx context.Context, q *operators.Query, setup cardinality.Setup) cardinality.Estimates {
	return gloomy{cardinality.Default{}.Begin(ctx, q, setup)}
}

func (g gloomy) Estimate(e *memo.Expr) (operators.Estimate, error) {
	estimate, err := g.Estimates.Estimate(e)
	if e.Op.Def() == operators.FilterDef {
		estimate.Rows = e.Inputs[0].Rows()
	}
	return estimate, err
}

// noHash is a cost model for which hash aggregates are very dear, and is otherwise the default one.
type noHash struct{ cost.Prices }

func (noHash) Begin(ctx context.Context, q *operators.Query, setup cost.Setup) cost.Prices {
	return noHash{cost.Default{}.Begin(ctx, q, setup)}
}

func (n noHash) Cost(e *memo.Expr) operators.Cost {
	if e.Op.Def() == physical.HashAggregateDef {
		return 1000 * n.Prices.Cost(e)
	}
	return n.Prices.Cost(e)
}

// buildOnRight is a pass. A node may be changed in place, but its operator is shared with the memo.
func buildOnRight(plan *operators.Plan) (changes int) {
	for nodes := []*operators.PlanNode{plan.Root}; len(nodes) > 0; nodes = append(nodes[1:], nodes[0].Inputs...) {
		if join, ok := nodes[0].Op.(*physical.HashJoin); ok && join.Build == physical.Left {
			changed := *join
			changed.Build, nodes[0].Op = physical.Right, &changed
			changes++
		}
	}
	return changes
}
