package gms

import (
	"fmt"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

func (b *builder) expressions(scalars []*operators.Scalar) []sql.Expression {
	exprs := make([]sql.Expression, len(scalars))
	for i, s := range scalars {
		exprs[i] = b.expression(s)
	}
	return exprs
}

// conjuncts returns a filter's conjuncts, each after a test for NULL of any column on which it
// cannot be true. The host makes an error with a stack trace for each comparison with NULL.
func (b *builder) conjuncts(conds operators.Conds) (exprs []sql.Expression) {
	var tested operators.ColSet
	for _, cond := range conds {
		rejected := operators.Conds{cond}.NotNullCols()
		for id := range rejected.Minus(tested).All() {
			if c := b.columns[id]; c != nil && c.hasNulls() && cond.Op.Def() != operators.NotDef {
				exprs = append(exprs, expression.NewNot(expression.NewIsNull(c.field)))
			}
		}
		tested = tested.Union(rejected)
		exprs = append(exprs, b.expression(cond))
	}
	return exprs
}

// expression returns the host's expression for a scalar.
func (b *builder) expression(s *operators.Scalar) sql.Expression {
	switch op := s.Op.(type) {
	case *operators.Column:
		if c := b.columns[op.ID]; c != nil {
			return c.field
		}
	case *operators.Call:
		if call := b.calls[op.Fn]; call != nil && call.scalar == s {
			return call.expr
		}
	case *operators.Const:
		if s.Type == types.Bool || op.Value.IsNull() {
			return domain{}.literalOf(op.Value)
		}
	case *operators.And:
		return expression.JoinAnd(b.expressions(s.Args)...)
	case *operators.Or:
		return expression.JoinOr(b.expressions(s.Args)...)
	case *operators.Not:
		return expression.NewNot(b.expression(s.Args[0]))
	case *operators.IsNull:
		return expression.NewIsNull(b.expression(s.Args[0]))
	case *operators.Compare:
		return comparison(op.Op, b.operand(s.Args[0], s.Args[1]), b.operand(s.Args[1], s.Args[0]))
	case *operators.In:
		var items expression.Tuple
		for _, item := range s.Args[1:] {
			items = append(items, b.operand(item, s.Args[0]))
		}
		return expression.NewInTuple(b.expression(s.Args[0]), items)
	}
	b.fail(fmt.Errorf("the host has no expression for %s", s.Describe(b.query)))
	return domain{}.literalOf(types.Null)
}

// operand returns one side of a comparison. A constant gets the type of the column on the other
// side where it can, which spares the host a conversion for each row.
func (b *builder) operand(s, other *operators.Scalar) sql.Expression {
	value, isConst := s.AsConst()
	c := b.columns[other.AsColumn()]
	if !isConst || c == nil {
		return b.expression(s)
	}
	if held, ok := c.hostValue(b.ctx, value, c.Type); ok {
		return expression.NewLiteral(held, c.Type)
	}
	return c.literalOf(value)
}

func comparison(op types.CompareOp, left, right sql.Expression) sql.Expression {
	switch op {
	case types.Equal:
		return expression.NewEquals(left, right)
	case types.NotDistinct:
		return expression.NewNullSafeEquals(left, right)
	case types.Less:
		return expression.NewLessThan(left, right)
	case types.LessEqual:
		return expression.NewLessThanOrEqual(left, right)
	case types.Greater:
		return expression.NewGreaterThan(left, right)
	case types.GreaterEqual:
		return expression.NewGreaterThanOrEqual(left, right)
	}
	return expression.NewNot(comparison(op.Negate(), left, right))
}
