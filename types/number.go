package types

import (
	"cmp"
	"math"
	"math/bits"
	"strconv"
)

// Number is the exact number Digits / 10^Scale. It has up to MaxPrecision digits. Its scale is how
// many places it prints with, and is negative only when all those digits come before the point.
type Number struct {
	Digits Int128
	Scale  int32
}

// MaxNumericScale bounds a Number's scale, in either direction.
const MaxNumericScale = 16383

// normalNumber returns digits / 10^scale, rounded to MaxPrecision digits and MaxNumericScale places.
func normalNumber(digits Int128, scale int) (Number, error) {
	if uint(scale) <= MaxNumericScale && (digits.IsInt64() || digits.FitsDigits(MaxPrecision)) {
		return Number{digits, int32(scale)}, nil
	}
	if digits.Sign() == 0 {
		return Number{Scale: int32(min(max(scale, 0), MaxNumericScale))}, nil
	}
	to := min(max(scale, 0), MaxNumericScale, scale+MaxPrecision-digits.count())
	if to < -MaxNumericScale {
		return Number{}, OutOfRange(Numeric)
	}
	digits, _ = Rescale(digits, scale, to)
	if !digits.FitsDigits(MaxPrecision) {
		return normalNumber(digits, to) // rounding carried into a new digit
	}
	return Number{digits, int32(to)}, nil
}

// exponent returns the power of ten of the first digit. N is not zero.
func (n Number) exponent() int { return n.Digits.count() - 1 - int(n.Scale) }

// Neg returns -n.
func (n Number) Neg() Number { return Number{n.Digits.Neg(), n.Scale} }

// Cmp returns -1, 0 or 1 as n is less than, equal to or greater than other.
func (n Number) Cmp(other Number) int {
	if n.Scale == other.Scale {
		return n.Digits.Cmp(other.Digits)
	}
	if x, y, ok := align(n, other); ok {
		return x.Cmp(y)
	}
	// The one that overflowed at the other's scale is the further from zero.
	if n.Scale < other.Scale {
		return cmp.Or(n.Digits.Sign(), -other.Digits.Sign())
	}
	return cmp.Or(-other.Digits.Sign(), n.Digits.Sign())
}

// align returns the digits of both numbers at the greater of their scales, if those fit in 128 bits.
func align(a, b Number) (x, y Int128, ok bool) {
	switch gap := int(b.Scale - a.Scale); {
	case gap == 0:
		return a.Digits, b.Digits, true
	case gap > MaxPrecision || gap < -MaxPrecision:
		return x, y, false
	case gap > 0:
		x, ok = a.Digits.Mul(Pow10(gap))
		return x, b.Digits, ok
	default:
		y, ok = b.Digits.Mul(Pow10(-gap))
		return a.Digits, y, ok
	}
}

// Trim drops the zeros that end the fraction. Equal numbers are then identical.
func (n Number) Trim() Number {
	for n.Scale > 0 && !n.Digits.IsInt64() {
		if n.Digits.Lo&1 != 0 {
			return n
		}
		shorter, rest := n.Digits.QuoRem(Int128From(10))
		if rest.Lo != 0 {
			return n
		}
		n = Number{shorter, n.Scale - 1}
	}
	if n.Scale <= 0 {
		return n
	}
	x, scale := n.Digits.Int64(), n.Scale
	if x == 0 {
		return Number{}
	}
	for scale >= 4 && x%10_000 == 0 {
		x, scale = x/10_000, scale-4
	}
	for scale > 0 && x%10 == 0 {
		x, scale = x/10, scale-1
	}
	return Number{Int128From(x), scale}
}

// Rounding says which way a number goes when it loses digits.
type Rounding int8

// The roundings. Floor and Ceiling are the sign of the way that they go.
const (
	Floor Rounding = iota - 1
	TowardZero
	Ceiling
	HalfAwayFromZero
)

// Round returns n with that many places. A negative number of them clears digits before the point.
func (n Number) Round(places int, mode Rounding) (Number, error) {
	dropped := int(n.Scale) - places
	if dropped <= 0 {
		// Zeros are added as far as there is room for them.
		if n.Digits.Sign() == 0 {
			return normalNumber(n.Digits, places)
		}
		added := min(-dropped, MaxPrecision-n.Digits.count())
		digits, _ := n.Digits.Mul(Pow10(added))
		return normalNumber(digits, int(n.Scale)+added)
	}
	if mode == HalfAwayFromZero {
		digits, _ := Rescale(n.Digits, int(n.Scale), places)
		return normalNumber(digits, places)
	}
	kept, rest := n.Digits.QuoRem(Pow10(min(dropped, MaxPrecision)))
	if rest.Sign() == int(mode) {
		kept = kept.Add(Int128From(int64(mode)))
	}
	return normalNumber(kept, places)
}

// The largest integer and the largest power of ten up to which double precision is exact, and the
// largest power of five that fits in 63 bits.
const (
	exactFloatInteger = 1 << 53
	exactFloatPower   = 22
	wordPowerOfFive   = 27
)

// Float64 returns the nearest double precision value. Converting the digits and then dividing would
// round twice, and equal numbers of two scales could differ.
func (n Number) Float64() float64 {
	v, scale := n.Digits.Int64(), int(n.Scale)
	switch {
	case n.Digits.IsInt64() && v <= exactFloatInteger && v >= -exactFloatInteger && uint(scale) <= exactFloatPower:
		return float64(v) / math.Pow10(scale)
	case n.Digits.Sign() == 0:
		return 0
	case uint(scale) > wordPowerOfFive || n.Digits.Abs().Hi < 0:
		f, _ := strconv.ParseFloat(n.scientific(), 64)
		return f
	}
	// 10^scale is 5^scale * 2^scale. With both shifted left, the quotient by 5^scale has 63 or 64 bits.
	ten, digits := Pow10(scale), n.Digits.Abs()
	five := ten.Lo>>scale | uint64(ten.Hi)<<(64-scale)
	fiveShift, shift := bits.LeadingZeros64(five), 127-digits.bitLen()
	var hi, lo uint64
	if shift < 64 {
		hi, lo = uint64(digits.Hi)<<shift|digits.Lo>>(64-shift), digits.Lo<<shift
	} else {
		hi = digits.Lo << (shift - 64)
	}
	quotient, rest := bits.Div64(hi, lo, five<<fiveShift)
	if rest != 0 {
		quotient |= 1 // so that it cannot pass for a tie
	}
	return float64(n.Digits.Sign()) * math.Ldexp(float64(quotient), fiveShift-shift-scale)
}
