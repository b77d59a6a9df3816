package reorder

import (
	"math"
	"slices"

	"github.com/riffle/riffle/joinorder"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// Relation implements joinorder.Model.
func (b *block) Relation(index int) (rows, width float64) {
	return b.relations[index].size.Rows, b.relations[index].size.Width
}

// Rows implements joinorder.Model. It is the estimate of a group, so hints and other estimators apply
// here as they do in the search.
func (b *block) Rows(join *joinorder.Plan) float64 { return b.sketch(join).Estimate().Rows }

// sketch returns the one sketch of a set of relations, in the first order in which that was met.
func (b *block) sketch(p *joinorder.Plan) *memo.Group {
	if p.Left == nil {
		return b.relations[p.Relation].group
	}
	g := b.sketches[p.Relations]
	if g == nil {
		b.CheckCanceled()
		left, right := b.sketch(p.Left), b.sketch(p.Right)
		g = b.Sketch(b.operator(p, left, right), left, right)
		b.sketches[p.Relations] = g
	}
	return g
}

// Cost implements joinorder.Model.
func (b *block) Cost(join *joinorder.Plan) float64 {
	kind := operators.Inner
	if join.Join != nil {
		t, _ := operators.JoinTypeOf(b.joins[join.Join].Op)
		kind = t.Kind
	}
	left := memo.Size{Rows: join.Left.Rows, Width: join.Left.Width}
	right := memo.Size{Rows: join.Right.Rows, Width: join.Right.Width}
	cost := float64(b.ordering.Costs.Join(kind, join.Keyed, left, right, join.Rows))
	if b.ordering.Reprice != nil {
		cost *= b.repricing(join)
	}
	if b.sources != nil {
		return b.withSources(join, kind, cost)
	}
	return cost
}

// repricing returns the factor by which the costs that packs give join operators change a join's cost.
func (b *block) repricing(join *joinorder.Plan) float64 {
	left, right := b.sketch(join.Left), b.sketch(join.Right)
	op := b.operator(join, left, right)
	// Which methods a join has depends on its condition, so one that no pack priced is not asked about again.
	if b.unpriced[op.Hash(0)] {
		return 1
	}
	methods := b.Methods(b.Sketch(op, left, right))
	if op.Def() == operators.InnerJoinDef {
		methods = slices.Concat(methods, b.Methods(b.Sketch(op, right, left)))
	}
	factor, applies := b.ordering.Reprice(methods)
	b.unpriced[op.Hash(0)] = !applies
	return factor
}

// The enumerator's budget. The floor covers a clique of seven tables, and beyond it larger tables,
// whose joins take longer, get more.
const (
	leastPairs   = 1200
	mostPairs    = 400_000
	rowsPerPair  = 5000
	pairsPerWork = 16
)

// Budget implements joinorder.Model.
func (b *block) Budget() int {
	if fixed := b.ordering.Budget; fixed > 0 {
		return min(fixed, math.MaxInt/pairsPerWork) * pairsPerWork
	}
	return leastPairs + int(min(b.tableRows/rowsPerPair, mostPairs))
}
