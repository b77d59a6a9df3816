package physical

import "github.com/riffle/riffle/operators"

// SourceUsage implements operators.Source.
func (op *RecursiveUnion) SourceUsage(fields operators.Usage) operators.Usage {
	return fields.Defining(op.Cols.Set())
}

// LogicalForm implements operators.Shorthand.
func (op *RecursiveUnion) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	working := operators.NewNode(&operators.WorkingTable{ID: op.ID}, inputs[0].Inputs...)
	return operators.NewNode(new(operators.RecursiveUnion(*op)), working, inputs[1])
}
