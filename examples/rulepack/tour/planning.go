package tour

import (
	"context"

	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/joinorder"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/search"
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

// breadthFirst is a search strategy. It explores the whole memo from the root down, whatever the costs.
func breadthFirst(x *search.Exploration) {
	for grew := true; grew; {
		grew = false
		for _, group := range x.Groups() {
			for _, e := range group.Logical() {
				grew = x.Explore(e) || grew
			}
		}
	}
}

// baseTables is a logical property: the number of tables that a relation reads.
var baseTables = memo.NewProperty(func(e *memo.Expr, inputs []int) (count int) {
	if e.Op.Def() == operators.ScanDef {
		return 1
	}
	for _, below := range inputs {
		count += below
	}
	return count
})

// commuteTop is a phase. It swaps the inputs of the query's last join, so that the one with fewer tables is on the right.
func commuteTop(c *memo.Context, plan *memo.Group, _ operators.ColSet) *memo.Group {
	top := plan.Normal()
	if top.Op.Def() != operators.InnerJoinDef || baseTables.Of(top.Inputs[0]) >= baseTables.Of(top.Inputs[1]) {
		return plan
	}
	return c.Build(top.Op, top.Inputs[1], top.Inputs[0])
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

// noHash is a cost model for which hash aggregates are very costly, and is otherwise the default one.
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
