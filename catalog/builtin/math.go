package builtin

import (
	"math"
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin/internal/precise"
	"github.com/riffle/riffle/catalog/lift"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func mathFunctions() []*catalog.Function {
	float := types.Float64
	sqrt := lifted(*newChecked("sqrt", math.Sqrt), checkedForm("sqrt", math.Sqrt).After(squareRoots))
	sqrt.Cost = arithmeticCost
	log2 := newChecked("log2", precise.Log2)
	log2.Spell = spelled("(ln({0}) / ln(CAST(2 AS {type})))", call("log2"), call("log2"))
	return []*catalog.Function{
		sqrt, log2, newUnchecked("cbrt", math.Cbrt), newChecked("ln", precise.Ln), newChecked("log10", precise.Log10),
		lifted(catalog.Function{Name: "exp", Resolve: takes(float, float), CanFail: true, Spell: standard("exp")}, lift.Partial1(exp)),
		planned(catalog.Function{
			Name: "log", Resolve: Overloads(optional(float, 1, float, float)...), CanFail: true, Cost: seriesCost,
			Spell: func(c catalog.Call) types.Spellings {
				if len(c.Params) == 1 {
					return everywhere("log10({0})")
				}
				return everywhere("(ln({1}) / ln({0}))")
			},
		}, byArity(1, checkedForm("log", precise.Log10), lift.Partial2(logarithm))),
		lifted(catalog.Function{Name: "power", Resolve: takes(float, float, float), CanFail: true, Cost: 2 * seriesCost, Spell: standard("power")}, lift.Partial2(power)),
	}
}

// newUnchecked defines a function of one double that every system has.
func newUnchecked(name string, f func(float64) float64) *catalog.Function {
	return lifted(catalog.Function{Name: name, Resolve: takes(types.Float64, types.Float64), Cost: seriesCost, Spell: standard(name)}, lift.Total1(f))
}

// newChecked is newUnchecked for a function that some doubles are outside the domain of.
func newChecked(name string, f func(float64) float64) *catalog.Function {
	return lifted(catalog.Function{Name: name, Resolve: takes(types.Float64, types.Float64), Cost: seriesCost, CanFail: true, Spell: standard(name)}, checkedForm(name, f))
}

func checkedForm(name string, f func(float64) float64) lift.Form {
	return lift.Partial1(func(x float64) (float64, error) {
		result := f(x)
		if isFinite(result) {
			return result, nil
		}
		return checkedFloat(name, result, x)
	})
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// checkedFloat makes an error of a NaN that no argument was, and of an infinity from finite arguments.
func checkedFloat(name string, result float64, args ...float64) (float64, error) {
	isInfinite := func(x float64) bool { return math.IsInf(x, 0) }
	if math.IsNaN(result) && !slices.ContainsFunc(args, math.IsNaN) || isInfinite(result) && !slices.ContainsFunc(args, isInfinite) {
		return 0, undefined(name, args...)
	}
	return result, nil
}

func undefined(name string, args ...float64) error {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = types.NewFloat64(arg).String()
	}
	return types.Errorf(types.NumericOutOfRange, "%s(%s) is undefined or out of range", name, strings.Join(texts, ", "))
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

func exp(x float64) (float64, error) {
	result := precise.Exp(x)
	if (result == 0 || result > math.MaxFloat64) && isFinite(x) {
		return 0, undefined("exp", x)
	}
	return result, nil
}

func logarithm(base, x float64) (float64, error) {
	return checkedFloat("log", precise.Log(base, x), base, x)
}

func power(x, y float64) (float64, error) {
	result := precise.Pow(x, y)
	switch {
	case x == 0 && y < 0, x < 0 && y != math.Floor(y) && !math.IsNaN(y), result == 0 && x != 0 && isFinite(x) && isFinite(y):
		return 0, undefined("power", x, y)
	case isFinite(result):
		return result, nil
	}
	return checkedFloat("power", result, x, y)
}
