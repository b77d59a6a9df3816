package builtin

import (
	"math/big"
	"slices"
	"strconv"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

func integerFunctions() []*catalog.Function {
	integer, bigint, numeric := types.Int32, types.Int64, types.Numeric
	pairs := Overloads(returns(integer, integer, integer), returns(bigint, bigint, bigint), returns(numeric, numeric, numeric))
	return []*catalog.Function{
		newBitwise("bitand", func(a, b int64) int64 { return a & b }, everywhere("({0} & {1})")),
		newBitwise("bitor", func(a, b int64) int64 { return a | b }, everywhere("({0} | {1})")),
		newBitwise("bitxor", func(a, b int64) int64 { return a ^ b }, spellings("({0} # {1})", "xor({0}, {1})", "({0} ^ {1})")),
		newShift("shift_left", func(a, n int64) int64 { return a << n }, "({0} << {i1})", "shiftleft({0}, {i1})"),
		newShift("shift_right", func(a, n int64) int64 { return a >> n }, "({0} >> {i1})", "shiftright({0}, {i1})"),
		{
			Name: "bitnot", Resolve: Overloads(eachInteger(1)...), Spell: spelled("(~ {0})", "(~ {0})", "(~ {0})"),
			Eval: total(func(args []types.Value) types.Value { return types.NewInt(^args[0].Int()) }),
		},
		{Name: "gcd", Resolve: pairs, Eval: multiples(commonDivisor), CanFail: true, Spell: spellMultiples("gcd")},
		{Name: "lcm", Resolve: pairs, Eval: multiples(commonMultiple), CanFail: true, Spell: spellMultiples("lcm")},
		{Name: "factorial", Resolve: takes(numeric, bigint), Eval: partial(factorial), CanFail: true, Spell: spelled("factorial({0})", "", "")},
		toHex,
	}
}

// toHex writes a negative number in two's complement. That needs its type's width, which a value
// does not tell, so an integer is passed as a decimal.
var toHex = &catalog.Function{
	Name: "to_hex",
	Resolve: unary(types.Int32, func(arg types.Type) (catalog.Signature, bool) {
		if arg == types.Int64 {
			return returns(types.Text, arg), true
		}
		return returns(types.Text, types.Int32.AsDecimal()), arg.IsInteger()
	}),
	Eval: total(func(args []types.Value) types.Value {
		bits := uint64(args[0].Int())
		if args[0].Kind() == types.KindDecimal {
			bits = uint64(uint32(bits))
		}
		return types.NewText(strconv.FormatUint(bits, 16))
	}),
	Spell: func(c catalog.Call) types.Spellings {
		bits := "{0}"
		if c.Params[0] != types.Int64 {
			bits = "CAST({0} AS bigint) & 4294967295"
		}
		return spellings("to_hex("+bits+")", "lower(to_hex("+bits+"))", "lower(hex("+bits+"))")
	},
}

// eachInteger returns the signatures from that many integers of one type to that type.
func eachInteger(count int) []catalog.Signature {
	var signatures []catalog.Signature
	for _, t := range []types.Type{types.Int32, types.Int64, types.Int16} {
		signatures = append(signatures, returns(t, slices.Repeat([]types.Type{t}, count)...))
	}
	return signatures
}

func newBitwise(name string, op func(a, b int64) int64, s types.Spellings) *catalog.Function {
	return &catalog.Function{
		Name: name, Resolve: Overloads(eachInteger(2)...), Spell: spelled(s.PostgreSQL, s.DuckDB, s.Spark),
		Eval: total(func(args []types.Value) types.Value { return types.NewInt(op(args[0].Int(), args[1].Int())) }),
	}
}

// newShift defines a shift that wraps around, and takes its count modulo 32, or for a bigint 64.
func newShift(name string, shift func(a, n int64) int64, postgreSQL, spark string) *catalog.Function {
	count := types.Int64
	return &catalog.Function{
		Name:    name,
		Resolve: Overloads(returns(types.Int32, types.Int32, count), returns(types.Int64, types.Int64, count), returns(types.Int16, types.Int16, count)),
		Eval: func(args []types.Value, result types.Type) (types.Value, error) {
			switch x, n := args[0].Int(), args[1].Int(); result {
			case types.Int16:
				return types.NewInt(int64(int16(shift(x, n&31)))), nil
			case types.Int32:
				return types.NewInt(int64(int32(shift(x, n&31)))), nil
			default:
				return types.NewInt(shift(x, n&63)), nil
			}
		},
		Spell: spelled(postgreSQL, "", typed(spark)),
	}
}

// multiples adapts a function of two magnitudes. Its result has the greater of their scales.
func multiples(f func(a, b types.Number) (types.Number, error)) evaluator {
	return func(args []types.Value, result types.Type) (types.Value, error) {
		a, b := args[0].Number(), args[1].Number()
		a.Digits, b.Digits = a.Digits.Abs(), b.Digits.Abs()
		n, err := f(a, b)
		if err == nil {
			n, err = n.Round(int(max(a.Scale, b.Scale, 0)), types.HalfAwayFromZero)
		}
		if err != nil {
			return types.Null, err
		}
		return types.Cast(types.NewNumber(n), result)
	}
}

func commonDivisor(a, b types.Number) (_ types.Number, err error) {
	for b.Digits.Sign() != 0 && err == nil {
		var rest types.Number
		rest, err = a.Arith(types.Modulo, b)
		a, b = b, rest
	}
	return a, err
}

func commonMultiple(a, b types.Number) (types.Number, error) {
	divisor, err := commonDivisor(a, b)
	if err != nil || divisor.Digits.Sign() == 0 {
		return divisor, err
	}
	multiple := a.Rat()
	multiple.Mul(multiple.Quo(multiple, divisor.Rat()), b.Rat())
	return types.NumberFromRat(multiple, int(max(a.Scale, b.Scale, 0)))
}

func spellMultiples(name string) speller {
	return func(c catalog.Call) types.Spellings {
		if c.Result == types.Numeric {
			return spellings(call(name), "", "")
		}
		return spellings(call(name), typedCall(name), "")
	}
}

func factorial(args []types.Value) (types.Value, error) {
	// That of 5,000 has 16,326 digits, which is about as far as a numeric goes.
	const largest = 5000
	n := args[0].Int()
	if n < 0 || n > largest {
		return types.Null, types.Errorf(types.NumericOutOfRange, "factorial(%d) is undefined or out of range", n)
	}
	product, err := types.NumberFromRat(new(big.Rat).SetInt(new(big.Int).MulRange(1, n)), 0)
	return types.NewNumber(product), err
}
