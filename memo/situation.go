package memo

import (
	"github.com/riffle/riffle/operators"
)

// Situation is all that the operators above a group do to the cost of its plans, such as dropping
// rows early by runtime filters. Only the cost model can read one. At 0 they do nothing.
//
// The search keeps a group's best plan for each situation, so bounds hold as they do for properties.
type Situation uint64

// SituatedCosts prices expressions in situations. What its methods return must depend on their
// arguments alone, and not on what they were asked before.
type SituatedCosts interface {
	// CostIn returns a physical expression's own cost, without its inputs'. It must not be negative.
	CostIn(e *Expr, at Situation) operators.Cost
	// Below returns the situation that a physical expression puts one of its inputs in.
	Below(e *Expr, at Situation, input int) Situation
}
