package transforms

import (
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/internal/plan"
)

// connected reports whether a new inner join may have this condition: none makes a cross product.
func connected(c *memo.Context, on operators.Conds) bool {
	return !on.Empty() || c.JoinOrdering().CrossProducts
}

func volatile(op operators.Operator) bool { return operators.UsageOf(op).Volatile }

// sinksTo reports whether a join can be done on just left and right, where it may see more rows than before.
func sinksTo(join operators.JoinLike, left, right rel) bool {
	conds := join.JoinLikeFields()
	if t, _ := operators.JoinTypeOf(join); t.Test != nil {
		conds = conds.With(t.Test)
	}
	return conds.Cols().SubsetOf(left.Cols().Union(right.Cols())) &&
		!slices.ContainsFunc(conds, func(cond scalar) bool { return !plan.Movable(cond, left.Cols(), right.Cols()) })
}

// regroup deals the conditions of (a JOIN b ON lower) JOIN c ON upper out to a JOIN (b JOIN c ON inner) ON outer.
func regroup(q *operators.Query, a, b, c rel, lower, upper operators.Conds) (inner, outer operators.Conds) {
	// The new lower join is not built yet, so its columns and classes are worked out here.
	joined := &operators.Props{Cols: b.Cols().Union(c.Cols()), Equal: slices.Concat(b.Props().Equal, c.Props().Equal)}
	var equalities operators.Conds
	for _, cond := range slices.Concat(lower, upper) {
		reads := cond.Cols()
		_, _, isEquality := cond.AsEquality()
		switch {
		case isEquality && !reads.SubsetOf(a.Cols()) && !reads.SubsetOf(b.Cols()) && !reads.SubsetOf(c.Cols()):
			equalities = append(equalities, cond)
		case reads.SubsetOf(joined.Cols) && reads.Intersects(b.Cols()) && reads.Intersects(c.Cols()) && plan.Movable(cond, b.Cols(), c.Cols()):
			inner = append(inner, cond)
		default:
			outer = append(outer, cond)
		}
	}
	classes := slices.Concat(a.Props().Equal, joined.Equal).With(equalities, equalities.Cols())
	for _, class := range classes {
		inner = plan.Connect(q, inner, class, b.Props(), c.Props())
	}
	joined.Equal = joined.Equal.With(inner, joined.Cols)
	for _, class := range classes {
		outer = plan.Connect(q, outer, class, a.Props(), joined)
	}
	return operators.NewConds(inner...), operators.NewConds(outer...)
}
