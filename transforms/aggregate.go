package transforms

import (
	"slices"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/internal/plan"
	"github.com/riffle/riffle/types"
)

func ignoreDuplicates(aggs operators.AggCalls) bool {
	return !aggs.Usage().Volatile &&
		!slices.ContainsFunc(aggs, func(agg operators.AggCall) bool { return !agg.Distinct && !agg.Func.IgnoresDuplicates })
}

// summarizes reports whether any aggregate does more than carry a column along.
func summarizes(aggs operators.AggCalls) bool {
	return slices.ContainsFunc(aggs, func(agg operators.AggCall) bool { return agg.Func != builtin.AnyValue })
}

// ofOneRow returns what each aggregate gives for a group of one row of input, or nil if that is not known of one.
func ofOneRow(c *memo.Context, aggs operators.AggCalls, input rel) operators.Projections {
	q := c.Query
	items := make(operators.Projections, len(aggs))
	for i, agg := range aggs {
		result := q.Column(agg.Col).Type
		value := q.Const(types.NewInt(1), types.Int64)
		empty := q.Const(agg.Func.Empty, result)
		switch agg.Func {
		case builtin.Count:
			for _, arg := range agg.Args {
				value = q.Scalar(&operators.Case{}, q.IsNull(arg), empty, value)
			}
		case builtin.CountMerge:
			value = q.Scalar(&operators.Coalesce{}, agg.Args[0], empty)
		case builtin.Avg:
			value = q.Cast(agg.Args[0], result)
			if result == types.Numeric {
				// An average has the places of a quotient.
				value = q.Scalar(&operators.Arith{Op: types.Divide}, value, q.Cast(q.Const(types.NewInt(1), types.Int64), result))
			}
		case builtin.Sum, builtin.Min, builtin.Max, builtin.AnyValue, builtin.BoolAnd, builtin.BoolOr:
			value = q.Cast(agg.Args[0], result)
		default:
			return nil
		}
		if agg.Filter != nil {
			value = q.Scalar(&operators.Case{}, agg.Filter, value, empty)
		}
		// A merge step may reuse its argument's id, which a projection cannot.
		if input.Cols().Contains(agg.Col) {
			return nil
		}
		items[i] = operators.Projection{Col: agg.Col, Expr: c.Simplify(value)}
	}
	return items
}

func harmlessToInline(items operators.Projections, aggs operators.AggCalls) bool {
	read := aggs.Usage().Reads
	return !slices.ContainsFunc(items, func(item operators.Projection) bool {
		return read.Contains(item.Col) && (item.Expr.Volatile() || item.Expr.Size() > largestInlined)
	})
}

// computing returns aggs computing for themselves the items that they read.
func computing(c *memo.Context, aggs operators.AggCalls, items operators.Projections) operators.AggCalls {
	return aggs.Rewrite(plan.Inliner(c, items))
}

func tellsApart(q *operators.Query, op operators.Operator) bool {
	return !plan.TellsApart(q, op).Empty()
}
