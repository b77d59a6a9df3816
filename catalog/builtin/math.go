package builtin

import (
	"math"
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin/internal/precise"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func mathFunctions() []*catalog.Function {
	float := types.Float64
	sqrt := newChecked("sqrt", math.Sqrt)
	sqrt.Kernel = squareRoots
	log2 := newChecked("log2", func(x float64) float64 { return precise.Log(2, x) })
	log2.Spell = spelled("(ln({0}) / ln(CAST(2 AS {type})))", call("log2"), call("log2"))
	return []*catalog.Function{
		sqrt, log2, newUnchecked("cbrt", math.Cbrt),
		newChecked("ln", precise.Ln), newChecked("log10", func(x float64) float64 { return precise.Log(10, x) }),
		{Name: "exp", Resolve: takes(float, float), Eval: partial(exp), CanFail: true, Spell: standard("exp")},
		{
			Name: "log", Resolve: Overloads(optional(float, 1, float, float)...), Eval: partial(logarithm), CanFail: true,
			Spell: func(c catalog.Call) types.Spellings {
				if len(c.Params) == 1 {
					return everywhere("log10({0})")
				}
				return everywhere("(ln({1}) / ln({0}))")
			},
		},
		{Name: "power", Resolve: takes(float, float, float), Eval: partial(power), CanFail: true, Spell: standard("power")},
	}
}

// newUnchecked defines a function of one double that every system has.
func newUnchecked(name string, f func(float64) float64) *catalog.Function {
	return &catalog.Function{
		Name: name, Resolve: takes(types.Float64, types.Float64), Spell: standard(name),
		Eval: total(func(args []types.Value) types.Value { return types.NewFloat64(f(args[0].Float())) }),
	}
}

// newChecked is newUnchecked for a function that some doubles are outside the domain of.
func newChecked(name string, f func(float64) float64) *catalog.Function {
	checked := newUnchecked(name, f)
	checked.CanFail = true
	checked.Eval = partial(func(args []types.Value) (types.Value, error) { return checkedFloat(name, f(args[0].Float()), args) })
	return checked
}

// checkedFloat makes an error of a NaN that no argument was, and of an infinity from finite arguments.
func checkedFloat(name string, result float64, args []types.Value) (types.Value, error) {
	anyNaN := slices.ContainsFunc(args, func(v types.Value) bool { return math.IsNaN(v.Float()) })
	if math.IsNaN(result) && !anyNaN || math.IsInf(result, 0) && allFinite(args) {
		return undefined(name, args)
	}
	return types.NewFloat64(result), nil
}

func allFinite(args []types.Value) bool {
	return !slices.ContainsFunc(args, func(v types.Value) bool { return math.IsInf(v.Float(), 0) })
}

func undefined(name string, args []types.Value) (types.Value, error) {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = arg.String()
	}
	return types.Null, types.Errorf(types.NumericOutOfRange, "%s(%s) is undefined or out of range", name, strings.Join(texts, ", "))
}

func squareRoots(catalog.Call) catalog.Kernel {
	var out vector.Buffer
	return func(args []*vector.Vector) *vector.Vector {
		roots := vector.Reserve[float64](&out, types.Float64, vector.Float64, args[0].Len())
		for i, x := range vector.Data[float64](args[0]) {
			roots[i] = math.Sqrt(x)
			if x < 0 && !args[0].IsNull(i) {
				return nil
			}
		}
		return out.Finish(args[0].Nulls())
	}
}

func exp(args []types.Value) (types.Value, error) {
	result := precise.Exp(args[0].Float())
	if result == 0 && allFinite(args) {
		return undefined("exp", args)
	}
	return checkedFloat("exp", result, args)
}

func logarithm(args []types.Value) (types.Value, error) {
	if len(args) == 1 {
		return checkedFloat("log", precise.Log(10, args[0].Float()), args)
	}
	return checkedFloat("log", precise.Log(args[0].Float(), args[1].Float()), args)
}

func power(args []types.Value) (types.Value, error) {
	x, y := args[0].Float(), args[1].Float()
	result := precise.Pow(x, y)
	if x == 0 && y < 0 || x < 0 && y != math.Floor(y) && !math.IsNaN(y) || result == 0 && x != 0 && allFinite(args) {
		return undefined("power", args)
	}
	return checkedFloat("power", result, args)
}
