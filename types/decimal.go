package types

import (
	"math"
	"strconv"
	"strings"
)

var powersOfTen = func() (powers [MaxPrecision + 1]Int128) {
	powers[0] = Int128From(1)
	for i := 1; i < len(powers); i++ {
		powers[i], _ = powers[i-1].Mul(Int128From(10))
	}
	return powers
}()

// Pow10 returns 10^n for n from 0 to MaxPrecision.
func Pow10(n int) Int128 { return powersOfTen[n] }

// FitsDigits reports whether a has at most that many decimal digits.
func (a Int128) FitsDigits(precision int) bool {
	abs := a.Abs()
	return abs.Hi >= 0 && abs.Cmp(powersOfTen[precision]) < 0
}

// Rescale converts a decimal's digits from one scale to another, rounding halves away from zero.
// It reports false when the result has more than MaxPrecision digits.
func Rescale(digits Int128, from, to int) (Int128, bool) {
	switch {
	case from == to:
		return digits, digits.FitsDigits(MaxPrecision)
	case to-from > MaxPrecision:
		return digits, digits == Int128{}
	case from-to > MaxPrecision:
		return Int128{}, true
	case to > from:
		scaled, ok := digits.Mul(Pow10(to - from))
		return scaled, ok && scaled.FitsDigits(MaxPrecision)
	}
	unit := Pow10(from - to)
	quotient, remainder := digits.QuoRem(unit)
	if rest := remainder.Abs(); rest.Cmp(unit.Sub(rest)) >= 0 {
		quotient = quotient.Add(Int128From(int64(digits.Sign())))
	}
	return quotient, true
}

// The largest integer and the largest power of ten up to which double precision is exact.
const (
	exactFloatInteger = 1 << 53
	exactFloatPower   = 22
)

// DecimalFloat returns the double precision value nearest to digits / 10^scale.
func DecimalFloat(digits Int128, scale int) float64 {
	if v := digits.Int64(); digits.IsInt64() && v <= exactFloatInteger && v >= -exactFloatInteger && scale <= exactFloatPower {
		return float64(v) / math.Pow10(scale)
	}
	// Converting and then dividing would round twice, and equal decimals of two scales could differ.
	text := append(digits.appendTo(make([]byte, 0, 48)), "e-"...)
	f, _ := strconv.ParseFloat(string(strconv.AppendInt(text, int64(scale), 10)), 64)
	return f
}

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

// exact returns an integer or a decimal as a decimal.
func (v Value) exact() (digits Int128, scale int) {
	if v.kind == KindDecimal {
		return v.Decimal()
	}
	return Int128From(v.lo), 0
}

// fitDecimal converts digits / 10^scale to the decimal type t.
func fitDecimal(digits Int128, scale int, t Type) (Value, error) {
	digits, ok := Rescale(digits, scale, int(t.Scale))
	if !ok || !digits.FitsDigits(int(t.Precision)) {
		return Null, OutOfRange(t)
	}
	return NewDecimal(digits, int(t.Scale)), nil
}

func formatDecimal(digits Int128, scale int) string {
	text := digits.Abs().String()
	if scale > 0 {
		text = strings.Repeat("0", max(0, scale+1-len(text))) + text
		text = text[:len(text)-scale] + "." + text[len(text)-scale:]
	}
	if digits.Hi < 0 {
		return "-" + text
	}
	return text
}

func parseDecimal(text string, t Type) (Value, error) {
	number, negative := cutSign(text)
	exponent := int64(0)
	if at := max(strings.IndexByte(number, 'e'), strings.IndexByte(number, 'E')); at >= 0 {
		var err error
		if exponent, err = strconv.ParseInt(number[at+1:], 10, 16); err != nil {
			return Null, invalidText(text, t)
		}
		number = number[:at]
	}
	whole, fraction, _ := strings.Cut(number, ".")
	if len(whole)+len(fraction) == 0 || !allDigits(whole) || !allDigits(fraction) {
		return Null, invalidText(text, t)
	}
	digitAt := func(i int) int64 {
		switch {
		case i < 0 || i >= len(whole)+len(fraction):
			return 0
		case i < len(whole):
			return int64(whole[i] - '0')
		}
		return int64(fraction[i-len(whole)] - '0')
	}
	var digits Int128
	kept := len(whole) + int(exponent) + int(t.Scale)
	for i := range kept {
		if !digits.FitsDigits(MaxPrecision - 1) {
			return Null, textOutOfRange(text, t)
		}
		digits, _ = digits.Mul(Int128From(10))
		digits = digits.Add(Int128From(digitAt(i)))
	}
	if digitAt(kept) >= 5 {
		digits = digits.Add(Int128From(1))
	}
	if !digits.FitsDigits(int(t.Precision)) {
		return Null, textOutOfRange(text, t)
	}
	if negative {
		digits = digits.Neg()
	}
	return NewDecimal(digits, int(t.Scale)), nil
}
