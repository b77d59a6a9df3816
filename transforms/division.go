package transforms

import (
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// passingZeroDivisors returns a safe predicate that is true where cond would divide by zero, and is
// cond elsewhere. It returns nil unless division is the one way in which cond can fail.
func passingZeroDivisors(c *memo.Context, cond scalar) scalar {
	if !cond.CanFail() || cond.Volatile() || cond.Size() > largestInlined {
		return nil
	}
	q := c.Query
	var zeroTests []scalar
	var guard func(s scalar) scalar
	guard = func(s scalar) scalar {
		if !s.CanFail() {
			return s
		}
		s = q.MapArgs(s, guard)
		arith, ok := s.Op.(*operators.Arith)
		if !ok || arith.Op < types.Divide || !s.CanFail() {
			return s
		}
		divisor, isZero := nullIfZero(c, s.Args[1])
		zeroTests = append(zeroTests, isZero)
		return q.Scalar(arith, s.Args[0], divisor)
	}
	guarded := guard(cond)
	if twin := c.Simplify(q.Or(append(zeroTests, guarded)...)); twin.Safe() {
		return twin
	}
	return nil
}

// nullIfZero returns NULLIF(number, 0) and its test. It goes below a cast, as the test would when simplified.
func nullIfZero(c *memo.Context, number scalar) (guarded, isZero scalar) {
	q := c.Query
	if number.Op.Def() == operators.CastDef && preservesOrder(number.Args[0].Type, number.Type) {
		guarded, isZero = nullIfZero(c, number.Args[0])
		return q.Cast(guarded, number.Type), isZero
	}
	isZero = q.Compare(types.Equal, number, c.Simplify(q.Cast(q.Const(types.NewInt(0), types.Int32), number.Type)))
	return q.Scalar(&operators.Case{}, isZero, q.Const(types.Null, number.Type), number), isZero
}

// readsOneTable reports whether cond reads just one of the tables in r that a filter on r can go down to.
func readsOneTable(cond scalar, r rel) bool {
	return !cond.Cols().Empty() && slices.ContainsFunc(tablesIn(r, nil), func(table operators.ColSet) bool {
		return table != r.Cols() && cond.Cols().SubsetOf(table)
	})
}
