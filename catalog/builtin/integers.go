package builtin

import (
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/lift"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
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
		lifted(catalog.Function{
			Name: "bitnot", Resolve: Overloads(eachInteger(1)...), Cost: arithmeticCost, Spell: spelled("(~ {0})", "(~ {0})", "(~ {0})"),
		}, lift.Loop1(func(out, a []int64) error {
			for i, x := range a[:len(out)] {
				out[i] = ^x
			}
			return nil
		})),
		planned(catalog.Function{Name: "gcd", Resolve: pairs, CanFail: true, Spell: spellMultiples("gcd")}, multiples(wordDivisor, commonDivisor)),
		planned(catalog.Function{Name: "lcm", Resolve: pairs, CanFail: true, Spell: spellMultiples("lcm")}, multiples(wordMultiple, commonMultiple)),
		lifted(catalog.Function{Name: "factorial", Resolve: takes(numeric, bigint), CanFail: true, Spell: spelled("factorial({0})", "", "")}, lift.Partial1(factorial)),
		toHex,
	}
}

// toHex writes a negative number in two's complement. That needs its type's width, which a value
// does not tell, so an integer is passed as a decimal.
var toHex = planned(catalog.Function{
	Name: "to_hex",
	Resolve: unary(types.Int32, func(arg types.Type) (catalog.Signature, bool) {
		if arg == types.Int64 {
			return returns(types.Text, arg), true
		}
		return returns(types.Text, types.Int32.AsDecimal()), arg.IsInteger()
	}),
	Spell: func(c catalog.Call) types.Spellings {
		word := "{0}"
		if c.Params[0] != types.Int64 {
			word = "CAST({0} AS bigint) & 4294967295"
		}
		return spellings("to_hex("+word+")", "lower(to_hex("+word+"))", "lower(hex("+word+"))")
	},
}, func(c catalog.Call) (lift.Form, error) {
	mask := uint64(math.MaxUint64)
	if c.Params[0].Kind == types.KindDecimal {
		mask = math.MaxUint32
	}
	return lift.Append1(func(out []byte, x int64) ([]byte, error) { return strconv.AppendUint(out, uint64(x)&mask, 16), nil }), nil
})

// eachInteger returns the signatures from that many integers of one type to that type.
func eachInteger(count int) []catalog.Signature {
	var signatures []catalog.Signature
	for _, t := range []types.Type{types.Int32, types.Int64, types.Int16} {
		signatures = append(signatures, returns(t, slices.Repeat([]types.Type{t}, count)...))
	}
	return signatures
}

// newBitwise takes an operation that treats each bit alike and gives 0 for two zeros, which the loop then needs no call for.
func newBitwise(name string, op func(a, b int64) int64, s types.Spellings) *catalog.Function {
	ofDiffering, ofOnes := op(-1, 0), op(-1, -1)
	f := catalog.Function{Name: name, Resolve: Overloads(eachInteger(2)...), Cost: arithmeticCost, Spell: spelled(s.PostgreSQL, s.DuckDB, s.Spark)}
	return lifted(f, lift.Loop2(func(out, a, b []int64) error {
		for i, x := range a[:len(out)] {
			out[i] = (x^b[i])&ofDiffering | x&b[i]&ofOnes
		}
		return nil
	}))
}

// newShift defines a shift that wraps around, and takes its count modulo 32, or for a bigint 64.
func newShift(name string, shift func(a, n int64) int64, postgreSQL, spark string) *catalog.Function {
	count := types.Int64
	return planned(catalog.Function{
		Name: name, Cost: arithmeticCost, Spell: spelled(postgreSQL, "", typed(spark)),
		Resolve: Overloads(returns(types.Int32, types.Int32, count), returns(types.Int64, types.Int64, count), returns(types.Int16, types.Int16, count)),
	}, func(c catalog.Call) (lift.Form, error) {
		_, greatest := c.Result.IntRange()
		spare := bits.LeadingZeros64(uint64(greatest)) - 1
		counts := int64(63) >> vector.Count(spare > 0)
		return lift.Total2(func(x, n int64) int64 { return shift(x, n&counts) << spare >> spare }), nil
	})
}

// multiples plans a function of two magnitudes. Its result has the greater of their scales.
func multiples(ofWords func(a, b uint64) uint64, ofNumbers func(a, b types.Number) (types.Number, error)) planner {
	return func(c catalog.Call) (lift.Form, error) {
		if c.Result == types.Numeric {
			return lift.Partial2(func(a, b types.Number) (types.Number, error) {
				a.Digits, b.Digits = a.Digits.Abs(), b.Digits.Abs()
				n, err := ofNumbers(a, b)
				if err != nil {
					return n, err
				}
				return n.Round(int(max(a.Scale, b.Scale, 0)), types.HalfAwayFromZero)
			}), nil
		}
		_, greatest := c.Result.IntRange()
		return lift.Partial2(func(a, b int64) (int64, error) {
			n := ofWords(uint64(max(a, -a)), uint64(max(b, -b)))
			if n > uint64(greatest) {
				return 0, types.OutOfRange(c.Result)
			}
			return int64(n), nil
		}), nil
	}
}

// wordDivisor is Stein's binary algorithm, after one step of Euclid's that evens out the sizes.
func wordDivisor(a, b uint64) uint64 {
	a, b = max(a, b), min(a, b)
	if b == 0 {
		return a
	}
	a %= b
	twos := bits.TrailingZeros64(a | b)
	for b >>= bits.TrailingZeros64(b); a != 0; {
		a >>= bits.TrailingZeros64(a) & 63
		a, b = max(a, b)-min(a, b), min(a, b)
	}
	return b << twos
}

// wordMultiple gives the greatest word for a multiple that does not fit one.
func wordMultiple(a, b uint64) uint64 {
	if a == 0 || b == 0 {
		return 0
	}
	overflow, multiple := bits.Mul64(a/wordDivisor(a, b), b)
	if overflow != 0 {
		return math.MaxUint64
	}
	return multiple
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

func factorial(n int64) (types.Number, error) {
	// That of 5,000 has 16,326 digits, which is about as far as a numeric goes.
	const largest = 5000
	if n < 0 || n > largest {
		return types.Number{}, types.Errorf(types.NumericOutOfRange, "factorial(%d) is undefined or out of range", n)
	}
	return types.NumberFromRat(new(big.Rat).SetInt(new(big.Int).MulRange(1, n)), 0)
}
