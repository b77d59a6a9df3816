// Package plans walks and rewrites logical plans that are held as trees.
package plans

import "github.com/riffle/riffle/operators"

// MapOperators returns a copy of a plan with f applied to each operator.
func MapOperators(node *operators.Node, f func(operators.Operator) operators.Operator) *operators.Node {
	mapped := operators.NewNode(f(node.Op))
	for _, input := range node.Inputs {
		mapped.Inputs = append(mapped.Inputs, MapOperators(input, f))
	}
	return mapped
}

// Scalars returns the whole scalars of one operator.
func Scalars(q *operators.Query, op operators.Operator) (scalars []*operators.Scalar) {
	op.Rewrite(&operators.Rewriter{Query: q, Scalar: func(s *operators.Scalar) *operators.Scalar {
		scalars = append(scalars, s)
		return s
	}})
	return scalars
}

// Defined returns the columns that any operator of a plan defines.
func Defined(node *operators.Node) operators.ColSet {
	cols := operators.UsageOf(node.Op).Defines
	for _, input := range node.Inputs {
		cols = cols.Union(Defined(input))
	}
	return cols
}

// Walk visits each node of a plan, before its inputs.
func Walk(node *operators.Node, visit func(*operators.Node)) {
	visit(node)
	for _, input := range node.Inputs {
		Walk(input, visit)
	}
}
