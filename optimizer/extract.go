package optimizer

import (
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// extract turns the winners into a plan in which each node gives only the columns that are read above it.
func extract(q *operators.Query, root *memo.Winner) *operators.Plan {
	var x extractor
	return &operators.Plan{Query: q, Root: x.node(root, root.Expr.Op.(*physical.Output).Cols.Set())}
}

type extractor struct {
	// shared holds the columns of shared subplans that the consumers met so far read.
	shared operators.ColSet
}

func (x *extractor) node(w *memo.Winner, needed operators.ColSet) *operators.PlanNode {
	g := w.Expr.Group()
	node := &operators.PlanNode{Op: w.Expr.Op, Cols: needed.Intersect(g.Cols()), Rows: g.Rows(), Cost: w.Cost}
	switch op := node.Op.(type) {
	case *physical.Project:
		items := slices.DeleteFunc(slices.Clone(op.Items), func(item operators.Projection) bool { return !needed.Contains(item.Col) })
		if items.Empty() {
			return x.node(w.Inputs[0], node.Cols)
		}
		node.Op = &physical.Project{Items: items}
	case *physical.CTEConsumer:
		x.shared = x.shared.Union(op.Sources.Set())
	case *physical.CTEAnchor:
		body := x.node(w.Inputs[1], node.Cols)
		node.Inputs = []*operators.PlanNode{x.node(w.Inputs[0], x.shared), body}
		return node
	}
	usage := operators.UsageOf(node.Op)
	needed = node.Cols.Minus(usage.Defines).Union(usage.Reads)
	node.Inputs = make([]*operators.PlanNode, len(w.Inputs))
	for i, input := range w.Inputs {
		node.Inputs[i] = x.node(input, needed)
	}
	return node
}
