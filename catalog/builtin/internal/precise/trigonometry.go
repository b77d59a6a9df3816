package precise

import (
	"math"
	"math/big"
	"sync"
)

// turn is how many steps of the table make a circle.
const turn = 256

// The angle of one step is the sum of these.
const (
	step1 = 0x1.921fb54442d18p-6
	step2 = 0x1.1a62633145c07p-60
	step3 = 2*math.Pi/turn - step1 - step2
)

// sines holds the sine of each step.
var sines = func() *[turn]pair {
	const terms = 16
	var table [turn]pair
	for i := 1; i <= turn/4; i++ {
		x, series := pair{step1, step2}.mul(pair{hi: float64(i)}), pair{hi: 1}
		for n := 2 * terms; n > 0; n -= 2 {
			series = series.mul(x).mul(x).div(pair{hi: float64(-n * (n + 1))}).add(pair{hi: 1})
		}
		sine := series.mul(x)
		table[i], table[turn/2-i], table[turn/2+i], table[turn-i] = sine, sine, sine.neg(), sine.neg()
	}
	return &table
}()

// angleBits is enough to divide the largest double by a step, and keep a pair's digits of the rest.
const angleBits = 1300

// longStep is a step to angleBits, by Machin's formula.
var longStep = sync.OnceValue(func() *big.Float {
	arccot := func(n, factor float64) *big.Float {
		total, power := new(big.Float), new(big.Float).SetPrec(angleBits).SetFloat64(factor)
		power.Quo(power, big.NewFloat(n))
		for k := 1.0; power.MantExp(nil) > -angleBits; k += 2 {
			total.Add(total, new(big.Float).Quo(power, big.NewFloat(k)))
			power.Quo(power, big.NewFloat(-n*n))
		}
		return total
	}
	return new(big.Float).Sub(arccot(5, 32.0/turn), arccot(239, 8.0/turn))
})

// reduce splits a finite angle into a number of steps, and a rest of at most half of one.
func reduce(x float64) (steps int, rest pair) {
	if math.Abs(x) > 1<<22 {
		return reduceLarge(x)
	}
	k := math.RoundToEven(x * (1 / step1))
	// The first difference is exact: both its terms are whole multiples of the last bit of a step or of x.
	second := product(-k, step2)
	rest = sum(math.FMA(-k, step1, x), second.hi)
	return int(k), orderedSum(rest.hi, rest.lo+(second.lo-k*step3))
}

func reduceLarge(x float64) (steps int, rest pair) {
	exact := new(big.Float).SetPrec(angleBits).SetFloat64(x)
	quotient := new(big.Float).Quo(exact, longStep())
	k, _ := quotient.Add(quotient, big.NewFloat(math.Copysign(0.5, x))).Int(nil)
	exact.Sub(exact, quotient.Mul(quotient.SetInt(k), longStep()))
	rest.hi, _ = exact.Float64()
	rest.lo, _ = exact.Sub(exact, big.NewFloat(rest.hi)).Float64()
	return int(k.Mod(k, big.NewInt(turn)).Int64()), rest
}

// sine returns that of some steps and a rest.
func sine(steps int, rest pair) pair {
	square := rest.hi * rest.hi
	sin, cos := sines[steps&(turn-1)], sines[(steps+turn/4)&(turn-1)]
	sinTail := -rest.hi * square * (1.0/6 - square*(1.0/120-square*(1.0/5040)))
	cosTail := -square*(1.0/2-square*(1.0/24-square*(1.0/720-square*(1.0/40320)))) - rest.hi*rest.lo
	linear := product(cos.hi, rest.hi)
	near := orderedSum(sin.hi, linear.hi)
	return orderedSum(near.hi, near.lo+(linear.lo+sin.lo+cos.lo*rest.hi+cos.hi*(rest.lo+sinTail)+sin.hi*cosTail))
}

func isOrdinary(x float64) bool { return isPositive(math.Abs(x)) }

// Sin returns the sine of an angle in radians.
func Sin(x float64) float64 {
	if !isOrdinary(x) {
		return math.Sin(x)
	}
	return sine(reduce(x)).hi
}

// Cos returns the cosine.
func Cos(x float64) float64 {
	if !isOrdinary(x) {
		return math.Cos(x)
	}
	steps, rest := reduce(x)
	return sine(steps+turn/4, rest).hi
}

// Tan returns the tangent.
func Tan(x float64) float64 {
	if !isOrdinary(x) {
		return math.Tan(x)
	}
	steps, rest := reduce(x)
	return sine(steps, rest).div(sine(steps+turn/4, rest)).hi
}

// slopes is how many steps the table of arctangents takes from 0 to 1.
const slopes = 64

// arctangents are by one step of Newton's method from package math's.
var arctangents = func() *[slopes + 1]pair {
	var table [slopes + 1]pair
	for i := 1; i <= slopes; i++ {
		slope := float64(i) / slopes
		guess := math.Atan(slope)
		steps, rest := reduce(guess)
		sin, cos := sine(steps, rest), sine(steps+turn/4, rest)
		table[i] = sum(guess, cos.mul(pair{hi: slope}).add(sin.neg()).hi/(cos.hi+slope*sin.hi))
	}
	return &table
}()

func (a pair) abs() pair { return pair{math.Abs(a.hi), a.lo * math.Copysign(1, a.hi)} }

// angle returns that of the point (x, y). It turns the point back by the nearest angle of the table, which leaves a short series.
func angle(y, x pair) float64 {
	// The result is that many steps of the circle, and an acute angle in a direction.
	rise, run, start, direction := y.abs(), x.abs(), 0.0, 1.0
	if rise.hi > run.hi {
		rise, run, start, direction = run, rise, turn/4, -1
	}
	if x.hi < 0 {
		start, direction = turn/2-start, -direction
	}
	i := int(rise.hi/run.hi*slopes + 0.5)
	slope := float64(i) / slopes
	back, ahead := product(run.hi, slope), product(rise.hi, slope)
	over, under := sum(rise.hi-back.hi, rise.lo-back.lo-run.lo*slope), orderedSum(run.hi, ahead.hi)
	under.lo += run.lo + ahead.lo + rise.lo*slope
	t := over.div(under)
	square := t.hi * t.hi
	tail := t.lo - t.hi*square*(1.0/3-square*(1.0/5-square*(1.0/7-square*(1.0/9))))
	acute := orderedSum(arctangents[i].hi, t.hi)
	whole := orderedSum(start*step1, direction*acute.hi)
	return math.Copysign(whole.hi+(whole.lo+start*step2+direction*(acute.lo+arctangents[i].lo+tail)), y.hi)
}

// Atan2 returns the angle of the point (x, y).
func Atan2(y, x float64) float64 {
	if ratio := math.Abs(y / x); !(ratio > 0x1p-500 && ratio < 0x1p500) {
		return math.Copysign(math.Atan2(y, x), y)
	}
	// Only the ratio counts, and the products must not overflow.
	if size := math.Abs(x); size < 0x1p-400 || size > 0x1p400 {
		fraction, power := math.Frexp(x)
		y, x = math.Ldexp(y, -power), fraction
	}
	return angle(pair{hi: y}, pair{hi: x})
}

// Atan returns the angle of a tangent.
func Atan(x float64) float64 { return Atan2(x, 1) }

// otherLeg returns the root of 1 - x*x.
func otherLeg(x float64) pair {
	square := sum(1, -x).mul(sum(1, x))
	root := pair{hi: math.Sqrt(square.hi)}
	return pair{root.hi, (math.FMA(-root.hi, root.hi, square.hi) + square.lo) / (2 * root.hi)}
}

// Asin returns the angle of a sine.
func Asin(x float64) float64 {
	if x == 0 || !(math.Abs(x) < 1) {
		return math.Asin(x)
	}
	return angle(pair{hi: x}, otherLeg(x))
}

// Acos returns the angle of a cosine.
func Acos(x float64) float64 {
	if !(math.Abs(x) < 1) {
		return math.Acos(x)
	}
	return angle(otherLeg(x), pair{hi: x})
}
