package binder

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
)

// conjunct is one of the conditions that AND joins at the top of a clause, with its subqueries.
type conjunct struct {
	test  *operators.Scalar
	steps []step
}

// conjuncts binds the condition of WHERE, HAVING or ON, which may be nil.
func (b *binder) conjuncts(e ast.Expr, in clause) []conjunct {
	if e == nil {
		return nil
	}
	b.block.clause = in
	construct := string(in)
	if in == inOn {
		construct = "ON"
	}
	list, _ := b.appendConjuncts(nil, e, construct)
	return list
}

// appendConjuncts also returns all of e as one scalar, in a HAVING that follows GROUP BY.
func (b *binder) appendConjuncts(list []conjunct, e ast.Expr, construct string) ([]conjunct, *operators.Scalar) {
	and, ok := e.(*ast.Logic)
	if !ok || and.Or {
		firstStep := len(b.block.steps)
		test := b.boolean(e, construct)
		return append(list, conjunct{test, b.takeSteps(firstStep)}), test
	}
	first, tests := len(list), make([]*operators.Scalar, len(and.Args))
	list = slices.Grow(list, len(and.Args))
	for i, arg := range and.Args {
		list, tests[i] = b.appendConjuncts(list, arg, "AND")
	}
	if b.block.clause != inHaving || b.block.grouping == nil {
		return list, nil
	}
	// An AND that is a grouping key stays whole, since its parts are not keys.
	whole := b.q.And(tests...)
	if _, isKey := b.block.grouping.byScalar[whole]; isKey {
		list = append(list[:first], conjunct{test: whole})
	}
	return list, whole
}

// splitConjuncts separates the conjuncts that can run before any subquery from the rest.
func splitConjuncts(list []conjunct) (first operators.Conds, rest []conjunct) {
	tests := make([]*operators.Scalar, 0, len(list))
	for _, c := range list {
		if c.steps == nil && (rest == nil || c.test.Safe()) {
			tests = append(tests, c.test)
		} else {
			rest = append(rest, c)
		}
	}
	return operators.NewConds(tests...), rest
}

// filter applies conjuncts. One with a subquery, or that can fail, sees only the rows that passed
// the safe ones and those written before it.
func filter(input *operators.Node, list []conjunct) *operators.Node {
	for len(list) > 0 {
		var first operators.Conds
		first, list = splitConjuncts(list)
		if len(first) > 0 {
			input = operators.NewNode(&operators.Filter{Conds: first}, input)
		}
		if len(list) > 0 {
			input, list = where(applySteps(input, list[0].steps), list[0].test), list[1:]
		}
	}
	return input
}

func where(input *operators.Node, tests ...*operators.Scalar) *operators.Node {
	return operators.NewNode(&operators.Filter{Conds: operators.NewConds(tests...)}, input)
}
