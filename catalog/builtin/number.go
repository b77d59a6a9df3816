package builtin

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Negate is the unary minus of a number or an interval. It overflows as subtraction does.
var Negate = &catalog.Function{
	Name: "negate", Eval: negate, Kernel: signKernel(false), Cost: arithmeticCost, Spell: spelled("(- {0})", "(- {0})", "(- {0})"),
	Resolve: unary(types.Int32, func(arg types.Type) (catalog.Signature, bool) {
		if arg == types.Time {
			arg = types.Interval
		}
		return returns(arg, arg), arg.IsNumeric() || arg == types.Interval
	}),
}

// Abs is a number without its sign.
var Abs = &catalog.Function{
	Name: "abs", Eval: abs, Kernel: signKernel(true), Spell: standard("abs"),
	Resolve: unary(types.Float64, func(arg types.Type) (catalog.Signature, bool) { return returns(arg, arg), arg.IsNumeric() }),
}

// Random is uniform from 0 up to 1.
var Random = &catalog.Function{
	Name: "random", Resolve: takes(types.Float64), Volatile: true, Spell: standard("random"),
	Eval: total(func([]types.Value) types.Value { return types.NewFloat64(rand.Float64()) }),
}

func numberFunctions() []*catalog.Function {
	float, numeric, bigint := types.Float64, types.Numeric, types.Int64
	bucket := "width_bucket({0}, {1}, {2}, {i3})"
	return []*catalog.Function{
		Abs, Random,
		{Name: "sign", Resolve: resolveWhole, Eval: sign, Spell: spelled(call("sign"), typedCall("sign"), typedCall("sign"))},
		{
			Name: "mod", Resolve: takes(float, float, float), Eval: partial(floatRemainder), CanFail: true, SafeWith: nonZero(1),
			Spell: spelled("({0} - {1} * trunc({0} / {1}))", "({0} % {1})", "({0} % {1})"),
		},
		{Name: "div", Resolve: takes(numeric, numeric, numeric), Eval: partial(quotient), CanFail: true, SafeWith: nonZero(1), Spell: onlyPostgreSQL("div")},
		{
			Name: "width_bucket", Resolve: resolveBucket(returns(types.Int32, float, float, float, bigint), returns(types.Int32, numeric, numeric, numeric, bigint)),
			Eval: widthBucket, CanFail: true,
			Spell: func(c catalog.Call) types.Spellings {
				if c.Params[0] == numeric {
					return spellings(bucket, "", "")
				}
				return spellings(bucket, "", typed(bucket))
			},
		},
		newScale("scale", func(n types.Number) types.Number { return n }),
		newScale("min_scale", types.Number.Trim),
		{
			Name: "trim_scale", Resolve: takes(numeric, numeric), Spell: onlyPostgreSQL("trim_scale"),
			Eval: total(func(args []types.Value) types.Value { return types.NewNumber(args[0].Number().Trim()) }),
		},
	}
}

func newScale(name string, of func(types.Number) types.Number) *catalog.Function {
	return &catalog.Function{
		Name: name, Resolve: takes(types.Int32, types.Numeric), Spell: onlyPostgreSQL(name),
		Eval: total(func(args []types.Value) types.Value { return types.NewInt(int64(max(of(args[0].Number()).Scale, 0))) }),
	}
}

func negate(args []types.Value, result types.Type) (types.Value, error) {
	switch {
	case result.IsFloat():
		return result.FromFloat(-args[0].Float()), nil
	case result == types.Interval || result.IsInteger():
		return types.Arith(types.Subtract, result.Zero(), args[0], result)
	}
	return types.NewNumber(args[0].Number().Neg()), nil
}

func abs(args []types.Value, result types.Type) (types.Value, error) {
	if result.IsFloat() {
		return result.FromFloat(math.Abs(args[0].Float())), nil
	}
	if args[0].Number().Digits.Sign() < 0 {
		return negate(args, result)
	}
	return args[0], nil
}

// signKernel negates numbers, or with absolute set only those that are negative.
func signKernel(absolute bool) func(catalog.Call) catalog.Kernel {
	return func(c catalog.Call) catalog.Kernel {
		var out vector.Buffer
		switch {
		case c.Result.IsFloat():
			return func(args []*vector.Vector) *vector.Vector { return changeFloatSigns(&out, args[0], absolute) }
		case c.Result == types.Numeric:
			return func(args []*vector.Vector) *vector.Vector { return changeNumberSigns(&out, args[0], absolute) }
		case c.Result.IsExact():
			return func(args []*vector.Vector) *vector.Vector { return changeIntSigns(&out, args[0], absolute) }
		}
		return nil
	}
}

func changeFloatSigns(out *vector.Buffer, v *vector.Vector, absolute bool) *vector.Vector {
	results := vector.Reserve[float64](out, v.Type(), vector.Float64, v.Len())
	for i, x := range vector.Data[float64](v) {
		results[i] = -x
		if absolute {
			results[i] = math.Abs(x)
		}
	}
	return out.Finish(v.Nulls())
}

func changeNumberSigns(out *vector.Buffer, v *vector.Vector, absolute bool) *vector.Vector {
	results := vector.Reserve[types.Number](out, v.Type(), vector.Numbers, v.Len())
	for i := range results {
		results[i] = v.Number(i)
		if !absolute || results[i].Digits.Hi < 0 {
			results[i] = results[i].Neg()
		}
	}
	return out.FinishNumbers(v.Nulls())
}

func changeIntSigns(out *vector.Buffer, v *vector.Vector, absolute bool) *vector.Vector {
	lo, hi := v.Bounds()
	if least, _ := v.Type().IntRange(); !v.Encoding().IsInt() || lo == least {
		return nil
	}
	results := vector.Reserve[int64](out, v.Type(), vector.Int64, v.Len())
	v.CopyInts(results)
	if absolute {
		for i, x := range results {
			results[i] = max(x, -x)
		}
		return out.FinishInts(max(lo, -hi, 0), max(hi, -lo), v.Nulls())
	}
	for i, x := range results {
		results[i] = -x
	}
	return out.FinishInts(-hi, -lo, v.Nulls())
}

func sign(args []types.Value, result types.Type) (types.Value, error) {
	if !result.IsFloat() {
		return types.Cast(types.NewInt(int64(args[0].Number().Digits.Sign())), result)
	}
	x := args[0].Float()
	return types.NewFloat64(float64(vector.Count(x > 0) - vector.Count(x < 0))), nil
}

func floatRemainder(args []types.Value) (types.Value, error) {
	if args[1].Float() == 0 {
		return types.Null, types.DivisionError()
	}
	return types.NewFloat64(math.Mod(args[0].Float(), args[1].Float())), nil
}

// quotient divides, rounding towards zero.
func quotient(args []types.Value) (types.Value, error) {
	if args[1].Number().Digits.Sign() == 0 {
		return types.Null, types.DivisionError()
	}
	whole, _, err := args[0].Number().QuoRem(args[1].Number())
	return types.NewNumber(whole), err
}

// resolveBucket takes the exact signature when there is a decimal and no float, as PostgreSQL does.
func resolveBucket(float, exact catalog.Signature) catalog.Resolver {
	return func(args []types.Type) (catalog.Signature, bool) {
		if slices.ContainsFunc(args, func(t types.Type) bool { return t.IsExact() && !t.IsInteger() }) {
			return Overloads(exact, float)(args)
		}
		return Overloads(float)(args)
	}
}

func widthBucket(args []types.Value, result types.Type) (types.Value, error) {
	x, low, high, count := args[0], args[1], args[2], args[3].Int()
	direction := types.Compare(high, low)
	isFloat := x.Kind() == types.KindFloat64
	if width := high.Float() - low.Float(); count < 1 || count > math.MaxInt32 || direction == 0 ||
		isFloat && (math.IsInf(width, 0) || math.IsNaN(width) || math.IsNaN(x.Float())) {
		return invalid("width_bucket needs a number, two different finite bounds and a positive count")
	}
	switch {
	case types.Compare(x, low)*direction < 0:
		return types.NewInt(0), nil
	case types.Compare(x, high)*direction >= 0:
		return types.Cast(types.NewInt(count+1), result)
	case isFloat:
		return types.NewInt(min(int64(float64(count)*((x.Float()-low.Float())/(high.Float()-low.Float())))+1, count)), nil
	}
	start := low.Number().Rat()
	share, width := x.Number().Rat(), high.Number().Rat()
	share.Quo(share.Sub(share, start), width.Sub(width, start))
	share.Mul(share, big.NewRat(count, 1))
	return types.NewInt(new(big.Int).Quo(share.Num(), share.Denom()).Int64() + 1), nil
}
