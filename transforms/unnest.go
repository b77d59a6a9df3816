package transforms

import (
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// dependsOn reports whether r reads any of outer's columns.
func dependsOn(r, outer rel) bool { return r.Props().Outer.Intersects(outer.Cols()) }

// harmless reports whether r may be evaluated for rows that the query does not ask about.
func harmless(r rel) bool { return !r.Props().CanFail && !r.Props().Volatile }

func isSafe(op operators.Operator) bool {
	usage := operators.UsageOf(op)
	return !usage.CanFail && !usage.Volatile
}

// alwaysEvaluated reports whether some left row is sure to need the subquery.
func alwaysEvaluated(left rel, on operators.Conds) bool {
	return left.Props().MinRows > 0 && on.Empty()
}

func joinOfKind(kind operators.JoinKind) operators.JoinType { return operators.JoinType{Kind: kind} }

func plainJoin(c *memo.Context, left, right rel, on operators.Conds, join operators.JoinType) rel {
	return c.Build(join.On(on), left, right)
}

// notReading returns the conjuncts that read no column of r.
func notReading(conds operators.Conds, r rel) operators.Conds {
	apart, _ := conds.Split(func(cond scalar) bool { return !cond.Cols().Intersects(r.Cols()) })
	return apart
}

// correlated splits off the conjuncts that read columns which none of inputs has.
func correlated(conds operators.Conds, inputs ...rel) (links, local operators.Conds) {
	var cols operators.ColSet
	for _, input := range inputs {
		cols = cols.Union(input.Cols())
	}
	return conds.Split(func(cond scalar) bool { return !cond.Cols().SubsetOf(cols) })
}

// allPin reports whether each conjunct equates a column of r with something else or does not read
// r, and at least one does the former.
func allPin(conds operators.Conds, r rel) bool {
	return !conds.Pinned(r.Cols()).Empty() && onlyPin(conds, r)
}

// nullWhenPadded reports whether each item gives NULL, and cannot fail, when all of input is NULL.
func nullWhenPadded(items operators.Projections, input rel) bool {
	return !slices.ContainsFunc(items, func(item operators.Projection) bool {
		return item.Expr.CanFail() || !item.Expr.StrictCols().Intersects(input.Cols())
	})
}
