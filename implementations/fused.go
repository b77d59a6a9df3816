package implementations

import (
	"math"
	"slices"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

func allRankings(calls operators.WindowCalls) bool {
	return !slices.ContainsFunc(calls, func(call operators.WindowCall) bool {
		return call.Func != operators.RowNumber && call.Func != operators.Rank && call.Func != operators.DenseRank
	})
}

// rankLimit returns a call's column and an integer, a constant or a parameter, that conds keep it from exceeding.
func rankLimit(conds operators.Conds, calls operators.WindowCalls) (ranked operators.ColID, most *operators.Scalar) {
	ranks := calls.Usage().Defines
	for _, cond := range conds {
		if col, limit := upperLimit(cond); ranks.Contains(col) && limit.Type.IsInteger() && (most == nil || below(limit, most)) {
			ranked, most = col, limit
		}
	}
	return ranked, most
}

// upperLimit reads cond as saying that a column is at most something that is the same in all rows. The column is 0 otherwise.
func upperLimit(cond *operators.Scalar) (operators.ColID, *operators.Scalar) {
	switch op := cond.Op.(type) {
	case *operators.Compare:
		compare, column, limit := op.Op, cond.Args[0], cond.Args[1]
		if column.AsColumn() == 0 {
			compare, column, limit = compare.Mirror(), limit, column
		}
		if !compare.Holds(1) && limit.Cols().Empty() && limit.Safe() {
			return column.AsColumn(), limit
		}
	case *operators.In:
		greatest := cond.Args[1]
		for _, item := range cond.Args[1:] {
			if value, ok := item.AsConst(); !ok || value.IsNull() || !item.Type.IsInteger() {
				return 0, nil
			} else if below(greatest, item) {
				greatest = item
			}
		}
		return cond.Args[0].AsColumn(), greatest
	}
	return 0, nil
}

// below reports whether two integers are constants, of which a is the less.
func below(a, b *operators.Scalar) bool {
	x, xKnown := a.AsConst()
	y, yKnown := b.AsConst()
	return xKnown && yKnown && !x.IsNull() && !y.IsNull() && types.Compare(x, y) < 0
}

// holdableSides returns the inputs that a groupjoin could be built on.
func holdableSides(join operators.JoinLike, left, right rel) (sides []physical.Side) {
	if left.Props().IsKey(left.Cols()) {
		sides = append(sides, physical.Left)
	}
	if join.Def() == operators.InnerJoinDef && right.Props().IsKey(right.Cols()) {
		sides = append(sides, physical.Right)
	}
	return sides
}

func inputOn(side physical.Side, left, right rel) rel {
	if side == physical.Left {
		return left
	}
	return right
}

// groupsAreRows reports whether rows of a join agree on keys exactly when they come from one row of build.
func groupsAreRows(join rel, keys operators.ColSet, build rel) bool {
	joined := join.Props()
	return build.Props().IsKey(joined.Closure(keys).Intersect(build.Cols())) && keys.SubsetOf(joined.Closure(build.Cols()))
}

// buildKeys returns the keys that are columns of build, and aggs with the others carried along,
// from an equal column of build where there is one.
func buildKeys(q *operators.Query, join rel, keys operators.ColSet, aggs operators.AggCalls, build rel) (operators.ColSet, operators.AggCalls) {
	aggs = slices.Clip(aggs)
	for col := range keys.Minus(build.Cols()).All() {
		source := join.Props().Equal.Of(col).Intersect(build.Cols()).First()
		if source == 0 || q.Column(source).Type != q.Column(col).Type || q.Column(col).Type.HasVariants() {
			source = col
		}
		aggs = append(aggs, operators.AggCall{Col: col, Func: builtin.AnyValue, Args: operators.List[*operators.Scalar]{q.Col(source)}})
	}
	return keys.Intersect(build.Cols()), aggs
}

func wholeRows(r rel) int64 { return int64(min(math.Round(r.Rows()), 1<<62)) }
