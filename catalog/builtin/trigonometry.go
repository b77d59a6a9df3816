package builtin

import (
	"math"
	"sync"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin/internal/precise"
	"github.com/riffle/riffle/catalog/lift"
	"github.com/riffle/riffle/types"
)

const radiansPerDegree = math.Pi / 180

func trigonometricFunctions() []*catalog.Function {
	float := types.Float64
	return append(degreeFunctions(),
		newChecked("sin", precise.Sin), newChecked("cos", precise.Cos), newChecked("tan", precise.Tan), newUnbounded("cot", cot),
		newChecked("asin", precise.Asin), newChecked("acos", precise.Acos), newUnchecked("atan", precise.Atan), newAngle("atan2", precise.Atan2),
		newRescaling("degrees", types.Divide), newRescaling("radians", types.Multiply),
		&catalog.Function{
			Name: "pi", Resolve: takes(float), Spell: standard("pi"),
			Eval: total(func([]types.Value) types.Value { return types.NewFloat64(math.Pi) }),
		})
}

// newUnbounded is newChecked for a function that may be infinite.
func newUnbounded(name string, f func(float64) float64) *catalog.Function {
	return lifted(*newChecked(name, f), lift.Partial1(func(x float64) (float64, error) {
		result := f(x)
		if math.IsNaN(result) {
			return checkedFloat(name, result, x)
		}
		return result, nil
	}))
}

func newAngle(name string, f func(y, x float64) float64) *catalog.Function {
	return lifted(catalog.Function{Name: name, Resolve: takes(types.Float64, types.Float64, types.Float64), Cost: seriesCost, Spell: standard(name)}, lift.Total2(f))
}

// newRescaling converts between degrees and radians. It overflows as multiplication does.
func newRescaling(name string, op types.ArithOp) *catalog.Function {
	return &catalog.Function{
		Name: name, Resolve: takes(types.Float64, types.Float64), Cost: arithmeticCost, Spell: standard(name),
		Eval: func(args []types.Value, result types.Type) (types.Value, error) {
			return types.Arith(op, args[0], types.NewFloat64(radiansPerDegree), result)
		},
		Kernel: lift.Loop1(func(out, a []float64) error {
			for i, x := range a[:len(out)] {
				out[i] = x * radiansPerDegree
				if op == types.Divide {
					out[i] = x / radiansPerDegree
				}
				if !isFinite(out[i]) || out[i] == 0 && x != 0 {
					return types.OutOfRange(types.Float64)
				}
			}
			return nil
		}).Kernel,
	}
}

func cot(x float64) float64 { return 1 / precise.Tan(x) }

// degreeFunctions are exact at the angles where the result is a whole number or a half. As in
// PostgreSQL, each is scaled by its own value at such an angle.
func degreeFunctions() []*catalog.Function {
	functions := []*catalog.Function{
		newChecked("sind", sind), newChecked("cosd", cosd),
		newUnbounded("tand", func(x float64) float64 { return sind(x)/cosd(x)/tanOf45() + 0 }),
		newUnbounded("cotd", func(x float64) float64 { return cosd(x)/sind(x)/(1/tanOf45()) + 0 }),
		newChecked("asind", asind), newChecked("acosd", acosd),
		newUnchecked("atand", func(x float64) float64 { return precise.Atan(x) / (math.Pi / 4) * 45 }),
		newAngle("atan2d", func(y, x float64) float64 { return precise.Atan2(y, x) / (math.Pi / 4) * 45 }),
	}
	for _, f := range functions {
		f.Spell, f.Cost = onlyPostgreSQL(f.Name), 3*seriesCost
	}
	return functions
}

// The nearest doubles to what the functions in radians give at those angles.
const (
	sinOf30     = 0.49999999999999994
	versineOf60 = 0.4999999999999999
	asinOfHalf  = 0.5235987755982989
	acosOfHalf  = 1.0471975511965979
)

var tanOf45 = sync.OnceValue(func() float64 { return sind(45) / cosd(45) })

// acuteSine returns the sine of an angle from 0 to 90, given also its complement.
func acuteSine(angle, complement float64, small bool) float64 {
	if small {
		return precise.Sin(angle*radiansPerDegree) / sinOf30 / 2
	}
	return 1 - (1-precise.Cos(complement*radiansPerDegree))/versineOf60/2
}

func sind(x float64) float64 {
	// Folding the angle into 0 to 90 is exact, and makes the sine of 180 zero.
	size := math.Abs(math.Mod(x, 360))
	sign := math.Copysign(1, x)
	if size > 180 {
		size, sign = 360-size, -sign
	}
	size = min(size, 180-size)
	return sign * acuteSine(size, 90-size, size <= 30)
}

func cosd(x float64) float64 {
	size, sign := math.Abs(math.Remainder(x, 360)), 1.0
	if size > 90 {
		size, sign = 180-size, -1
	}
	return sign * acuteSine(90-size, size, size > 60)
}

func asind(x float64) float64 {
	if math.Abs(x) <= 0.5 {
		return precise.Asin(x) / asinOfHalf * 30
	}
	return math.Copysign(90-acosd(math.Abs(x)), x)
}

func acosd(x float64) float64 {
	if x > 0.5 || math.IsNaN(x) {
		return precise.Acos(x) / acosOfHalf * 60
	}
	return 90 - asind(x)
}
