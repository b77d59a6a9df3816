package types

// OutOfRange returns the error for a result that does not fit the type t.
func OutOfRange(t Type) *Error {
	if t.IsNumeric() {
		return Errorf(NumericOutOfRange, "%s out of range", t)
	}
	return Errorf(DatetimeOverflow, "%s out of range", t)
}

// DivisionError returns the error for a division by zero.
func DivisionError() *Error { return Errorf(DivisionByZero, "division by zero") }

// ArithType returns the type of left op right, and false when the operands need a cast or have no
// such operator. They may be:
//   - two integers, giving the wider;
//   - two decimals: + - and % need one scale, * adds the scales as DecimalFor allows, and / gives numeric;
//   - two numerics;
//   - two floats of one kind, but for %;
//   - date ± integer, date + time, a time, timestamp or interval ± interval, the difference of two
//     dates, times or timestamps, and interval * or / double precision. The operands of + and * may
//     come in either order.
func ArithType(op ArithOp, left, right Type) (Type, bool) {
	switch {
	case left.IsInteger() && right.IsInteger():
		return Type{Kind: max(left.Kind, right.Kind)}, true
	case left.Kind == KindDecimal && right.Kind == KindDecimal:
		return decimalArithType(op, left, right)
	case left.IsNumeric() && left == right:
		return left, op != Modulo || left == Numeric
	}
	if result, ok := timeArithType(op, left, right); ok || op != Add && op != Multiply {
		return result, ok
	}
	return timeArithType(op, right, left)
}

// Arith computes a op b in UTC, where result is what ArithType gave for their types. A NULL operand gives NULL.
func Arith(op ArithOp, a, b Value, result Type) (Value, error) { return UTC.Arith(op, a, b, result) }

// Arith is the function Arith for a session in the zone, whose clock changes count when days or
// months are added to an instant.
func (z *Zone) Arith(op ArithOp, a, b Value, result Type) (Value, error) {
	switch {
	case a.IsNull() || b.IsNull():
		return Null, nil
	case result.Kind == KindNumeric:
		n, err := a.Number().Arith(op, b.Number())
		return NewNumber(n), err
	case a.kind == KindInt64 && b.kind == KindInt64:
		return integerArith(op, a.lo, b.lo, result)
	case result.Kind == KindDecimal:
		return decimalArith(op, a, b, result)
	case result.IsFloat():
		x, _ := a.AsFloat()
		y, _ := b.AsFloat()
		return floatArith(op, x, y, result)
	}
	return z.timeArith(op, a, b, result)
}

func timeArithType(op ArithOp, left, right Type) (Type, bool) {
	additive := op == Add || op == Subtract
	hasClock := left == Time || left == Timestamp || left == TimestampTZ || left == Interval
	switch {
	case additive && left == Date && right.IsInteger(),
		additive && hasClock && right == Interval,
		(op == Multiply || op == Divide) && left == Interval && right == Float64:
		return left, true
	case op == Add && left == Date && right == Time:
		return Timestamp, true
	case op == Subtract && left == Date && right == Date:
		return Int32, true
	case op == Subtract && hasClock && left == right:
		return Interval, true
	}
	return Unknown, false
}

func (z *Zone) timeArith(op ArithOp, a, b Value, result Type) (Value, error) {
	if a.kind != result.Kind && b.kind == result.Kind || b.kind == KindDate && a.kind == KindTime {
		a, b = b, a
	}
	var v Value
	ok := true
	switch {
	case a.kind == KindDate && b.kind == KindDate:
		v = NewInt(a.lo - b.lo)
	case a.kind == KindDate && b.kind == KindTime:
		v = NewTimestamp(a.lo*MicrosPerDay + b.lo)
		ok = timestampInRange(v.lo)
	case a.kind == KindDate:
		days, err := integerArith(op, a.lo, b.lo, Int32)
		v, ok = NewDate(int32(days.lo)), err == nil && days.lo >= MinDate && days.lo <= MaxDate
	case a.kind == KindTime && b.kind == KindTime:
		v = NewInterval(Span{Micros: a.lo - b.lo})
	case a.kind == KindTime:
		v = NewTime(ShiftTime(a.lo, op, b.Span()))
	case a.kind != KindInterval && b.kind != a.kind:
		if a.kind == KindTimestamp {
			z = UTC
		}
		v.kind = a.kind
		v.lo, ok = z.Shift(a.lo, op, b.Span())
	case op == Divide && b.Float() == 0:
		return Null, DivisionError()
	default:
		var span Span
		span, ok = spanArith(op, a, b)
		v = NewInterval(span)
	}
	if !ok {
		return Null, OutOfRange(result)
	}
	return v, nil
}

func spanArith(op ArithOp, a, b Value) (Span, bool) {
	switch {
	case a.kind != KindInterval:
		return SpanBetween(a.lo, b.lo)
	case op == Add:
		return a.Span().Plus(b.Span())
	case op == Subtract:
		return a.Span().Minus(b.Span())
	}
	return a.Span().Scale(op, b.Float())
}

// ShiftTime adds an interval to a time of day, or subtracts it, around the clock.
func ShiftTime(clock int64, op ArithOp, span Span) int64 {
	if op == Subtract {
		return timeOfDay(clock - span.Micros%MicrosPerDay)
	}
	return timeOfDay(clock + span.Micros%MicrosPerDay)
}

// Shift adds an interval to an instant, or subtracts it, and reports false when the result is out of range.
// In UTC it serves for a timestamp too.
func (z *Zone) Shift(at int64, op ArithOp, span Span) (int64, bool) {
	if op == Subtract {
		var ok bool
		span, ok = Span{}.Minus(span)
		if !ok {
			return 0, false
		}
	}
	return z.addSpan(at, span)
}
