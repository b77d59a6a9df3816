package builtin

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// Sqrt is the square root, in double precision.
var Sqrt = newChecked("sqrt", math.Sqrt)

func mathFunctions() []*catalog.Function {
	float := types.Float64
	return []*catalog.Function{
		Sqrt,
		newChecked("exp", math.Exp), newChecked("ln", math.Log), newChecked("log10", log10), newChecked("log2", math.Log2),
		newChecked("sin", math.Sin), newChecked("cos", math.Cos), newChecked("tan", math.Tan),
		newChecked("asin", math.Asin), newChecked("acos", math.Acos), newChecked("acosh", math.Acosh),
		newUnchecked("cbrt", math.Cbrt), newUnchecked("atan", math.Atan), newChecked("atanh", math.Atanh),
		newUnchecked("sinh", math.Sinh), newUnchecked("cosh", math.Cosh), newUnchecked("tanh", math.Tanh), newUnchecked("asinh", math.Asinh),
		newUnchecked("cot", func(x float64) float64 { return 1 / math.Tan(x) }),
		newUnchecked("degrees", func(x float64) float64 { return x / (math.Pi / 180) }),
		newUnchecked("radians", func(x float64) float64 { return x * (math.Pi / 180) }),
		total("pi", func([]types.Value) types.Value { return types.NewFloat64(math.Pi) }, returns(float)),
		total("atan2", func(args []types.Value) types.Value {
			return types.NewFloat64(math.Atan2(args[0].Float(), args[1].Float()))
		}, returns(float, float, float)),
		partial("log", logarithm, returns(float, float), returns(float, float, float)),
		partial("power", func(args []types.Value) (types.Value, error) {
			return checkedFloat("power", math.Pow(args[0].Float(), args[1].Float()), args)
		}, returns(float, float, float)),
		safeWhenNonZero(1, partial("mod", floatRemainder, returns(float, float, float))),
		partial("width_bucket", widthBucket, returns(types.Int64, float, float, float, types.Int64)),
		{Name: "sign", Resolve: resolveWhole, Eval: sign},
		{Name: "trunc", Resolve: resolveRound, Eval: truncate},
	}
}

func newUnchecked(name string, f func(float64) float64) *catalog.Function {
	return total(name, func(args []types.Value) types.Value { return types.NewFloat64(f(args[0].Float())) }, returns(types.Float64, types.Float64))
}

func newChecked(name string, f func(float64) float64) *catalog.Function {
	return partial(name, func(args []types.Value) (types.Value, error) {
		return checkedFloat(name, f(args[0].Float()), args)
	}, returns(types.Float64, types.Float64))
}

// checkedFloat makes an error of a NaN that no argument was, and of an infinity from finite arguments.
func checkedFloat(name string, result float64, args []types.Value) (types.Value, error) {
	anyNaN := slices.ContainsFunc(args, func(v types.Value) bool { return math.IsNaN(v.Float()) })
	anyInfinite := slices.ContainsFunc(args, func(v types.Value) bool { return math.IsInf(v.Float(), 0) })
	if math.IsNaN(result) && !anyNaN || math.IsInf(result, 0) && !anyInfinite {
		texts := make([]string, len(args))
		for i, arg := range args {
			texts[i] = arg.String()
		}
		return types.Null, types.Errorf(types.NumericOutOfRange, "%s(%s) is undefined or out of range", name, strings.Join(texts, ", "))
	}
	return types.NewFloat64(result), nil
}

// log10 is exact for powers of ten, which math.Log10 is not.
func log10(x float64) float64 { return logBase(10, x) }

func logBase(base, x float64) float64 {
	if base <= 0 {
		return math.NaN()
	}
	result := math.Log2(x) / math.Log2(base)
	if whole := math.Round(result); math.Pow(base, whole) == x && base != 1 {
		return whole
	}
	return result
}

func logarithm(args []types.Value) (types.Value, error) {
	if len(args) == 1 {
		return checkedFloat("log", log10(args[0].Float()), args)
	}
	return checkedFloat("log", logBase(args[0].Float(), args[1].Float()), args)
}

func floatRemainder(args []types.Value) (types.Value, error) {
	if args[1].Float() == 0 {
		return types.Null, types.DivisionError()
	}
	return types.NewFloat64(math.Mod(args[0].Float(), args[1].Float())), nil
}

func widthBucket(args []types.Value) (types.Value, error) {
	x, low, high, count := args[0].Float(), args[1].Float(), args[2].Float(), args[3].Int()
	if width := high - low; count < 1 || count > math.MaxInt32 || width == 0 || math.IsInf(width, 0) || math.IsNaN(width) || math.IsNaN(x) {
		return invalid("width_bucket needs a number, two different finite bounds and a positive count")
	}
	if low > high {
		x, low, high = -x, -low, -high
	}
	switch {
	case x < low:
		return types.NewInt(0), nil
	case x >= high:
		return types.NewInt(count + 1), nil
	}
	return types.NewInt(min(int64(float64(count)*(x-low)/(high-low))+1, count)), nil
}

func sign(args []types.Value, result types.Type) (types.Value, error) {
	x, _ := args[0].AsFloat()
	if math.IsNaN(x) {
		x = 0
	}
	return types.Cast(types.NewInt(int64(cmp.Compare(x, 0))), result)
}

// truncate rounds towards zero, to a whole number or to as many places as its second argument says.
func truncate(args []types.Value, result types.Type) (types.Value, error) {
	places := 0
	if len(args) == 2 {
		const beyondAnyPlace = 1000
		places = int(max(-beyondAnyPlace, min(args[1].Int(), beyondAnyPlace)))
	}
	if result.IsFloat() {
		return types.NewFloat64(truncateFloat(args[0].Float(), places)), nil
	}
	digits, scale := args[0].Decimal()
	if dropped := scale - places; dropped > 0 {
		_, rest := digits.QuoRem(types.Pow10(min(dropped, types.MaxPrecision)))
		digits = digits.Sub(rest)
	}
	return types.Cast(types.NewDecimal(digits, scale), result)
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
