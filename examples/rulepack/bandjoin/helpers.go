package bandjoin

import (
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// band is a scalar of the right input, between two of the left.
type band struct {
	Key          *operators.Scalar
	Lower, Upper limit
}

// limit is a conjunct, read as: key op bound.
type limit struct {
	Cond       *operators.Scalar
	key, bound *operators.Scalar
	op         types.CompareOp
}

// On returns the limit as a comparison of a column that holds its key.
func (l limit) On(q *operators.Query, key operators.ColID) *operators.Scalar {
	return q.Compare(l.op, q.Col(key), l.bound)
}

// bandsOf returns the first band for each scalar that on bounds from both sides.
func bandsOf(on operators.Conds, left, right *memo.Group) (bands []band) {
	found := map[*operators.Scalar]bool{}
	for _, lower := range limitsOf(on, left, right, types.Greater, types.GreaterEqual) {
		for _, upper := range limitsOf(on, left, right, types.Less, types.LessEqual) {
			if lower.key == upper.key && !found[lower.key] {
				bands, found[lower.key] = append(bands, band{lower.key, lower, upper}), true
			}
		}
	}
	return bands
}

func limitsOf(on operators.Conds, left, right *memo.Group, strict, loose types.CompareOp) (limits []limit) {
	for _, cond := range on {
		compare, ok := cond.Op.(*operators.Compare)
		if !ok || !cond.Safe() {
			continue
		}
		for _, l := range []limit{{cond, cond.Args[0], cond.Args[1], compare.Op}, {cond, cond.Args[1], cond.Args[0], compare.Op.Mirror()}} {
			if (l.op == strict || l.op == loose) && reads(l.key, right) && reads(l.bound, left) {
				limits = append(limits, l)
			}
		}
	}
	return limits
}

func reads(s *operators.Scalar, input *memo.Group) bool {
	return !s.Cols().Empty() && s.Cols().SubsetOf(input.Cols())
}

// withColumn returns input with a column that holds a scalar, so that it can be sorted by that.
func withColumn(c *memo.Context, input *memo.Group, s *operators.Scalar) (*memo.Group, operators.ColID) {
	if col := s.AsColumn(); col != 0 {
		return input, col
	}
	col := c.Query.DerivedColumn("band", s, s.Type)
	return c.Build(&operators.Project{Items: operators.Projections{{Col: col, Expr: s}}}, input), col
}

func inner() operators.JoinType { return operators.JoinType{Kind: operators.Inner} }
