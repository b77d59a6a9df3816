package types

import (
	"cmp"
	"math/bits"
)

// Int128 is a signed integer in two's complement: the digits of a decimal.
type Int128 struct {
	Lo uint64
	Hi int64
}

// Int128From widens v.
func Int128From(v int64) Int128 { return Int128{Lo: uint64(v), Hi: v >> 63} }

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

// bitLen returns the number of bits in a, which is not negative.
func (a Int128) bitLen() int {
	if a.Hi != 0 {
		return 64 + bits.Len64(uint64(a.Hi))
	}
	return bits.Len64(a.Lo)
}

// count returns the number of decimal digits in a, which is 0 for zero.
func (a Int128) count() int {
	abs := a.Abs()
	fewest := abs.bitLen() * 1233 >> 12 // 1233/4096 is just under log10(2)
	if abs.Cmp(powersOfTen[fewest]) >= 0 {
		return fewest + 1
	}
	return fewest
}

// Add returns a + b, wrapping on overflow. When both have at most MaxPrecision digits, FitsDigits
// on the sum detects a wrap too.
func (a Int128) Add(b Int128) Int128 {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	return Int128{Lo: lo, Hi: a.Hi + b.Hi + int64(carry)}
}

// Sub returns a - b, wrapping as Add does.
func (a Int128) Sub(b Int128) Int128 {
	lo, borrow := bits.Sub64(a.Lo, b.Lo, 0)
	return Int128{Lo: lo, Hi: a.Hi - b.Hi - int64(borrow)}
}

// Neg returns -a.
func (a Int128) Neg() Int128 { return Int128{}.Sub(a) }

// Abs returns a without its sign.
func (a Int128) Abs() Int128 {
	if a.Hi < 0 {
		return a.Neg()
	}
	return a
}

// Sign returns -1, 0 or 1.
func (a Int128) Sign() int { return a.Cmp(Int128{}) }

// Cmp returns -1, 0 or 1 as a is less than, equal to or greater than b.
func (a Int128) Cmp(b Int128) int {
	if a.Hi != b.Hi {
		return cmp.Compare(a.Hi, b.Hi)
	}
	return cmp.Compare(a.Lo, b.Lo)
}

// IsInt64 reports whether Int64 loses nothing.
func (a Int128) IsInt64() bool { return a.Hi == int64(a.Lo)>>63 }

// Int64 returns the low 64 bits.
func (a Int128) Int64() int64 { return int64(a.Lo) }

// Float64 returns the nearest double precision value.
func (a Int128) Float64() float64 {
	if a.IsInt64() {
		return float64(a.Int64())
	}
	return Number{Digits: a}.Float64()
}

// Mul64 returns the product of a and b, which cannot overflow.
func Mul64(a, b int64) Int128 {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return Int128{Lo: lo, Hi: int64(hi) - a>>63&b - b>>63&a}
}

// Mul returns a * b, and false when that overflows 128 bits.
func (a Int128) Mul(b Int128) (product Int128, ok bool) {
	if a.IsInt64() && b.IsInt64() {
		return Mul64(a.Int64(), b.Int64()), true
	}
	wide, narrow := a.Abs(), b.Abs()
	if narrow.Hi != 0 {
		wide, narrow = narrow, wide
	}
	carry, lo := bits.Mul64(wide.Lo, narrow.Lo)
	over, hi := bits.Mul64(uint64(wide.Hi), narrow.Lo)
	hi, carry = bits.Add64(hi, carry, 0)
	product = Int128{Lo: lo, Hi: int64(hi)}
	ok = narrow.Hi == 0 && over|carry == 0 && product.Hi >= 0
	if a.Hi^b.Hi < 0 {
		product = product.Neg()
	}
	return product, ok
}

// QuoRem divides a by b, which must not be zero. The quotient is truncated, and the remainder has
// the sign of a.
func (a Int128) QuoRem(b Int128) (quotient, remainder Int128) {
	quotient, remainder = divideUnsigned(a.Abs(), b.Abs())
	if a.Hi^b.Hi < 0 {
		quotient = quotient.Neg()
	}
	if a.Hi < 0 {
		remainder = remainder.Neg()
	}
	return quotient, remainder
}

// roundedQuo divides a by b, rounding halves away from zero.
func (a Int128) roundedQuo(b Int128) Int128 {
	divisor := b.Abs()
	quotient, rest := divideUnsigned(a.Abs(), divisor)
	if rest.Cmp(divisor.Sub(rest)) >= 0 {
		quotient = quotient.Add(Int128From(1))
	}
	if a.Hi^b.Hi < 0 {
		return quotient.Neg()
	}
	return quotient
}

func divideUnsigned(a, b Int128) (quotient, remainder Int128) {
	if b.Hi == 0 && uint64(a.Hi) < b.Lo {
		lo, rest := bits.Div64(uint64(a.Hi), a.Lo, b.Lo)
		return Int128{Lo: lo}, Int128{Lo: rest}
	}
	if b.Hi == 0 {
		lo, rest := bits.Div64(uint64(a.Hi)%b.Lo, a.Lo, b.Lo)
		return Int128{Lo: lo, Hi: int64(uint64(a.Hi) / b.Lo)}, Int128{Lo: rest}
	}
	// The divisor's leading 64 bits give the quotient, or one more than it.
	shift := uint(bits.LeadingZeros64(uint64(b.Hi)))
	leading := uint64(b.Hi)<<shift | b.Lo>>(64-shift)
	estimate, _ := bits.Div64(uint64(a.Hi)>>1, uint64(a.Hi)<<63|a.Lo>>1, leading)
	quotient = Int128{Lo: max(estimate>>(63-shift), 1) - 1}
	product, _ := b.Mul(quotient)
	remainder = a.Sub(product)
	if remainder.Cmp(b) >= 0 {
		return quotient.Add(Int128From(1)), remainder.Sub(b)
	}
	return quotient, remainder
}

// String returns a in base ten.
func (a Int128) String() string { return string(a.appendTo(nil)) }

func (a Int128) appendTo(dst []byte) []byte {
	if a.IsInt64() {
		return AppendDigits(dst, a.Int64(), 0)
	}
	high, low := a.QuoRem(Pow10(WordDigits))
	return AppendPadded(high.appendTo(dst), low.Abs().Int64(), WordDigits)
}
