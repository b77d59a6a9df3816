package builtin

import (
	"slices"
	"strconv"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

func integerFunctions() []*catalog.Function {
	return []*catalog.Function{
		newBitwise("bitand", func(a, b int64) int64 { return a & b }),
		newBitwise("bitor", func(a, b int64) int64 { return a | b }),
		newBitwise("bitxor", func(a, b int64) int64 { return a ^ b }),
		newShift("shift_left", func(a, n int64) int64 { return a << n }),
		newShift("shift_right", func(a, n int64) int64 { return a >> n }),
		total("bitnot", func(args []types.Value) types.Value { return types.NewInt(^args[0].Int()) }, eachInteger(1)...),
		{Name: "gcd", Resolve: overloads(eachInteger(2)...), CanFail: true, Eval: gcd},
		{Name: "lcm", Resolve: overloads(eachInteger(2)...), CanFail: true, Eval: lcm},
		{Name: "div", Resolve: resolveQuotient, CanFail: true, Eval: quotient},
		partial("factorial", factorial, returns(types.Decimal(types.MaxPrecision, 0), types.Int64)),
		total("to_hex", toHex, returns(types.Text, types.Int64)),
	}
}

// eachInteger returns the signatures from that many integers of one type to that type.
func eachInteger(count int) []catalog.Signature {
	var signatures []catalog.Signature
	for _, t := range []types.Type{types.Int32, types.Int64} {
		signatures = append(signatures, returns(t, slices.Repeat([]types.Type{t}, count)...))
	}
	return signatures
}

func newBitwise(name string, op func(a, b int64) int64) *catalog.Function {
	return total(name, func(args []types.Value) types.Value { return types.NewInt(op(args[0].Int(), args[1].Int())) }, eachInteger(2)...)
}

// newShift defines a shift that wraps around, and takes its count modulo the type's width.
func newShift(name string, shift func(a, n int64) int64) *catalog.Function {
	return &catalog.Function{
		Name:    name,
		Resolve: overloads(returns(types.Int32, types.Int32, types.Int64), returns(types.Int64, types.Int64, types.Int64)),
		Eval: func(args []types.Value, result types.Type) (types.Value, error) {
			if result == types.Int32 {
				return types.NewInt(int64(int32(shift(args[0].Int(), args[1].Int()&31)))), nil
			}
			return types.NewInt(shift(args[0].Int(), args[1].Int()&63)), nil
		},
	}
}

func commonDivisor(a, b int64) types.Int128 {
	for b != 0 {
		a, b = b, a%b
	}
	return types.Int128From(a).Abs()
}

func gcd(args []types.Value, result types.Type) (types.Value, error) {
	return types.Cast(types.NewDecimal(commonDivisor(args[0].Int(), args[1].Int()), 0), result)
}

func lcm(args []types.Value, result types.Type) (types.Value, error) {
	multiple := types.Mul64(args[0].Int(), args[1].Int()).Abs()
	if multiple.Sign() != 0 {
		multiple, _ = multiple.QuoRem(commonDivisor(args[0].Int(), args[1].Int()))
	}
	return types.Cast(types.NewDecimal(multiple, 0), result)
}

func resolveQuotient(args []types.Type) (catalog.Signature, bool) {
	signature, ok := resolveCommon(args)
	common := signature.Result.AsDecimal()
	return returns(types.Decimal(int(common.Precision), 0), common, common), ok && len(args) == 2 && common.Kind == types.KindDecimal
}

// quotient divides two decimals of one scale, rounding towards zero.
func quotient(args []types.Value, _ types.Type) (types.Value, error) {
	dividend, _ := args[0].Decimal()
	divisor, _ := args[1].Decimal()
	if divisor.Sign() == 0 {
		return types.Null, types.DivisionError()
	}
	whole, _ := dividend.QuoRem(divisor)
	return types.NewDecimal(whole, 0), nil
}

func factorial(args []types.Value) (types.Value, error) {
	// 34! has 39 digits.
	const largest = 33
	if n := args[0].Int(); n < 0 || n > largest {
		return types.Null, types.Errorf(types.NumericOutOfRange, "factorial(%d) is undefined or out of range", n)
	}
	product := types.Int128From(1)
	for n := range args[0].Int() {
		product, _ = product.Mul(types.Int128From(n + 1))
	}
	return types.NewDecimal(product, 0), nil
}

// toHex writes a negative number in the two's complement of a bigint.
func toHex(args []types.Value) types.Value {
	return types.NewText(strconv.FormatUint(uint64(args[0].Int()), 16))
}
