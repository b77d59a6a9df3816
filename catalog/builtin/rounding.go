package builtin

import (
	"math"
	"strconv"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/lift"
	"github.com/riffle/riffle/types"
)

// Round rounds to a whole number, or to as many places as its second argument says.
var Round = planned(catalog.Function{Name: "round", Resolve: resolveRound, Refine: refinePlaces, Cost: roundingCost, Spell: spellRound},
	rounding(types.HalfAwayFromZero, roundFloat))

// Floor and Ceil round down and up to a whole number.
var (
	Floor = newWholeRounding("floor", types.Floor)
	Ceil  = newWholeRounding("ceil", types.Ceiling)
)

var trunc = planned(catalog.Function{Name: "trunc", Resolve: resolveRound, Refine: refinePlaces, Cost: roundingCost, Spell: spellTrunc},
	rounding(types.TowardZero, truncateFloat))

func roundingFunctions() []*catalog.Function { return []*catalog.Function{Round, Floor, Ceil, trunc} }

// RoundingOf returns how round, trunc, floor or ceil rounds an exact number, or false for any other function.
func RoundingOf(f *catalog.Function) (types.Rounding, bool) {
	switch f {
	case Round:
		return types.HalfAwayFromZero, true
	case Floor:
		return types.Floor, true
	case Ceil:
		return types.Ceiling, true
	}
	return types.TowardZero, f == trunc
}

func newWholeRounding(name string, mode types.Rounding) *catalog.Function {
	return planned(catalog.Function{
		Name: name, Resolve: resolveWhole, Cost: roundingCost, PreservesOrderOf: 1,
		Spell: func(c catalog.Call) types.Spellings {
			if c.Result.Kind == types.KindDecimal {
				return everywhere(call(name))
			}
			return spellings(call(name), call(name), typedCall(name))
		},
	}, rounding(mode, nil))
}

var resolveWhole = unary(types.Float64, func(arg types.Type) (catalog.Signature, bool) {
	switch arg.Kind {
	case types.KindDecimal:
		return returns(types.Decimal(int(arg.Precision-arg.Scale)+1, 0), arg), true
	case types.KindNumeric:
		return returns(arg, arg), true
	}
	return returns(types.Float64, types.Float64), arg.IsNumeric()
})

func resolveRound(args []types.Type) (catalog.Signature, bool) {
	switch {
	case len(args) != 2:
		return resolveWhole(args)
	case args[0].IsFloat():
		return takes(types.Float64, types.Float64, types.Int64)(args)
	case args[0].IsExact():
		return returns(types.Numeric, args[0].AsDecimal(), types.Int64), implicit(args[1], types.Int64)
	}
	return takes(types.Numeric, types.Numeric, types.Int64)(args)
}

// refinePlaces keeps a decimal one when it goes to a constant number of places.
func refinePlaces(c catalog.Call) (types.Type, error) {
	arg := c.Params[0]
	if len(c.Params) == 1 || arg.Kind != types.KindDecimal || c.Constants[1].IsNull() {
		return c.Result, nil
	}
	whole, scale := int(arg.Precision-arg.Scale)+1, max(clampPlaces(c.Constants[1].Int()), 0)
	if whole+scale > types.MaxPrecision && scale > int(arg.Scale) {
		return c.Result, nil
	}
	return types.Decimal(whole+scale, scale), nil
}

func clampPlaces(places int64) int {
	return int(max(-types.MaxNumericScale, min(places, types.MaxNumericScale)))
}

func rounding(mode types.Rounding, toPlaces func(float64, int) float64) planner {
	return func(c catalog.Call) (lift.Form, error) {
		switch {
		case c.Result.IsFloat() && len(c.Params) == 1:
			return lift.Loop1(func(out, a []float64) error {
				roundToWhole(out, a, mode)
				return nil
			}), nil
		case c.Result.IsFloat():
			return lift.Total2(func(x float64, places int64) float64 { return toPlaces(x, clampPlaces(places)) }), nil
		case len(c.Params) == 1:
			form := lift.Partial1(func(n types.Number) (types.Number, error) { return roundExact(n, 0, mode, c.Result) })
			return form.After(roundDigits(0, mode)), nil
		}
		form := lift.Partial2(func(n types.Number, places int64) (types.Number, error) {
			return roundExact(n, clampPlaces(places), mode, c.Result)
		})
		if places := c.Constants[1]; !places.IsNull() {
			form = form.After(roundDigits(clampPlaces(places.Int()), mode))
		}
		return form, nil
	}
}

func roundExact(n types.Number, places int, mode types.Rounding, result types.Type) (types.Number, error) {
	rounded, err := n.Round(places, mode)
	if err != nil || result == types.Numeric {
		return rounded, err
	}
	v, err := types.Cast(types.NewNumber(rounded), result)
	return v.Number(), err
}

// roundDigits rounds on words, whose bounds leave room for the zeros that a result gains.
func roundDigits(places int, mode types.Rounding) func(catalog.Call) catalog.Kernel {
	return func(c catalog.Call) catalog.Kernel {
		return onDigits(c, max(places, 0), func(out, digits []int64, scale int) bool {
			dropped, gained := max(scale-places, 0), max(-places, places-scale, 0)
			if dropped > types.WordDigits || gained > types.WordDigits || places > types.MaxPrecision {
				return false
			}
			unit, factor := types.Pow10(dropped).Int64(), types.Pow10(gained).Int64()
			room, fits := math.MaxInt64/factor, true
			for i, x := range digits[:len(out)] {
				x = types.RoundedQuotient(x, unit, mode)
				out[i], fits = x*factor, fits && x >= -room && x <= room
			}
			return fits
		})
	}
}

// roundToWhole has a loop for each mode, in which rounding is one instruction. Halves go to the even number.
func roundToWhole(out, a []float64, mode types.Rounding) {
	a = a[:len(out)]
	switch mode {
	case types.Floor:
		for i, x := range a {
			out[i] = math.Floor(x)
		}
	case types.Ceiling:
		for i, x := range a {
			out[i] = math.Ceil(x)
		}
	case types.TowardZero:
		for i, x := range a {
			out[i] = math.Trunc(x)
		}
	default:
		for i, x := range a {
			out[i] = math.RoundToEven(x)
		}
	}
}

func roundFloat(f float64, places int) float64 {
	unit := math.Pow10(max(places, -places))
	rounded := math.Round(f*unit) / unit
	if places < 0 {
		rounded = math.Round(f/unit) * min(unit, math.MaxFloat64)
	}
	if math.IsInf(rounded, 0) || math.IsNaN(rounded) {
		return f
	}
	return rounded
}

// truncateFloat cuts the digits that x prints with, so that 0.29 does not become 0.28.
func truncateFloat(x float64, places int) float64 {
	if places == 0 || math.IsInf(x, 0) || math.IsNaN(x) {
		return math.Trunc(x)
	}
	if places > 0 && places <= types.WordDigits {
		// The product and the printed digits are each within a rounding of the exact value, so they agree unless a whole number is that near.
		unit := math.Pow10(places)
		scaled := math.Abs(x) * unit
		cut, nearest := math.Floor(scaled), math.Round(scaled)
		if nearest/unit == math.Abs(x) {
			cut = nearest
		} else if math.Abs(scaled-nearest) <= scaled*0x1p-50 {
			cut = math.Inf(1)
		}
		if cut < 1e15 {
			return math.Copysign(cut/unit, x) + 0
		}
	}
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(math.Abs(x), 'f', -1, 64), ".")
	if places > 0 {
		whole += "." + fraction[:min(places, len(fraction))]
	} else {
		whole = "0" + whole[:max(0, len(whole)+places)] + "e" + strconv.Itoa(-places)
	}
	cut, _ := strconv.ParseFloat(whole, 64)
	if x < 0 && cut != 0 {
		return -cut
	}
	return cut
}

const placeUnit = "power(CAST(10 AS {type}), {i1})"

func spellRound(c catalog.Call) types.Spellings {
	const awayFromZero = "(sign({0}) * floor(abs({0}) * " + placeUnit + " + 0.5) / " + placeUnit + ")"
	switch {
	case c.Result.IsFloat() && len(c.Params) == 1:
		return spellings(call("round"), "round_even({0}, 0)", "rint({0})")
	case c.Result.IsFloat():
		return spellings(awayFromZero, call("round"), awayFromZero)
	case len(c.Params) == 2 && c.Constants[1].IsNull():
		return spellings(call("round"), "", "")
	}
	return everywhere(call("round"))
}

func spellTrunc(c catalog.Call) types.Spellings {
	const cut = "(trunc({0} * " + placeUnit + ") / " + placeUnit + ")"
	switch {
	case len(c.Params) == 1:
		return spellings(call("trunc"), call("trunc"), typed("CASE WHEN {0} < 0 THEN ceil({0}) ELSE floor({0}) END"))
	case c.Result.IsFloat():
		return spellings(cut, cut, "")
	case c.Constants[1].IsNull():
		return spellings(call("trunc"), "", "")
	}
	return spellings(call("trunc"), call("trunc"), "")
}
