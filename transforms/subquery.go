package transforms

import (
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/internal/plan"
	"github.com/riffle/riffle/types"
)

// oneRowOf returns exactly one row: one of a scalar subquery's, or NULLs, and whether the subquery has
// several. The row has new columns, by which raw defines the subquery's.
func oneRowOf(c *memo.Context, subquery rel) (value rel, several scalar, raw operators.Projections) {
	q, cols := c.Query, subquery.Cols().List()
	twins := q.Twins(cols)
	aggs := operators.AggCalls{{Col: q.NewColumn("several", types.Bool), Func: builtin.Several}}
	for i, col := range cols {
		aggs = append(aggs, operators.AggCall{Col: twins[i], Func: builtin.AnyValue, Args: []scalar{q.Col(col)}})
	}
	value = c.Build(&operators.Aggregate{Aggs: aggs}, c.Build(&operators.Limit{Count: 2}, subquery))
	return value, q.Col(aggs[0].Col), plan.Aliases(q, cols, twins)
}

// checked returns items that each fail if several is true.
func checked(q *operators.Query, items operators.Projections, several scalar) operators.Projections {
	guarded := make(operators.Projections, len(items))
	for i, item := range items {
		null := q.Const(types.Null, item.Expr.Type)
		guarded[i] = operators.Projection{Col: item.Col, Expr: q.Scalar(&operators.Case{}, singleRow(q, several), item.Expr, null)}
	}
	return guarded
}

// unless returns conds with each conjunct that reads r passing every row for which waived is true.
func unless(c *memo.Context, waived scalar, conds operators.Conds, r rel) operators.Conds {
	return conds.Rewrite(&operators.Rewriter{Scalar: func(cond scalar) scalar {
		if !cond.Cols().Intersects(r.Cols()) {
			return cond
		}
		return c.Scalar(&operators.Or{}, cond, waived)
	}})
}

func singleRow(q *operators.Query, several scalar) scalar {
	return q.Scalar(&operators.Call{Fn: builtin.SingleRow, Result: types.Bool}, several)
}
