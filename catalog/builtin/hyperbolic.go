package builtin

import (
	"math"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin/internal/precise"
)

func hyperbolicFunctions() []*catalog.Function {
	return []*catalog.Function{
		newUnchecked("sinh", sinh), newUnchecked("cosh", cosh), newUnchecked("tanh", tanh),
		newUnchecked("asinh", math.Asinh), newChecked("acosh", math.Acosh), newUnbounded("atanh", math.Atanh),
	}
}

// These go through e^x - 1 where that keeps more digits, as C libraries do.

// oneSided is the size from which e^-x is lost beside e^x.
const oneSided = 22

// halfExp returns e^x / 2, even where e^x alone would overflow.
func halfExp(x float64) float64 {
	if whole := precise.Exp(x); !math.IsInf(whole, 0) {
		return whole / 2
	}
	root := precise.Exp(x / 2)
	return root / 2 * root
}

func sinh(x float64) float64 {
	size := math.Abs(x)
	if size >= oneSided {
		return math.Copysign(halfExp(size), x)
	}
	grown := math.Expm1(size)
	if size < 1 {
		return math.Copysign(2*grown-grown*grown/(grown+1), x) / 2
	}
	return math.Copysign(grown+grown/(grown+1), x) / 2
}

func cosh(x float64) float64 {
	size := math.Abs(x)
	if size < math.Ln2/2 {
		grown := math.Expm1(size)
		return 1 + grown*grown/(2*(1+grown))
	}
	half := halfExp(size)
	return half + 0.25/half
}

func tanh(x float64) float64 {
	size := math.Abs(x)
	if size >= 1 {
		return math.Copysign(1-2/(math.Expm1(2*size)+2), x)
	}
	shrunk := math.Expm1(-2 * size)
	return math.Copysign(shrunk/(shrunk+2), x)
}
