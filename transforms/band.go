package transforms

import (
	"slices"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

// nullSafe returns a safe OR with two of its branches as one IS NOT DISTINCT FROM, or nil.
func nullSafe(c *memo.Context, or scalar) scalar {
	if !or.Safe() {
		return nil
	}
	for _, nulls := range or.Args {
		if nulls.Op.Def() != operators.AndDef || len(nulls.Args) != 2 || nulls.Args[0].Op.Def() != operators.IsNullDef || nulls.Args[1].Op.Def() != operators.IsNullDef {
			continue
		}
		x, y := uncast(nulls.Args[0].Args[0]), uncast(nulls.Args[1].Args[0])
		for _, equal := range or.Args {
			if compare, ok := equal.Op.(*operators.Compare); !ok || compare.Op != types.Equal {
				continue
			}
			if a, b := uncast(equal.Args[0]), uncast(equal.Args[1]); a == x && b == y || a == y && b == x {
				rest := slices.DeleteFunc(slices.Clone(or.Args), func(branch scalar) bool { return branch == nulls || branch == equal })
				return c.Simplify(c.Query.Or(append(rest, c.Query.Compare(types.NotDistinct, equal.Args[0], equal.Args[1]))...))
			}
		}
	}
	return nil
}

// uncast returns a scalar without the casts around it, which are NULL just when it is.
func uncast(s scalar) scalar {
	for s.Op.Def() == operators.CastDef {
		s = s.Args[0]
	}
	return s
}

// asBounds restates x - y op c, or abs(x - y) < c, as bounds on x by y. It returns none unless each is of one input.
func asBounds(c *memo.Context, cond scalar, left, right rel) (bounds operators.Conds) {
	op, difference, limit := cond.Op.(*operators.Compare).Op, cond.Args[0], cond.Args[1]
	call, isDistance := difference.Op.(*operators.Call)
	if isDistance {
		if call.Fn != builtin.Abs || op.Holds(1) {
			return nil
		}
		difference = difference.Args[0]
	}
	arith, ok := difference.Op.(*operators.Arith)
	if !ok || arith.Op != types.Subtract || !c.Host().Has(physical.RangeJoinDef) {
		return nil
	}
	q, x, y := c.Query, difference.Args[0], difference.Args[1]
	wide, fits := roomFor(x.Type, y.Type, limit.Type)
	if !fits {
		return nil
	}
	bound := func(op types.CompareOp, shift types.ArithOp) scalar {
		end := q.Scalar(&operators.Arith{Op: shift}, q.Cast(y, wide), q.Cast(limit, wide))
		return c.Simplify(q.Compare(op, q.Cast(x, wide), end))
	}
	bounds = operators.NewConds(bound(op, types.Add))
	if isDistance {
		bounds = bounds.With(bound(op.Mirror(), types.Subtract))
	}
	for _, b := range bounds {
		if _, ok := physical.AsBound(b, left.Cols(), right.Cols()); !ok {
			return nil
		}
	}
	return bounds
}

// roomFor returns a type in which no sum of two values of some integer or decimal types overflows.
func roomFor(operands ...types.Type) (wide types.Type, fits bool) {
	if !slices.ContainsFunc(operands, func(t types.Type) bool { return t != types.Int16 && t != types.Int32 }) {
		return types.Int64, true
	}
	var whole, scale uint8
	for _, t := range operands {
		if !t.IsInteger() && t.Kind != types.KindDecimal {
			return wide, false
		}
		d := t.AsDecimal()
		whole, scale = max(whole, d.Precision-d.Scale), max(scale, d.Scale)
	}
	if whole+scale >= types.MaxPrecision {
		return wide, false
	}
	return types.Decimal(int(whole+scale), int(scale)), true
}
