package builtin

import (
	"math"
	"math/rand/v2"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// Negate is the unary minus of a number or an interval. It overflows as subtraction does.
var Negate = &catalog.Function{
	Name: "negate",
	Resolve: unary(types.Int32, func(arg types.Type) (catalog.Signature, bool) {
		return returns(arg, arg), arg.IsNumeric() || arg == types.Interval
	}),
	Eval: negate,
}

// Abs is a number without its sign.
var Abs = &catalog.Function{
	Name: "abs",
	Resolve: unary(types.Float64, func(arg types.Type) (catalog.Signature, bool) {
		return returns(arg, arg), arg.IsNumeric()
	}),
	Eval: func(args []types.Value, result types.Type) (types.Value, error) {
		if f, _ := args[0].AsFloat(); math.Signbit(f) {
			return negate(args, result)
		}
		return args[0], nil
	},
}

// Round rounds to a whole number, or to as many places as its second argument says. A type cannot
// depend on a value, so round(decimal, n) keeps its argument's scale; a caller that knows n may cast.
var Round = &catalog.Function{Name: "round", Resolve: resolveRound, Eval: round}

// Floor and Ceil round down and up to a whole number.
var (
	Floor = newRounding("floor", math.Floor, -1)
	Ceil  = newRounding("ceil", math.Ceil, 1)
)

// Random is uniform from 0 up to 1.
var Random = &catalog.Function{
	Name:     "random",
	Resolve:  overloads(returns(types.Float64)),
	Volatile: true,
	Eval:     func([]types.Value, types.Type) (types.Value, error) { return types.NewFloat64(rand.Float64()), nil },
}

func negate(args []types.Value, result types.Type) (types.Value, error) {
	switch {
	case result.IsFloat():
		return types.Arith(types.Multiply, args[0], types.NewFloat64(-1), result)
	case result == types.Interval:
		return types.Arith(types.Subtract, types.NewInterval(types.Span{}), args[0], result)
	}
	return types.Arith(types.Subtract, types.NewInt(0), args[0], result)
}

var resolveWhole = unary(types.Float64, func(arg types.Type) (catalog.Signature, bool) {
	if arg.Kind == types.KindDecimal {
		return returns(types.Decimal(int(arg.Precision-arg.Scale)+1, 0), arg), true
	}
	return returns(types.Float64, types.Float64), arg.IsNumeric()
})

func resolveRound(args []types.Type) (catalog.Signature, bool) {
	if len(args) != 2 {
		return resolveWhole(args)
	}
	if arg := args[0].AsDecimal(); arg.Kind == types.KindDecimal {
		return returns(types.Decimal(int(arg.Precision)+1, int(arg.Scale)), arg, types.Int64), implicit(args[1], types.Int64)
	}
	return overloads(returns(types.Float64, types.Float64, types.Int64))(args)
}

func round(args []types.Value, result types.Type) (types.Value, error) {
	switch {
	case len(args) == 1 && result.IsFloat():
		return types.NewFloat64(math.RoundToEven(args[0].Float())), nil
	case len(args) == 1:
		return types.Cast(args[0], result)
	}
	const beyondAnyPlace = 1000
	places := int(max(-beyondAnyPlace, min(args[1].Int(), beyondAnyPlace)))
	if result.IsFloat() {
		return types.NewFloat64(roundFloat(args[0].Float(), places)), nil
	}
	digits, scale := args[0].Decimal()
	places = min(places, scale)
	digits, _ = types.Rescale(digits, scale, places)
	digits, ok := types.Rescale(digits, places, int(result.Scale))
	if !ok {
		return types.Null, types.OutOfRange(result)
	}
	return types.NewDecimal(digits, int(result.Scale)), nil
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

func newRounding(name string, ofFloat func(float64) float64, direction int) *catalog.Function {
	eval := func(args []types.Value, result types.Type) (types.Value, error) {
		if result.IsFloat() {
			return types.NewFloat64(ofFloat(args[0].Float())), nil
		}
		digits, scale := args[0].Decimal()
		whole, rest := digits.QuoRem(types.Pow10(scale))
		if rest.Sign() == direction {
			whole = whole.Add(types.Int128From(int64(direction)))
		}
		return types.NewDecimal(whole, 0), nil
	}
	return &catalog.Function{Name: name, Resolve: resolveWhole, Eval: eval, PreservesOrderOf: 1}
}
