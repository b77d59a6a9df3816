package types

import (
	"math/big"
)

// Arith computes n op other with PostgreSQL's digits, rounded only past MaxPrecision of them.
// It works in 128 bits, and in math/big where those overflow.
func (n Number) Arith(op ArithOp, other Number) (Number, error) {
	switch {
	case op == Add:
		return n.add(other)
	case op == Subtract:
		return n.add(other.Neg())
	case op == Multiply:
		return n.multiply(other)
	case other.Digits == Int128{}:
		return Number{}, DivisionError()
	case op == Divide:
		return n.divide(other)
	}
	_, remainder, err := n.QuoRem(other)
	return remainder, err
}

func (n Number) add(other Number) (Number, error) {
	scale := int(max(n.Scale, other.Scale))
	x, y, ok := align(n, other)
	if sum := x.Add(y); ok && (x.Hi^sum.Hi)&(y.Hi^sum.Hi) >= 0 && sum.Abs().Hi >= 0 {
		return normalNumber(sum, scale)
	}
	sum := n.big(scale)
	return numberFromBig(sum.Add(sum, other.big(scale)), scale)
}

func (n Number) multiply(other Number) (Number, error) {
	scale := int(n.Scale + other.Scale)
	if product, ok := n.Digits.Mul(other.Digits); ok {
		return normalNumber(product, scale)
	}
	product := n.big(int(n.Scale))
	return numberFromBig(product.Mul(product, other.big(int(other.Scale))), scale)
}

func (n Number) divide(divisor Number) (Number, error) {
	scale := quotientScale(n, divisor)
	// The quotient has that scale when the dividend's exceeds the divisor's by as much.
	raised := scale + int(divisor.Scale)
	if added := raised - int(n.Scale); uint(added) <= MaxPrecision {
		if dividend, ok := n.Digits.Mul(Pow10(added)); ok {
			return normalNumber(dividend.roundedQuo(divisor.Digits), scale)
		}
	}
	raised = max(raised, int(n.Scale))
	return numberFromBig(roundedBigQuo(n.big(raised), divisor.big(raised-scale)), scale)
}

// quotientScale gives a quotient at least 16 significant digits, and no fewer places than either
// operand. PostgreSQL reckons them in groups of four digits, so the scale moves in such steps.
func quotientScale(dividend, divisor Number) int {
	const significant, mostPlaces = 16, 1000
	dividendWeight, dividendFirst := dividend.leadingGroup()
	divisorWeight, divisorFirst := divisor.leadingGroup()
	weight := dividendWeight - divisorWeight
	if dividendFirst <= divisorFirst {
		weight--
	}
	return min(max(significant-4*weight, int(dividend.Scale), int(divisor.Scale), 0), mostPlaces)
}

// leadingGroup returns the first digit in base 10,000, and the power of that base that it stands for.
func (n Number) leadingGroup() (weight int, first uint64) {
	if n.Digits == (Int128{}) {
		return 0, 0
	}
	weight = n.exponent() >> 2
	after := 4*weight + int(n.Scale)
	if after <= 0 {
		return weight, n.Digits.Abs().Lo * Pow10(-after).Lo
	}
	leading, _ := divideUnsigned(n.Digits.Abs(), Pow10(after))
	return weight, leading.Lo
}

// QuoRem divides by a number that is not zero. The quotient is whole, and the remainder has n's sign.
func (n Number) QuoRem(divisor Number) (quotient, remainder Number, err error) {
	scale := int(max(n.Scale, divisor.Scale))
	if x, y, ok := align(n, divisor); ok {
		whole, rest := x.QuoRem(y)
		quotient, _ = normalNumber(whole, 0)
		remainder, err = normalNumber(rest, scale)
		return quotient, remainder, err
	}
	whole, rest := new(big.Int).QuoRem(n.big(scale), divisor.big(scale), new(big.Int))
	remainder, _ = numberFromBig(rest, scale)
	quotient, err = numberFromBig(whole, 0)
	return quotient, remainder, err
}

// Rat returns n as a fraction.
func (n Number) Rat() *big.Rat {
	scale := max(int(n.Scale), 0)
	return new(big.Rat).SetFrac(n.big(scale), bigPow10(scale))
}

// NumberFromRat returns x rounded to that many places, and to MaxPrecision digits.
func NumberFromRat(x *big.Rat, places int) (Number, error) {
	return numberFromBig(roundedBigQuo(new(big.Int).Mul(x.Num(), bigPow10(places)), x.Denom()), places)
}

// big returns the digits at a scale that is at least n's.
func (n Number) big(scale int) *big.Int {
	x := n.Digits.big()
	if scale == int(n.Scale) {
		return x
	}
	return x.Mul(x, bigPow10(scale-int(n.Scale)))
}

func (a Int128) big() *big.Int {
	x := big.NewInt(a.Hi)
	return x.Add(x.Lsh(x, 64), new(big.Int).SetUint64(a.Lo))
}

func bigPow10(n int) *big.Int {
	if n <= MaxPrecision {
		return Pow10(n).big()
	}
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

func roundedBigQuo(a, b *big.Int) *big.Int {
	quotient, rest := new(big.Int).QuoRem(a, b, new(big.Int))
	if rest.Lsh(rest, 1).CmpAbs(b) >= 0 {
		quotient.Add(quotient, big.NewInt(int64(a.Sign()*b.Sign())))
	}
	return quotient
}

// numberFromBig is normalNumber for digits of any length, which it overwrites.
func numberFromBig(digits *big.Int, scale int) (Number, error) {
	sign := digits.Sign()
	digits.Abs(digits)
	dropped := max(digits.BitLen()*1233>>12-MaxPrecision, scale-MaxNumericScale, 0)
	for digits.Cmp(bigPow10(MaxPrecision+dropped)) >= 0 {
		dropped++
	}
	if dropped > 0 {
		digits = roundedBigQuo(digits, bigPow10(dropped))
	}
	lo := digits.Uint64()
	kept := Int128{Lo: lo, Hi: digits.Rsh(digits, 64).Int64()}
	if sign < 0 {
		kept = kept.Neg()
	}
	return normalNumber(kept, scale-dropped)
}
