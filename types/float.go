package types

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// The decimal digits that every real and every double precision value holds faithfully.
const (
	float32Digits = 6
	float64Digits = 15
)

func init() {
	kinds[KindFloat32] = traits{
		name: "real", aliases: []string{"float4"}, spellings: everywhere("real"), storage: AsFloat, hasVariants: true,
		parse:  parseFloat,
		format: func(text []byte, v Value) []byte { return appendFloat(text, v.Float(), 32, float32Digits) },
		casts:  numberCasts(KindFloat32, exactToFloat, floatToFloat),
	}
	kinds[KindFloat64] = traits{
		name: "double precision", aliases: []string{"float8", "float", "double"},
		spellings: Spellings{"double precision", "double", "double"}, storage: AsFloat, hasVariants: true,
		parse:  parseFloat,
		format: func(text []byte, v Value) []byte { return appendFloat(text, v.Float(), 64, float64Digits) },
		casts:  numberCasts(KindFloat64, exactToFloat, floatToFloat),
	}
}

// NewFloat32 returns a real.
func NewFloat32(v float32) Value {
	return Value{kind: KindFloat32, lo: int64(math.Float64bits(float64(v)))}
}

// NewFloat64 returns a double precision value.
func NewFloat64(v float64) Value { return Value{kind: KindFloat64, lo: int64(math.Float64bits(v))} }

// Float returns a real or double precision value, or the nearest to a decimal or a numeric.
func (v Value) Float() float64 {
	if v.kind == KindDecimal {
		return v.Number().Float64()
	}
	return math.Float64frombits(uint64(v.lo))
}

func parseFloat(text string, t Type, _ *Zone) (Value, error) {
	size := 64
	if t.Kind == KindFloat32 {
		size = 32
	}
	f, err := strconv.ParseFloat(text, size)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return Null, textOutOfRange(text, t)
	case err != nil || strings.IndexByte(text, '_') >= 0:
		return Null, invalidText(text, t)
	case f == 0 && strings.ContainsAny(text[:strings.IndexAny(text+"e", "eEpP")], "123456789"):
		return Null, textOutOfRange(text, t)
	}
	return t.FromFloat(f), nil
}

// appendFloat gives the fewest digits that read back as f, with an exponent when it is very small
// or has more than plainDigits before the point.
func appendFloat(text []byte, f float64, size, plainDigits int) []byte {
	const smallestPlain = 1e-4
	switch abs := math.Abs(f); {
	case math.IsInf(f, 1):
		return append(text, "Infinity"...)
	case math.IsInf(f, -1):
		return append(text, "-Infinity"...)
	case abs >= math.Pow10(plainDigits):
		return append(text, formatLargeFloat(f, size)...)
	case abs != 0 && size == 64 && abs < smallestPlain, abs != 0 && size == 32 && float32(abs) < smallestPlain:
		return strconv.AppendFloat(text, f, 'e', -1, size)
	}
	return strconv.AppendFloat(text, f, 'f', -1, size)
}

// formatLargeFloat takes more digits where the fewest lie exactly halfway to the next float, as 1e23
// does. Those read back as f only by rounding to even, on which PostgreSQL does not count.
func formatLargeFloat(f float64, size int) string {
	text := strconv.FormatFloat(f, 'e', -1, size)
	for places := max(strings.IndexByte(strings.TrimPrefix(text, "-"), 'e')-2, 0) + 1; !isInside(text, f, size); places++ {
		text = strconv.FormatFloat(f, 'e', places, size)
	}
	return text
}

// isInside reports whether a whole number with an exponent still reads as f after a tiny step either way.
func isInside(text string, f float64, size int) bool {
	n, _ := parseNumber(text, MaxNumericScale)
	step := Number{Digits: Int128From(1), Scale: int32(MaxPrecision - 2 - n.exponent())}
	for _, op := range [...]ArithOp{Add, Subtract} {
		near, _ := n.Arith(op, step)
		if read, _ := strconv.ParseFloat(near.scientific(), size); read != f {
			return false
		}
	}
	return true
}

func exactToFloat(v Value, to Type) (Value, error) {
	n := v.Number()
	f := n.Float64()
	// Going through a double rounds twice, which matters where that lies halfway between two reals.
	const droppedBits, halfway = 1<<29 - 1, 1 << 28
	if to.Kind == KindFloat32 && (math.Float64bits(f)&droppedBits == halfway || math.Abs(f) < 0x1p-125) {
		f, _ = strconv.ParseFloat(n.scientific(), 32)
	}
	cast := to.FromFloat(f)
	if math.IsInf(cast.Float(), 0) || cast.Float() == 0 && n.Digits.Sign() != 0 {
		return Null, OutOfRange(to)
	}
	return cast, nil
}

func floatToFloat(v Value, to Type) (Value, error) {
	f := v.Float()
	cast := to.FromFloat(f)
	if math.IsInf(cast.Float(), 0) && !math.IsInf(f, 0) || cast.Float() == 0 && f != 0 {
		return Null, OutOfRange(to)
	}
	return cast, nil
}

// floatToExact keeps only the digits that every float holds faithfully, so that 0.1 stays 0.1.
func floatToExact(v Value, to Type) (Value, error) {
	n, ok := FaithfulDigits(v.Float(), Type{Kind: v.kind})
	if !ok {
		return Null, notFinite(v.String(), to)
	}
	if to.Kind == KindDecimal {
		return exactToDecimal(NewNumber(n), to)
	}
	return NewNumber(n.Trim()), nil
}

// FaithfulDigits returns as much of a real or a double as a cast to an exact type goes by, or false if it is not finite.
func FaithfulDigits(f float64, of Type) (Number, bool) {
	switch {
	case !(math.Abs(f) <= math.MaxFloat64):
		return Number{}, false
	case of.Kind == KindFloat32:
		return leadingDigits(f, float32Digits), true
	}
	return leadingDigits(f, float64Digits), true
}

// leadingDigits rounds a finite float to that many significant digits, of which there are at most 15.
func leadingDigits(f float64, digits int) Number {
	size := math.Abs(f)
	binaryExponent := int(math.Float64bits(size)>>52) - 1023
	// 1233/4096 is just under log10(2), so this is the scale or one more.
	scale := digits - 1 - binaryExponent*1233>>12
	if scale < 1 || scale > exactFloatPower {
		n, _ := parseNumber(strconv.FormatFloat(f, 'e', digits-1, 64), MaxNumericScale)
		return n
	}
	if size*math.Pow10(scale) > math.Pow10(digits) {
		scale--
	}
	unit := math.Pow10(scale)
	product := float64(f * unit)
	whole := math.RoundToEven(product)
	// What the product lost in rounding decides a seeming tie.
	if half := product - whole; math.Abs(half) == 0.5 && half*math.FMA(f, unit, -product) > 0 {
		whole += 2 * half
	}
	return Number{Digits: Int128From(int64(whole)), Scale: int32(scale)}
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
	v := result.FromFloat(f)
	overflows := math.IsInf(v.Float(), 0) && !math.IsInf(a, 0) && !math.IsInf(b, 0)
	underflows := op >= Multiply && v.Float() == 0 && a != 0 && b != 0 && !math.IsInf(b, 0)
	if overflows || underflows {
		return Null, OutOfRange(result)
	}
	return v, nil
}
