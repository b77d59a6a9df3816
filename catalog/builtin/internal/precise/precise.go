// Package precise computes powers, logarithms and angles that are all but always the nearest double, as
// those of PostgreSQL's C library are. Package math's may be several doubles away, which shows in
// the text of power(1.1, 10) and makes floor(log(1000)) 2.
package precise

import (
	"math"
	"sync"
)

// pair is the unevaluated sum hi + lo, which has twice a double's digits.
type pair struct{ hi, lo float64 }

func sum(a, b float64) pair {
	hi := a + b
	taken := hi - a
	return pair{hi, (a - (hi - taken)) + (b - taken)}
}

func (a pair) add(b pair) pair {
	s := sum(a.hi, b.hi)
	return sum(s.hi, s.lo+a.lo+b.lo)
}

func (a pair) neg() pair { return pair{-a.hi, -a.lo} }

func (a pair) mul(b pair) pair {
	hi := float64(a.hi * b.hi) // the conversion keeps the compiler from fusing it
	return sum(hi, math.FMA(a.hi, b.hi, -hi)+a.hi*b.lo+a.lo*b.hi)
}

func (a pair) div(b pair) pair {
	first := a.hi / b.hi
	rest := a.add(b.mul(pair{hi: -first}))
	return sum(first, rest.hi/b.hi)
}

var ln2 = pair{math.Ln2, math.Ln2 - 0x1.62e42fefa39efp-1}

// steps is how many powers the table has between 1 and 2.
const steps = 128

// roots holds 2^(i/steps).
var roots = sync.OnceValue(func() *[steps]pair {
	const terms = 28
	var table [steps]pair
	for i := range table {
		x, series := ln2.mul(pair{hi: float64(i) / steps}), pair{hi: 1}
		for n := terms; n > 0; n-- {
			series = series.mul(x).div(pair{hi: float64(n)}).add(pair{hi: 1})
		}
		table[i] = series
	}
	return &table
})

// exp returns e^x as a number near 1 and a power of two. |x| is under a few thousand.
func exp(x pair) (_ pair, exponent int) {
	k := math.RoundToEven(x.hi * (steps / math.Ln2))
	r := x.add(ln2.mul(pair{hi: -k / steps}))
	t := r.hi
	tail := t * t * (1.0/2 + t*(1.0/6+t*(1.0/24+t*(1.0/120+t*(1.0/720+t/5040)))))
	n := int(k)
	step := n & (steps - 1)
	return roots()[step].mul(r.add(pair{1, tail + t*r.lo})), (n - step) / steps
}

// ln is for a positive finite x.
func ln(x float64) pair {
	if t := x - 1; math.Abs(t) < 0x1p-9 {
		// Correcting a guess would leave too few digits of so small a result.
		half := pair{hi: t}.mul(pair{hi: -t / 2})
		return half.add(pair{t, t * t * t * (1.0/3 - t*(1.0/4-t*(1.0/5-t*(1.0/6-t*(1.0/7-t/8)))))})
	}
	fraction, power := math.Frexp(x)
	guess := math.Log(fraction) + float64(power)*math.Ln2
	inverse, exponent := exp(pair{hi: -guess})
	miss := inverse.mul(pair{hi: math.Ldexp(fraction, power+exponent)}).add(pair{hi: -1})
	return sum(guess, miss.hi)
}

func isPositive(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

// beyondRange is an exponent past which a power of e is no double.
const beyondRange = 800

// Exp returns e^x.
func Exp(x float64) float64 {
	if !(math.Abs(x) < beyondRange) {
		return math.Exp(x)
	}
	power, exponent := exp(pair{hi: x})
	return math.Ldexp(power.hi, exponent)
}

// Ln returns the natural logarithm.
func Ln(x float64) float64 {
	if !isPositive(x) {
		return math.Log(x)
	}
	return ln(x).hi
}

// Log returns the logarithm of x to a base.
func Log(base, x float64) float64 {
	switch {
	case base <= 0 || base == 1:
		return math.NaN()
	case !isPositive(base) || !isPositive(x):
		return math.Log(x) / math.Log(base)
	}
	return ln(x).div(ln(base)).hi
}

// Pow returns x^y.
func Pow(x, y float64) float64 {
	if y == 2 {
		return x * x
	}
	if !isPositive(math.Abs(x)) || !isPositive(math.Abs(y)) || x < 0 && y != math.Trunc(y) {
		return math.Pow(x, y)
	}
	sign, logarithm := 1.0, ln(math.Abs(x))
	if x < 0 && math.Mod(y, 2) != 0 {
		sign = -1
	}
	if !(math.Abs(logarithm.hi*y) < beyondRange) {
		return sign * math.Exp(logarithm.hi*y)
	}
	power, exponent := exp(logarithm.mul(pair{hi: y}))
	return sign * math.Ldexp(power.hi, exponent)
}
