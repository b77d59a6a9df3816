package plan

import (
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// Deterministic reports whether two evaluations of g give the same rows, floats to within rounding.
func Deterministic(g *memo.Group) bool {
	return !g.Props().Volatile && repetition.Of(g) >= operators.SameToRounding
}

// Repeatable is Deterministic to the last bit, which a sum of floats is not.
func Repeatable(g *memo.Group) bool { return !g.Props().Volatile && repetition.Of(g) == operators.Same }

// repetition is that of a subplan's least repeatable operator.
var repetition = memo.NewProperty(func(e *memo.Expr, inputs []operators.Repetition) operators.Repetition {
	least := operators.RepetitionOf(e.Op)
	for _, input := range inputs {
		least = min(least, input)
	}
	return least
})
