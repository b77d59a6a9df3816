package reorder

import (
	"math"

	"github.com/riffle/riffle/joinorder"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// Relation implements joinorder.Model.
func (b *block) Relation(index int) (rows, width float64) {
	return b.relations[index].size.Rows, b.relations[index].size.Width
}

// Sizes are kept within these, so that products over hundreds of joins stay finite and above zero.
const fewestRows, mostRows = 1e-30, 1e100

// Rows implements joinorder.Model.
func (b *block) Rows(join *joinorder.Plan, conjuncts []*joinorder.Conjunct, classes []*joinorder.Class) float64 {
	b.Memo().CheckCanceled()
	left, right := join.Left.Rows, join.Right.Rows
	if join.Join != nil {
		switch share := b.shares[join.Join.Condition.ID]; join.Join.Kind {
		case joinorder.Left:
			return min(left*max(right*share, 1), mostRows)
		case joinorder.Full:
			return min(max(left*right*share, left, right), mostRows)
		default:
			return left * share
		}
	}
	rows := left * right
	for _, conjunct := range conjuncts {
		rows *= b.shares[conjunct.ID]
	}
	var leftCols, rightCols operators.ColSet
	b.classes = b.classes[:0]
	for _, class := range classes {
		x, y := columnsIn(class, join.Left.Relations), columnsIn(class, join.Right.Relations)
		leftCols, rightCols, b.classes = leftCols.Union(x), rightCols.Union(y), append(b.classes, x.Union(y))
	}
	return min(max(rows*b.detail.Agreement(b.classes, leftCols, rightCols), fewestRows), mostRows)
}

// shareOf returns the selectivity of one of a join's conjuncts. An IS NOT DISTINCT FROM may be one part
// of a key, so it is judged given the equalities between the same relations that come before it.
func (b *block) shareOf(cond *operators.Scalar, on operators.Conds) float64 {
	is := func(s *operators.Scalar, op types.CompareOp) bool {
		compare, ok := s.Op.(*operators.Compare)
		return ok && compare.Op == op
	}
	given, _ := on.Split(func(other *operators.Scalar) bool {
		return is(cond, types.NotDistinct) && b.holding(other.Cols()) == b.holding(cond.Cols()) &&
			(is(other, types.Equal) || is(other, types.NotDistinct) && other.ID() < cond.ID())
	})
	return min(b.detail.Selectivity(given.With(cond))/max(b.detail.Selectivity(given), fewestRows), 1)
}

// Cost implements joinorder.Model.
func (b *block) Cost(join *joinorder.Plan) float64 {
	kind := operators.Inner
	if join.Join != nil {
		t, _ := operators.JoinTypeOf(b.joins[join.Join].Op)
		kind = t.Kind
	}
	left, right := memo.Size{Rows: join.Left.Rows, Width: join.Left.Width}, memo.Size{Rows: join.Right.Rows, Width: join.Right.Width}
	cost := float64(b.Config().JoinCosts.Join(kind, join.Keyed, left, right, join.Rows))
	if b.sources != nil {
		return b.withSources(join, kind, cost)
	}
	return cost
}

// The enumerator's share of the budget. A pair takes about 50 ns, so the floor covers a clique of
// seven tables, and beyond it planning gets about one percent of the time that the joins will take.
const (
	leastPairs   = 1200
	mostPairs    = 400_000
	costPerPair  = 5000
	pairsPerWork = 16
)

// Budget implements joinorder.Model.
func (b *block) Budget(cost float64) int {
	b.Memo().CheckCanceled()
	if fixed := b.Config().Budget; fixed > 0 {
		return min(fixed, math.MaxInt/pairsPerWork) * pairsPerWork
	}
	return leastPairs + int(min(cost/costPerPair, mostPairs))
}
