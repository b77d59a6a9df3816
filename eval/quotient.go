package eval

import (
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// roundedQuotient returns the kernel for round, trunc, floor or ceil of an exact division, or nil for any other call.
// It divides words, where the quotient itself would have 16 digits or more.
func (sc *scope) roundedQuotient(s *operators.Scalar, call *operators.Call) kernel {
	mode, rounds := builtin.RoundingOf(call.Fn)
	if !rounds || s.Type != types.Numeric || s.Volatile() || sc.isGiven(s.Args[0]) {
		return nil
	}
	division, places := s.Args[0], types.NewInt(0)
	if len(s.Args) == 2 {
		places, _ = sc.constantValue(s.Args[1])
	}
	if op, ok := division.Op.(*operators.Arith); !ok || op.Op != types.Divide || places.IsNull() || uint64(places.Int()) > types.WordDigits {
		return nil
	}
	operands, args := sc.compileAll(division.Args), make([]*vector.Vector, 2)
	general, words := sc.vectorized(s, sc.function(call, s.Args)), &wordQuotients{places: int(places.Int()), mode: mode}
	return func() (*vector.Vector, error) {
		if err := evalAll(operands, args); err != nil {
			return nil, err
		}
		if v := words.compute(args[0], args[1]); v != nil {
			return v, nil
		}
		return general()
	}
}

type wordQuotients struct {
	aligner
	places                    int
	mode                      types.Rounding
	left, right, out, numeric vector.Buffer
}

// compute returns nil if a row could fail, or come out otherwise than the rounded quotient rounded again.
func (q *wordQuotients) compute(dividends, divisors *vector.Vector) *vector.Vector {
	a, b, ok := q.asDecimals(dividends, divisors)
	if !ok {
		return nil
	}
	shift := q.places + int(b.Type().Scale) - int(a.Type().Scale)
	if max(shift, -shift) > types.WordDigits {
		return nil
	}
	up, down := types.Pow10(max(shift, 0)).Int64(), types.Pow10(max(-shift, 0)).Int64()
	// The first rounding moves the dividend by under half of its 10^-16th part. Below that size it cannot reach a whole number or a half.
	const safeDividend, greatestDivisor = 4e15, 1e18
	mostA, mostB := int64(safeDividend)/up, int64(greatestDivisor)/down
	x, y, nulls := q.left.Ints(a), q.right.Ints(b), q.out.UnionNulls(a, b)
	out := vector.Reserve[int64](&q.out, types.Decimal(types.MaxPrecision, q.places), vector.Int64, len(x))
	for i := range out {
		switch sign := y[i]>>63 | 1; {
		case nulls != nil && nulls[i]:
			out[i] = 0
		case x[i] > mostA || x[i] < -mostA || y[i] > mostB || y[i] < -mostB || y[i] == 0:
			return nil
		default:
			out[i] = types.RoundedQuotient(sign*x[i]*up, sign*y[i]*down, q.mode)
		}
	}
	return q.numeric.AsNumeric(q.out.Finish(nulls))
}
