package cost

import (
	"math"

	"github.com/riffle/riffle/internal/tuning"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// searchShare is a step of a binary search as a share of one of a sort. The searches of a batch overlap.
const searchShare = 0.5

func (p Pricing) sizes(kind operators.JoinKind) joinSizes {
	s := joinSizes{kind: kind, rows: p.Rows()}
	for side, input := range p.expr.Inputs {
		s.sides[side] = memo.Size{Rows: p.InputRows(side), Width: p.Width(input)}
	}
	return s
}

// share returns the part of a join's pairs that pass some of its conjuncts.
func share(join *memo.Group, conds operators.Conds) float64 {
	if detail := join.Estimate().Detail; detail != nil {
		// An empty table can leave it undefined.
		if passing := detail.Selectivity(conds); !math.IsNaN(passing) {
			return passing
		}
	}
	return math.Pow(evenShare, float64(len(conds)))
}

// searchingChains prices sorting some build rows, and finding each probe's place in a run of some length.
func (p *prices) searchingChains(build memo.Size, probes, run float64) float64 {
	sort := build.Rows * (p.sortStep*math.Log2(build.Rows+1) + p.linkRow + p.copyWord*(2+build.Width))
	return sort + probes*(p.mergeRow+searchShare*p.sortStep*math.Log2(run+1))
}

// testing prices the residual of a join that has that many candidate pairs.
func (p Pricing) testing(s *joinSizes, candidates float64, residual operators.Conds) float64 {
	if residual.Empty() {
		return 0
	}
	if !s.kind.GivesRight() {
		// A row tries candidates until one passes.
		tries := max(triesPerRow, 1/max(share(p.expr.Group(), residual), leastResidual))
		candidates = min(candidates, tries*s.sides[physical.Left].Rows+s.sides[physical.Right].Rows)
	}
	return candidates * (p.residualRow + p.condsWork(p.expr.Inputs, residual, evenShare))
}

func (p Pricing) rangeJoin() float64 {
	op, inputs := p.expr.Op.(*physical.RangeJoin), p.expr.Inputs
	s := p.sizes(op.Join.Kind)
	build, probe := s.sides[op.Build], s.sides[1-op.Build]
	bounds, residual := physical.BoundsOf(op.On, inputs[op.Build].Cols(), inputs[1-op.Build].Cols(), nil).Split(op.On)
	candidates := build.Rows * probe.Rows * share(p.expr.Group(), bounds)
	work := p.searchingChains(build, probe.Rows, build.Rows) + p.testing(&s, candidates, residual) + p.output(&s, op.Build)
	if s.kind.GivesRight() {
		work += candidates * p.matchRow
	}
	return work
}

func (p Pricing) topNJoin() float64 {
	op := p.expr.Op.(*physical.TopNJoin)
	s := p.sizes(op.Join.Kind)
	build, probes := s.sides[physical.Right], s.sides[physical.Left].Rows
	run := build.Rows / distinct(p.expr.Inputs[1], op.Keys.Usage().Reads.Intersect(p.expr.InputCols(1)))
	candidates := probes * min(float64(op.Limit.Count), run)
	return build.Rows*p.packed.build + probes*p.packed.probe + p.searchingChains(build, probes, run) +
		candidates*p.matchRow + p.testing(&s, candidates, op.Residual) + p.output(&s, physical.Right)
}

// sortsChains returns the bounds by which a hash join will search its chains, if it will.
func (p *prices) sortsChains(e *memo.Expr, k *keyedJoin) operators.Conds {
	if len(k.Residual) < 2 || e.Op.Def() != physical.HashJoinDef || !p.host.Has(physical.RangeJoinDef) ||
		k.Build == physical.Left && !k.Join.Kind.GivesRight() || !tuning.SortsChains(k.sizes[k.Build], k.sizes[1-k.Build], k.repeats) {
		return nil
	}
	bounds, _ := physical.BoundsOf(k.Residual, e.InputCols(int(k.Build)), e.InputCols(int(1-k.Build)), nil).Split(k.Residual)
	if len(bounds) < 2 {
		return nil
	}
	return bounds
}

// intersectJoin goes through the shortest of each stream row's runs, and gallops after it in the others.
func (p Pricing) intersectJoin() float64 {
	op, probes := p.expr.Op.(*physical.IntersectJoin), p.InputRows(0)
	work, shortest, longest := 0.0, math.Inf(1), 0.0
	for i, input := range p.expr.Inputs[1:] {
		build := memo.Size{Rows: p.InputRows(i + 1), Width: p.Width(input)}
		run := build.Rows / distinct(input, op.Keys[i].Usage().Reads.Intersect(input.Cols()))
		shortest, longest = min(shortest, run), max(longest, run)
		work += p.startup + build.Rows*p.packed.build + probes*(p.packed.probe+uncached(build.Rows)*p.chainMiss) + p.searchingChains(build, probes, 0)
	}
	steps := probes * shortest * float64(len(op.Keys)) * math.Log2(1+max(longest, 1)/max(shortest, 1))
	found := p.Rows() / max(share(p.expr.Group(), op.Residual), leastResidual)
	return work + steps*p.chainRow + found*(p.mergeRow+p.condsWork(p.expr.Inputs, op.Residual, evenShare)) +
		p.Rows()*(p.joinRow+p.selectWord*p.Width(p.expr.Group()))
}
