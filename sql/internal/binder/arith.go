package binder

import (
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/types"
)

func (b *binder) arith(left operand, op types.ArithOp, right operand, pos int) operand {
	left = b.adopt(left, impliedOperand(op, right.typ))
	right = b.adopt(right, impliedOperand(op, left.typ))
	l, r := left, right
	switch {
	case !l.typ.IsNumeric() || !r.typ.IsNumeric():
		l, r = b.timeOperand(left, op, right.typ), b.timeOperand(right, op, left.typ)
	case l.typ.IsFloat() || r.typ.IsFloat():
		if op == types.Modulo {
			// PostgreSQL has no such operator, but it has one for what avg and / give there.
			return b.applyNamed("mod", pos, l, r)
		}
		if l.typ != r.typ {
			l, r = b.convert(l, types.Float64), b.convert(r, types.Float64)
		}
	case l.typ.IsInteger() && r.typ.IsInteger() && (op != types.Divide || !b.standsForNumeric(l.scalar) && !b.standsForNumeric(r.scalar)):
	case op == types.Multiply || op == types.Divide:
		l, r = b.rescaled(l, l.typ.Scale), b.rescaled(r, r.typ.Scale)
	default:
		scale := max(l.typ.Scale, r.typ.Scale)
		l, r = b.rescaled(l, scale), b.rescaled(r, scale)
	}
	if _, ok := types.ArithType(op, l.typ, r.typ); ok {
		return computed(b.q.Scalar(&operators.Arith{Op: op}, b.scalar(l), b.scalar(r)), pos)
	}
	if l.typ.IsNumeric() && r.typ.IsNumeric() {
		panic(diagnose.At(pos, types.NumericOutOfRange, "the product has more than %d digits after the point", types.MaxPrecision).
			Hint("cast a factor to a smaller scale, or to double precision"))
	}
	panic(noOperator(left, op.String(), right, pos))
}

// impliedOperand returns the type that an untyped operand takes beside one of the given type.
func impliedOperand(op types.ArithOp, other types.Type) types.Type {
	switch {
	case other == types.Unknown:
		return types.Int32
	case isTime(other) && op == types.Add:
		return types.Interval
	case other == types.Interval && op >= types.Multiply:
		return types.Float64
	}
	return other
}

// timeOperand converts one operand of arithmetic on dates, timestamps and intervals.
func (b *binder) timeOperand(o operand, op types.ArithOp, other types.Type) operand {
	switch {
	case o.typ == types.Date && (other == types.Interval || other == types.Timestamp):
		return b.convert(o, types.Timestamp)
	case o.typ.IsNumeric() && other == types.Interval && op >= types.Multiply:
		return b.convert(o, types.Float64)
	}
	return o
}
