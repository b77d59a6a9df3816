// Package precise computes powers, logarithms and angles that are all but always the nearest double, as
// those of PostgreSQL's C library are. Package math's may be several doubles away, which shows in
// the text of power(1.1, 10) and makes floor(log(1000)) 2.
package precise

import (
	"math"
)

// pair is the unevaluated sum hi + lo, which has twice a double's digits.
type pair struct{ hi, lo float64 }

func sum(a, b float64) pair {
	hi := a + b
	taken := hi - a
	return pair{hi, (a - (hi - taken)) + (b - taken)}
}

// orderedSum is sum for an a that is zero or no smaller than b.
func orderedSum(a, b float64) pair {
	hi := a + b
	return pair{hi, b - (hi - a)}
}

func product(a, b float64) pair {
	hi := float64(a * b) // the conversion keeps the compiler from fusing it
	return pair{hi, math.FMA(a, b, -hi)}
}

func (a pair) add(b pair) pair {
	s := sum(a.hi, b.hi)
	return orderedSum(s.hi, s.lo+a.lo+b.lo)
}

func (a pair) neg() pair { return pair{-a.hi, -a.lo} }

func (a pair) mul(b pair) pair {
	p := product(a.hi, b.hi)
	return orderedSum(p.hi, p.lo+a.hi*b.lo+a.lo*b.hi)
}

func (a pair) div(b pair) pair {
	first := a.hi / b.hi
	return orderedSum(first, (math.FMA(-first, b.hi, a.hi)+a.lo-first*b.lo)/b.hi)
}

var ln2 = pair{math.Ln2, math.Ln2 - 0x1.62e42fefa39efp-1}

// steps is how many powers the table has between 1 and 2.
const (
	stepBits = 7
	steps    = 1 << stepBits
)

// roots holds 2^(i/steps).
var roots = func() *[steps]pair {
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
}()

// ln2Head has few enough bits for its product with any exponent to be exact, and ln2Tail is the rest.
const (
	ln2Head = 0x1.62e42feep-1
	ln2Tail = math.Ln2 - ln2Head
)

// exp returns e^x, for an |x| under beyondRange.
func exp(x pair) float64 {
	k := math.RoundToEven(x.hi * (steps / math.Ln2))
	r := sum(x.hi-k*(ln2Head/steps), x.lo-k*(ln2Tail/steps))
	t, square := r.hi, r.hi*r.hi
	tail := r.lo + t*r.lo + square*(1.0/2+t*(1.0/6)+square*(1.0/24+t*(1.0/120)+square*(1.0/720+t*(1.0/5040))))
	root, exponent := roots[int(k)&(steps-1)], int(k)>>stepBits
	linear := product(root.hi, t)
	near := orderedSum(root.hi, linear.hi)
	power := near.hi + (near.lo + (linear.lo + root.lo + root.lo*t + root.hi*tail))
	if exponent <= -1022 || exponent > 1023 {
		return math.Ldexp(power, exponent)
	}
	return power * math.Float64frombits(uint64(exponent+1023)<<52)
}

// inverse is a double near steps/i, with the logarithm of its reciprocal.
type inverse struct {
	value float64
	ln    pair
}

// inverses is filled for the i/steps between the root of a half and that of two.
var inverses = func() *[2 * steps]inverse {
	const terms = 22
	var table [2 * steps]inverse
	for i := steps * 7 / 10; i <= steps*10/7; i++ {
		c := steps / float64(i)
		z, series := sum(1, -c).div(sum(1, c)), pair{}
		for n := 2*terms + 1; n > 0; n -= 2 {
			series = series.mul(z).mul(z).add(pair{hi: 2}.div(pair{hi: float64(n)}))
		}
		table[i] = inverse{c, series.mul(z)}
	}
	return &table
}()

// ln is for a positive finite x. It divides x by a power of two and by a step, which leaves 1 + t for a short series.
func ln(x float64) pair {
	const rootOfHalf, subnormalBits = 0x3fe6a09e667f3bcd, 54
	k := 0.0
	if x < 0x1p-1022 {
		x, k = x*(1<<subnormalBits), -subnormalBits
	}
	exponent := int64(math.Float64bits(x)-rootOfHalf) >> 52
	fraction := math.Float64frombits(math.Float64bits(x) - uint64(exponent)<<52)
	k += float64(exponent)
	step := &inverses[int(fraction*steps+0.5)&(2*steps-1)]
	near := product(fraction, step.value)
	t := near.hi - 1
	half, square := product(t, -t/2), t*t
	tail := square * t * (1.0/3 - t/4 + square*(1.0/5-t*(1.0/6)+square*(1.0/7-t/8+square*(1.0/9))))
	a := orderedSum(k*ln2Head, step.ln.hi)
	b := sum(a.hi, t)
	c := orderedSum(b.hi, half.hi)
	return orderedSum(c.hi, tail+near.lo*(1-t+square)+half.lo+(k*ln2Tail+step.ln.lo)+(a.lo+b.lo+c.lo))
}

func isPositive(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

// beyondRange is an exponent past which a power of e is no double.
const beyondRange = 800

// Exp returns e^x.
func Exp(x float64) float64 {
	if !(math.Abs(x) < beyondRange) {
		return math.Exp(x)
	}
	return exp(pair{hi: x})
}

// Ln returns the natural logarithm.
func Ln(x float64) float64 {
	if !isPositive(x) {
		return math.Log(x)
	}
	return ln(x).hi
}

// Log2 returns the logarithm to the base 2.
func Log2(x float64) float64 { return scaledLn(x, pair{math.Log2E, math.Log2E - 0x1.71547652b82fep0}) }

// Log10 returns the logarithm to the base 10.
func Log10(x float64) float64 {
	return scaledLn(x, pair{math.Log10E, math.Log10E - 0x1.bcb7b1526e50ep-2})
}

func scaledLn(x float64, factor pair) float64 {
	if !isPositive(x) {
		return math.Log(x)
	}
	return ln(x).mul(factor).hi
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
	return sign * exp(logarithm.mul(pair{hi: y}))
}
