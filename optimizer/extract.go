package optimizer

import (
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/search"
)

// extract turns the winners into a plan in which each node gives only the columns that are read above it.
func extract(q *operators.Query, root *search.Winner) *operators.Plan {
	var trimmer operators.Trimmer
	return &operators.Plan{Query: q, Root: extractNode(&trimmer, root, root.Expr.Op.(*physical.Output).Cols.Set())}
}

func extractNode(trimmer *operators.Trimmer, w *search.Winner, needed operators.ColSet) *operators.PlanNode {
	inputs := make([]*operators.PlanNode, len(w.Inputs))
	op := trimmer.Trim(w.Expr.Op, needed, w.Expr.InputCols, len(inputs), func(i int, needed operators.ColSet) {
		inputs[i] = extractNode(trimmer, w.Inputs[i], needed)
	})
	if op == nil {
		return inputs[0]
	}
	g := w.Expr.Group()
	return &operators.PlanNode{Op: op, Inputs: inputs, Cols: needed, Rows: g.Rows(), Cost: w.Cost, Required: w.Required, Keys: g.Props().Keys}
}
