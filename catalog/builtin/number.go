package builtin

import (
	"cmp"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/lift"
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
	Name: "abs", Eval: abs, Kernel: signKernel(true), Cost: arithmeticCost, Spell: standard("abs"),
	Resolve: unary(types.Float64, func(arg types.Type) (catalog.Signature, bool) { return returns(arg, arg), arg.IsNumeric() }),
}

// Random is uniform from 0 up to 1.
var Random = &catalog.Function{
	Name: "random", Resolve: takes(types.Float64), Volatile: true, Spell: standard("random"),
	Eval: total(func([]types.Value) types.Value { return types.NewFloat64(rand.Float64()) }),
	Kernel: func(c catalog.Call) catalog.Kernel {
		if c.Rows == nil {
			return nil
		}
		var out vector.Buffer
		source := rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))
		return func([]*vector.Vector) *vector.Vector {
			numbers := vector.Reserve[float64](&out, types.Float64, vector.Float64, c.Rows())
			for i := range numbers {
				numbers[i] = source.Float64()
			}
			return out.Finish(nil)
		}
	},
}

func numberFunctions() []*catalog.Function {
	float, numeric, bigint := types.Float64, types.Numeric, types.Int64
	bucket := "width_bucket({0}, {1}, {2}, {i3})"
	return []*catalog.Function{
		Abs, Random,
		planned(catalog.Function{
			Name: "sign", Resolve: resolveWhole, Cost: arithmeticCost, Spell: spelled(call("sign"), typedCall("sign"), typedCall("sign")),
		}, planSign),
		lifted(catalog.Function{
			Name: "mod", Resolve: takes(float, float, float), CanFail: true, SafeWith: nonZero(1),
			Spell: spelled("({0} - {1} * trunc({0} / {1}))", "({0} % {1})", "({0} % {1})"),
		}, lift.Partial2(floatRemainder)),
		lifted(catalog.Function{
			Name: "div", Resolve: takes(numeric, numeric, numeric), CanFail: true, SafeWith: nonZero(1), Spell: onlyPostgreSQL("div"),
		}, lift.Partial2(quotient)),
		planned(catalog.Function{
			Name: "width_bucket", CanFail: true,
			Resolve: resolveBucket(returns(types.Int32, float, float, float, bigint), returns(types.Int32, numeric, numeric, numeric, bigint)),
			Spell: func(c catalog.Call) types.Spellings {
				if c.Params[0] == numeric {
					return spellings(bucket, "", "")
				}
				return spellings(bucket, "", typed(bucket))
			},
		}, planBucket),
		newScale("scale", func(n types.Number) types.Number { return n }),
		newScale("min_scale", types.Number.Trim),
		lifted(catalog.Function{Name: "trim_scale", Resolve: takes(numeric, numeric), Spell: onlyPostgreSQL("trim_scale")}, lift.Total1(types.Number.Trim)),
	}
}

func newScale(name string, of func(types.Number) types.Number) *catalog.Function {
	return lifted(catalog.Function{Name: name, Resolve: takes(types.Int32, types.Numeric), Spell: onlyPostgreSQL(name)},
		lift.Total1(func(n types.Number) int64 { return int64(max(of(n).Scale, 0)) }))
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
			var view, numeric vector.Buffer
			return func(args []*vector.Vector) *vector.Vector {
				if args[0].Encoding() == vector.Scaled {
					if v := changeIntSigns(&out, view.AsDecimal(args[0]), absolute); v != nil {
						return numeric.AsNumeric(v)
					}
				}
				return changeNumberSigns(&out, args[0], absolute)
			}
		case c.Result.IsExact():
			return func(args []*vector.Vector) *vector.Vector { return changeIntSigns(&out, args[0], absolute) }
		}
		return lift.Partial1(func(span types.Span) (types.Span, error) {
			negated, ok := types.Span{}.Minus(span)
			return negated, unless(ok, types.Interval)
		}).Kernel(c)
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
	if v.Encoding() == vector.Int128 {
		results := vector.Reserve[types.Int128](out, v.Type(), vector.Int128, v.Len())
		for i, x := range vector.Data[types.Int128](v) {
			results[i] = x.Neg()
			if absolute {
				results[i] = x.Abs()
			}
		}
		return out.Finish(v.Nulls())
	}
	lo, hi := v.Bounds()
	if least, _ := v.Type().IntRange(); lo == least {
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

func planSign(c catalog.Call) (lift.Form, error) {
	if !c.Result.IsFloat() {
		return lift.Total1(func(n types.Number) types.Number { return whole(n.Digits.Sign()) }).After(signsOfDigits), nil
	}
	return lift.Loop1(func(out, a []float64) error {
		for i, x := range a[:len(out)] {
			out[i] = float64(vector.Count(x > 0) - vector.Count(x < 0))
		}
		return nil
	}), nil
}

func signsOfDigits(c catalog.Call) catalog.Kernel {
	return onDigits(c, 0, func(out, digits []int64, _ int) bool {
		for i, x := range digits[:len(out)] {
			out[i] = x>>63 | int64(uint64(-x)>>63)
		}
		return true
	})
}

// onDigits is a kernel for a decimal or a numeric whose rows have one scale and digits that fit a word. The loop
// gets that scale, and gives digits of the result's, or reports false.
func onDigits(c catalog.Call, resultScale int, loop func(out, digits []int64, scale int) bool) catalog.Kernel {
	var view, wide, out, numeric vector.Buffer
	of := c.Result
	if of == types.Numeric {
		of = types.Decimal(types.MaxPrecision, resultScale)
	}
	return func(args []*vector.Vector) *vector.Vector {
		v := view.AsDecimal(args[0])
		if !v.Encoding().IsInt() || !loop(vector.Reserve[int64](&out, of, vector.Int64, v.Len()), wide.Ints(v), int(v.Type().Scale)) {
			return nil
		} else if c.Result == types.Numeric {
			return numeric.AsNumeric(out.Finish(v.Nulls()))
		}
		return out.Finish(v.Nulls())
	}
}

func floatRemainder(x, y float64) (float64, error) {
	if y == 0 {
		return 0, types.DivisionError()
	}
	// A fused step leaves the exact remainder, unless the quotient was rounded up to a whole number or is too great.
	quotient := math.Trunc(x / y)
	if rest := math.FMA(-quotient, y, x); math.Abs(quotient) < 1<<52 && math.Abs(rest) < math.Abs(y) && (rest == 0 || rest < 0 == (x < 0)) {
		return math.Copysign(rest, x), nil
	}
	return math.Mod(x, y), nil
}

// quotient divides, rounding towards zero.
func quotient(dividend, divisor types.Number) (types.Number, error) {
	if divisor.Digits.Sign() == 0 {
		return divisor, types.DivisionError()
	}
	n, _, err := dividend.QuoRem(divisor)
	return n, err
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

func planBucket(c catalog.Call) (lift.Form, error) {
	if c.Params[0].IsFloat() {
		return lift.PartialN(4, floatBucket), nil
	}
	return lift.PartialN(4, exactBucket), nil
}

func floatBucket(args []float64) (int64, error) {
	x, low, high, count := args[0], args[1], args[2], args[3]
	if math.IsNaN(x) || !isFinite(high-low) {
		count = 0
	}
	bucket, err := outerBucket(cmp.Compare(high, low), cmp.Compare(x, low), cmp.Compare(x, high), int64(min(count, math.MaxUint32)))
	if bucket >= 0 {
		return bucket, err
	}
	return min(int64(count*((x-low)/(high-low)))+1, int64(count)), nil
}

func exactBucket(args []types.Number) (int64, error) {
	x, low, high, count := args[0], args[1], args[2], args[3].Digits.Int64()
	bucket, err := outerBucket(high.Cmp(low), x.Cmp(low), x.Cmp(high), count)
	if bucket >= 0 {
		return bucket, err
	}
	start := low.Rat()
	share, width := x.Rat(), high.Rat()
	share.Quo(share.Sub(share, start), width.Sub(width, start))
	share.Mul(share, big.NewRat(count, 1))
	return new(big.Int).Quo(share.Num(), share.Denom()).Int64() + 1, nil
}

// outerBucket takes the order of the bounds, and of a number against each. It gives -1 for one between them.
func outerBucket(direction, toLow, toHigh int, count int64) (int64, error) {
	switch {
	case count < 1 || count > math.MaxInt32 || direction == 0:
		return 0, invalid("width_bucket needs a number, two different finite bounds and a positive count")
	case toLow*direction < 0:
		return 0, nil
	case toHigh*direction >= 0:
		return count + 1, unless(count < math.MaxInt32, types.Int32)
	}
	return -1, nil
}
