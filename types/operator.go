package types

// ArithOp is a binary arithmetic operator.
type ArithOp uint8

// The arithmetic operators.
const (
	Add ArithOp = iota
	Subtract
	Multiply
	Divide
	Modulo
)

// String returns the operator as SQL spells it.
func (op ArithOp) String() string { return [...]string{"+", "-", "*", "/", "%"}[op] }

// CompareOp is a comparison operator.
type CompareOp uint8

// The comparisons. NotDistinct and Distinct treat NULL as a value and never give NULL.
const (
	Equal CompareOp = iota
	NotEqual
	Less
	LessEqual
	Greater
	GreaterEqual
	NotDistinct
	Distinct
)

// String returns the operator as SQL spells it.
func (op CompareOp) String() string {
	return [...]string{"=", "<>", "<", "<=", ">", ">=", "IS NOT DISTINCT FROM", "IS DISTINCT FROM"}[op]
}

// Negate returns the operator that gives NOT (a op b).
func (op CompareOp) Negate() CompareOp {
	return [...]CompareOp{NotEqual, Equal, GreaterEqual, Greater, LessEqual, Less, Distinct, NotDistinct}[op]
}

// Mirror returns the operator that gives the same result with its operands swapped.
func (op CompareOp) Mirror() CompareOp {
	return [...]CompareOp{Equal, NotEqual, Greater, GreaterEqual, Less, LessEqual, NotDistinct, Distinct}[op]
}

// Strict reports whether a NULL operand makes the result NULL.
func (op CompareOp) Strict() bool { return op < NotDistinct }

// Holds reports whether the comparison is true of two values whose order is negative, zero or positive.
func (op CompareOp) Holds(order int) bool {
	switch op {
	case Equal, NotDistinct:
		return order == 0
	case Less:
		return order < 0
	case LessEqual:
		return order <= 0
	case Greater:
		return order > 0
	case GreaterEqual:
		return order >= 0
	default:
		return order != 0
	}
}
