package types

func init() {
	kinds[KindDecimal] = traits{
		name: "decimal", storage: AsDigits, parse: parseExact,
		format: func(text []byte, v Value) []byte { return v.Number().appendTo(text) },
		casts:  numberCasts(KindDecimal, exactToDecimal, floatToExact),
	}
}

// Decimal returns decimal(precision, scale). Both are capped at MaxPrecision.
func Decimal(precision, scale int) Type {
	return Type{Kind: KindDecimal, Precision: uint8(min(precision, MaxPrecision)), Scale: uint8(min(scale, MaxPrecision))}
}

// cappedScale is the greatest scale of a decimal whose precision is cut to MaxPrecision. It leaves
// 26 digits before the point, which the types of money and measures ask for and their values never reach.
const cappedScale = 12

// DecimalFor returns the type of a result that has up to that many digits before the point, at a
// scale: a decimal, or Numeric where the scale would leave too little room.
func DecimalFor(whole, scale int) Type {
	if whole+scale > MaxPrecision && scale > cappedScale {
		return Numeric
	}
	return Decimal(max(whole+scale, 1), scale)
}

func (t Type) wholeDigits() int { return int(t.Precision) - int(t.Scale) }

// AsDecimal returns the narrowest decimal type that holds every value of an integer type, and any
// other type unchanged.
func (t Type) AsDecimal() Type {
	switch t.Kind {
	case KindInt16:
		return Decimal(5, 0)
	case KindInt32:
		return Decimal(10, 0)
	case KindInt64:
		return Decimal(19, 0)
	}
	return t
}

// NewDecimal returns digits / 10^scale.
func NewDecimal(digits Int128, scale int) Value {
	return Value{kind: KindDecimal, lo: int64(digits.Lo), hi: digits.Hi, scale: int32(scale)}
}

// Decimal returns the digits and scale of a decimal or a numeric.
func (v Value) Decimal() (digits Int128, scale int) {
	return Int128{Lo: uint64(v.lo), Hi: v.hi}, int(v.scale)
}

// Rescale converts a decimal's digits from one scale to another, rounding halves away from zero.
// It reports false when the result has more than MaxPrecision digits.
func Rescale(digits Int128, from, to int) (Int128, bool) {
	switch {
	case from == to:
		return digits, digits.IsInt64() || digits.FitsDigits(MaxPrecision)
	case from > to && from-to <= WordDigits && digits.IsInt64():
		return Int128From(RoundedQuotient(digits.Int64(), Pow10(from-to).Int64(), HalfAwayFromZero)), true
	case to-from > MaxPrecision:
		return digits, digits == Int128{}
	case from-to > MaxPrecision:
		return Int128{}, true
	case to > from:
		scaled, ok := digits.Mul(Pow10(to - from))
		return scaled, ok && scaled.FitsDigits(MaxPrecision)
	}
	return digits.roundedQuo(Pow10(from - to)), true
}

// WordDigits is the most decimal digits that always fit in an int64.
const WordDigits = 18

// RoundedQuotient divides by a unit from 1 to 10^WordDigits.
func RoundedQuotient(x, unit int64, mode Rounding) int64 {
	quotient, rest := x/unit, x%unit
	sign := rest>>63 | int64(uint64(-rest)>>63)
	// The masks stand for branches, which random digits would defeat.
	if mode == HalfAwayFromZero {
		return quotient + sign&((unit-1-2*rest*sign)>>63)
	}
	return quotient + int64(mode)&(-sign*int64(mode)>>63)
}

func exactToDecimal(v Value, to Type) (Value, error) {
	n := v.Number()
	digits, ok := Rescale(n.Digits, int(n.Scale), int(to.Scale))
	if !ok || !digits.FitsDigits(int(to.Precision)) {
		return Null, OutOfRange(to)
	}
	return NewDecimal(digits, int(to.Scale)), nil
}

func decimalArithType(op ArithOp, left, right Type) (Type, bool) {
	whole := max(left.wholeDigits(), right.wholeDigits())
	switch op {
	case Multiply:
		return DecimalFor(left.wholeDigits()+right.wholeDigits(), int(left.Scale+right.Scale)), true
	case Divide:
		return Numeric, true
	case Add, Subtract:
		whole++
	}
	return Decimal(whole+int(left.Scale), int(left.Scale)), left.Scale == right.Scale
}

// decimalArith is for operands of the scales that decimalArithType asks for.
func decimalArith(op ArithOp, a, b Value, result Type) (Value, error) {
	x, y := a.Number().Digits, b.Number().Digits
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
