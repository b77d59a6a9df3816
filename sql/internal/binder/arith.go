package binder

import (
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/types"
)

func (b *binder) arith(left operand, op types.ArithOp, right operand, pos int) operand {
	if op == types.Add && (left.typ == types.Date && right.isQuoted() || right.typ == types.Date && left.isQuoted()) {
		panic(diagnose.At(pos, diagnose.AmbiguousFunction, "operator is not unique: date + unknown").
			Hint("add a number of days, or an interval: interval '1 day'"))
	}
	left = b.adopt(left, impliedOperand(op, right.typ))
	right = b.adopt(right, impliedOperand(op, left.typ))
	l, r := left, right
	switch {
	case !l.typ.IsNumeric() || !r.typ.IsNumeric():
		l, r = b.timeOperands(left, op, right)
	case l.typ.IsFloat() || r.typ.IsFloat():
		if op == types.Modulo {
			return b.applyNamed("mod", pos, l, r)
		}
		if l.typ != r.typ {
			l, r = b.convert(l, types.Float64), b.convert(r, types.Float64)
		}
	case l.typ.IsInteger() && r.typ.IsInteger():
	case (op == types.Multiply || op == types.Divide) && l.typ != types.Numeric && r.typ != types.Numeric:
		l, r = b.rescaled(l, l.typ.Scale), b.rescaled(r, r.typ.Scale)
	default:
		l, r = b.atOneScale(l, r, op == types.Modulo)
	}
	result, ok := types.ArithType(op, l.typ, r.typ)
	switch {
	case !ok:
		panic(noOperator(left, op.String(), right, pos))
	case result == types.TimestampTZ && !b.zone.IsUTC():
		return b.addInZone(l, op, r, pos)
	}
	return computed(b.q.Scalar(&operators.Arith{Op: op}, b.scalar(l), b.scalar(r)), pos)
}

// addInZone adds an interval to an instant, or subtracts it. Only days and months depend on the zone.
func (b *binder) addInZone(at operand, op types.ArithOp, length operand, pos int) operand {
	if at.typ == types.Interval {
		at, length = length, at
	}
	if span := length.value.Span(); length.isLiteral() && span.Days == 0 && span.Months == 0 {
		return computed(b.q.Scalar(&operators.Arith{Op: op}, b.scalar(at), b.scalar(length)), pos)
	}
	if op == types.Subtract {
		length = b.apply(builtin.Negate, pos, length)
	}
	return computed(b.q.Scalar(&operators.Call{Fn: builtin.ZonedAdd, Result: types.TimestampTZ}, b.scalar(at), b.scalar(length), b.zoneName()), pos)
}

// impliedOperand returns the type that an untyped operand takes beside one of the given type.
func impliedOperand(op types.ArithOp, other types.Type) types.Type {
	switch {
	case other == types.Unknown:
		return types.Int32
	case (other.HasDate() || other == types.Time) && op == types.Add:
		return types.Interval
	case (other == types.Interval || other == types.Time) && op >= types.Multiply:
		return types.Float64
	}
	return other
}

// timeOperands converts as few operands of arithmetic on times as it must, for there to be an operator.
func (b *binder) timeOperands(left operand, op types.ArithOp, right operand) (l, r operand) {
	lefts, rights := timeConversions(left.typ), timeConversions(right.typ)
	if left.typ == types.Time && right.typ == types.Time {
		return left, right // either could be the interval
	}
	for steps := range len(lefts) + len(rights) - 1 {
		for i := max(0, steps-len(rights)+1); i <= min(steps, len(lefts)-1); i++ {
			if _, ok := types.ArithType(op, lefts[i], rights[steps-i]); ok {
				return b.convert(left, lefts[i]), b.convert(right, rights[steps-i])
			}
		}
	}
	return left, right
}

// timeConversions lists the types that an operand of arithmetic on times may take, its own first.
func timeConversions(t types.Type) []types.Type {
	list := []types.Type{t}
	for _, to := range [...]types.Type{types.Timestamp, types.TimestampTZ, types.Interval, types.Float64} {
		if to != t && types.CoercionOf(t, to) == types.Implicit {
			list = append(list, to)
		}
	}
	if isWholeDecimal(t) {
		list = append(list, types.Int64)
	}
	return list
}
