package types

import "math"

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
//   - two decimals: + - and % need one scale, * adds the scales, and / gives double precision;
//   - two floats of one kind, but for %;
//   - date ± integer, date - date, timestamp ± interval, timestamp - timestamp, interval ± interval,
//     and interval * or / double precision. The operands of + and * may come in either order.
func ArithType(op ArithOp, left, right Type) (Type, bool) {
	switch {
	case left.IsInteger() && right.IsInteger():
		return Type{Kind: max(left.Kind, right.Kind)}, true
	case left.Kind == KindDecimal && right.Kind == KindDecimal:
		return decimalArithType(op, left, right)
	case left.IsFloat() && left == right:
		return left, op != Modulo
	}
	if result, ok := timeArithType(op, left, right); ok || op != Add && op != Multiply {
		return result, ok
	}
	return timeArithType(op, right, left)
}

func decimalArithType(op ArithOp, left, right Type) (Type, bool) {
	precision := int(max(left.Precision, right.Precision))
	switch op {
	case Multiply:
		scale := int(left.Scale + right.Scale)
		return Decimal(int(left.Precision+right.Precision), scale), scale <= MaxPrecision
	case Divide:
		return Float64, true
	case Add, Subtract:
		precision++
	}
	return Decimal(precision, int(left.Scale)), left.Scale == right.Scale
}

// Arith computes a op b, where result is what ArithType gave for their types. A NULL operand gives NULL.
func Arith(op ArithOp, a, b Value, result Type) (Value, error) {
	switch {
	case a.IsNull() || b.IsNull():
		return Null, nil
	case a.kind == KindInt64 && b.kind == KindInt64:
		return integerArith(op, a.lo, b.lo, result)
	case result.Kind == KindDecimal:
		return decimalArith(op, a, b, result)
	case result.IsFloat():
		x, _ := a.AsFloat()
		y, _ := b.AsFloat()
		return floatArith(op, x, y, result)
	}
	return timeArith(op, a, b, result)
}

// IntRange returns the least and greatest values of an integer type.
func (t Type) IntRange() (least, greatest int64) {
	switch t.Kind {
	case KindInt16:
		return math.MinInt16, math.MaxInt16
	case KindInt32:
		return math.MinInt32, math.MaxInt32
	}
	return math.MinInt64, math.MaxInt64
}

func fitInteger(wide Int128, t Type) (Value, error) {
	if least, greatest := t.IntRange(); !wide.IsInt64() || wide.Int64() < least || wide.Int64() > greatest {
		return Null, OutOfRange(t)
	}
	return NewInt(wide.Int64()), nil
}

func integerArith(op ArithOp, a, b int64, result Type) (Value, error) {
	switch {
	case op == Add:
		return fitInteger(Int128From(a).Add(Int128From(b)), result)
	case op == Subtract:
		return fitInteger(Int128From(a).Sub(Int128From(b)), result)
	case op == Multiply || op == Divide && b == -1:
		return fitInteger(Mul64(a, b), result)
	case b == 0:
		return Null, DivisionError()
	case op == Divide:
		return NewInt(a / b), nil
	}
	return NewInt(a % b), nil
}

func decimalArith(op ArithOp, a, b Value, result Type) (Value, error) {
	x, _ := a.exact()
	y, _ := b.exact()
	ok := true
	switch {
	case op == Add:
		x = x.Add(y)
	case op == Subtract:
		x = x.Sub(y)
	case op == Multiply:
		x, ok = x.Mul(y)
	case y == Int128{}:
		return Null, DivisionError()
	default:
		_, x = x.QuoRem(y)
	}
	if !ok || !x.FitsDigits(MaxPrecision) {
		return Null, OutOfRange(result)
	}
	return NewDecimal(x, int(result.Scale)), nil
}

func floatArith(op ArithOp, a, b float64, result Type) (Value, error) {
	var f float64
	switch {
	case op == Add:
		f = a + b
	case op == Subtract:
		f = a - b
	case op == Multiply:
		f = a * b
	case b == 0 && !math.IsNaN(a):
		return Null, DivisionError()
	default:
		f = a / b
	}
	v := newFloat(f, result)
	if math.IsInf(v.Float(), 0) && !math.IsInf(a, 0) && !math.IsInf(b, 0) {
		return Null, OutOfRange(result)
	}
	return v, nil
}

func newFloat(f float64, t Type) Value {
	if t.Kind == KindFloat32 {
		return NewFloat32(float32(f))
	}
	return NewFloat64(f)
}
