package builtin

import (
	"math"
	"strconv"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// Round rounds to a whole number, or to as many places as its second argument says.
var Round = &catalog.Function{
	Name: "round", Resolve: resolveRound, Refine: refinePlaces, Spell: spellRound,
	Eval: rounding(types.HalfAwayFromZero, math.RoundToEven, roundFloat),
}

// Floor and Ceil round down and up to a whole number.
var (
	Floor = newWholeRounding("floor", types.Floor, math.Floor)
	Ceil  = newWholeRounding("ceil", types.Ceiling, math.Ceil)
)

var trunc = &catalog.Function{
	Name: "trunc", Resolve: resolveRound, Refine: refinePlaces, Spell: spellTrunc,
	Eval: rounding(types.TowardZero, math.Trunc, truncateFloat),
}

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

func newWholeRounding(name string, mode types.Rounding, ofFloat func(float64) float64) *catalog.Function {
	return &catalog.Function{
		Name: name, Resolve: resolveWhole, Eval: rounding(mode, ofFloat, nil), PreservesOrderOf: 1,
		Spell: func(c catalog.Call) types.Spellings {
			if c.Result.Kind == types.KindDecimal {
				return everywhere(call(name))
			}
			return spellings(call(name), call(name), typedCall(name))
		},
	}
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
	whole, scale := int(arg.Precision-arg.Scale)+1, max(placesIn(c.Constants), 0)
	if whole+scale > types.MaxPrecision && scale > int(arg.Scale) {
		return c.Result, nil
	}
	return types.Decimal(whole+scale, scale), nil
}

func placesIn(args []types.Value) int {
	const mostPlaces = types.MaxNumericScale
	if len(args) == 1 {
		return 0
	}
	return int(max(-mostPlaces, min(args[1].Int(), mostPlaces)))
}

func rounding(mode types.Rounding, toWhole func(float64) float64, toPlaces func(float64, int) float64) evaluator {
	return func(args []types.Value, result types.Type) (types.Value, error) {
		switch {
		case result.IsFloat() && len(args) == 1:
			return types.NewFloat64(toWhole(args[0].Float())), nil
		case result.IsFloat():
			return types.NewFloat64(toPlaces(args[0].Float(), placesIn(args))), nil
		}
		rounded, err := args[0].Number().Round(placesIn(args), mode)
		if err != nil {
			return types.Null, err
		}
		return types.Cast(types.NewNumber(rounded), result)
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
