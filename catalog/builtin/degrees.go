package builtin

import (
	"math"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

const radiansPerDegree = math.Pi / 180

// degreeFunctions are exact at the angles where the result is a whole number or a half.
func degreeFunctions() []*catalog.Function {
	inverse := func(f func(float64) float64) func(float64) float64 {
		return func(x float64) float64 { return snap(f(x)/radiansPerDegree, 15) }
	}
	float := types.Float64
	return []*catalog.Function{
		newChecked("sind", sind), newChecked("cosd", cosd),
		newUnchecked("tand", func(x float64) float64 { return sind(x)/cosd(x) + 0 }),
		newUnchecked("cotd", func(x float64) float64 { return cosd(x)/sind(x) + 0 }),
		newChecked("asind", inverse(math.Asin)), newChecked("acosd", inverse(math.Acos)), newUnchecked("atand", inverse(math.Atan)),
		total("atan2d", func(args []types.Value) types.Value {
			return types.NewFloat64(snap(math.Atan2(args[0].Float(), args[1].Float())/radiansPerDegree, 15))
		}, returns(float, float, float)),
	}
}

func sind(x float64) float64 {
	// Folding the angle into -90 to 90 is exact, and makes the sine of 180 zero.
	if x = math.Remainder(x, 360); math.Abs(x) > 90 {
		x = math.Copysign(180, x) - x
	}
	return snap(math.Sin(x*radiansPerDegree), 0.5) + 0
}

func cosd(x float64) float64 { return sind(90 - math.Abs(math.Remainder(x, 360))) }

// snap returns the multiple of step that x misses only by rounding, or else x.
func snap(x, step float64) float64 {
	const tolerance = 4e-16
	if nearest := math.Round(x/step) * step; math.Abs(x-nearest) <= tolerance*math.Abs(x) {
		return nearest
	}
	return x
}
