package cost

import (
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// joinSizes is what a join's cost depends on, after runtime filters.
type joinSizes struct {
	kind  operators.JoinKind
	sides [2]memo.Size
	// pairs counts those whose keys match, and rows those that the join gives.
	pairs, rows float64
}

// triesPerRow is how many pairs a join that asks only whether a row has a match tests, on average.
const triesPerRow = 2

// keyedSizes returns the sizes of a join on keys, and the work of its residual.
func (p Pricing) keyedSizes() (j *placedJoin, s joinSizes, residual float64) {
	j = p.joinAt(p.expr, p.above)
	s = joinSizes{kind: j.Join.Kind, pairs: j.pairs * p.above.share() * p.Demand(), rows: p.Rows()}
	for side, input := range p.expr.Inputs {
		s.sides[side] = memo.Size{Rows: situation{j.below[side], demandOn(p.expr, p.situation, side)}.rows(input), Width: p.Width(input)}
	}
	p.repeat(p.expr, &s, j.Build)
	if j.bounds.Empty() {
		return j, s, p.testing(&s, s.pairs, j.Residual)
	}
	_, rest := j.Residual.Split(j.bounds.Contains)
	s.pairs *= j.withinBounds
	return j, s, p.searchingChains(s.sides[j.Build], s.sides[1-j.Build].Rows, j.repeats) + p.testing(&s, s.pairs, rest)
}

func (p Pricing) hashJoin() float64 {
	j, s, residual := p.keyedSizes()
	return p.hash(j.keyedJoin, &s) + residual
}

func (p Pricing) mergeJoin() float64 {
	j, s, residual := p.keyedSizes()
	// Dense keys get the index of a hash join, which is the safer choice for its runtime filters.
	if j.table == &p.dense {
		return p.startup + p.hash(j.keyedJoin, &s) + residual
	}
	left, right := s.sides[physical.Left], s.sides[physical.Right]
	return (left.Rows+right.Rows)*p.mergeRow + right.Rows*p.copyWord*(1+right.Width) + p.output(&s, physical.Right) + residual +
		p.spillingJoin(right, left)
}

func (p Pricing) nestedLoopJoin() float64 {
	op := p.expr.Op.(*physical.NestedLoopJoin)
	s := p.sizes(op.Join.Kind)
	return p.nestedLoops(&s, p.condsWork(p.expr.Inputs, op.On, evenShare))
}

// Join implements memo.JoinCosts. It takes a key to be one integer, as most are.
func (p *prices) Join(kind operators.JoinKind, keyed bool, left, right memo.Size, rows float64) operators.Cost {
	left.Rows = max(left.Rows, 1)
	right.Rows = max(right.Rows, 1)
	rows = max(rows, 1)
	s := &joinSizes{kind: kind, sides: [2]memo.Size{left, right}, pairs: rows, rows: rows}
	if !keyed {
		return operators.Cost(p.startup + p.nestedLoops(s, p.compare))
	}
	k := &keyedJoin{HashJoin: &physical.HashJoin{}, table: &p.dense}
	k.Build, k.repeats = physical.Right, max(rows/left.Rows, 1)
	work := p.hash(k, s)
	if left.Rows <= right.Rows && (kind == operators.Inner || p.host.Joins(physical.HashJoinDef, kind, physical.Left)) {
		k.Build, k.repeats = physical.Left, max(rows/right.Rows, 1)
		work = min(work, p.hash(k, s))
	}
	return operators.Cost(p.startup + work)
}

// chainedRepeats is the rows for each key from which an index is taken to have chains.
const chainedRepeats = 1.5

func (p *prices) hash(k *keyedJoin, s *joinSizes) float64 {
	build, probe, t := s.sides[k.Build], s.sides[1-k.Build], k.table
	far := uncached(build.Rows)
	work := build.Rows*(t.build+k.keyWork) + probe.Rows*(t.probe+k.keyWork) + p.spillingJoin(build, probe)
	if t != &p.dense {
		work += (build.Rows + probe.Rows) * far * t.joinMiss
	}
	if k.Build == physical.Right && !s.kind.GivesRight() && k.Residual.Empty() {
		// Only the set of keys is kept.
		return work + p.output(s, k.Build)
	}
	// The bitmap alone settles a match, unless the build row is read.
	matches := s.pairs
	if k.Residual.Empty() && (k.Build == physical.Right || s.kind == operators.Inner) {
		matches *= min(build.Width, 1)
	}
	chained := min((k.repeats-1)/(chainedRepeats-1), 1)
	work += build.Rows*p.copyWord*build.Width + matches*p.matchRow + s.pairs*chained*p.chainRow + p.output(s, k.Build)
	if !k.inOrder[k.Build] {
		work += build.Rows*(p.linkRow+far*p.linkMiss) + s.pairs*chained*far*p.chainMiss
	}
	if !k.inOrder[0] || !k.inOrder[1] {
		work += far * (s.pairs*p.dense.joinMiss + s.rows*build.Width*p.gatherMiss)
	}
	if k.Build == physical.Left && s.kind != operators.Inner {
		work += (build.Rows + min(s.pairs, probe.Rows)) * p.revisitRow
	}
	return work
}

// loopShare is the part of its usual work that a scalar takes in a nested loop, where one side is a
// constant and the other stays in the nearest cache.
const loopShare = 0.25

func (p *prices) nestedLoops(s *joinSizes, conds float64) float64 {
	left, right := s.sides[physical.Left], s.sides[physical.Right]
	return right.Rows*(p.dense.build+p.copyWord*right.Width) + left.Rows*right.Rows*(p.loopPair+loopShare*conds) + p.output(s, physical.Right)
}

// output prices the columns that a join gives. They are gathered only where they are read.
func (p *prices) output(s *joinSizes, build physical.Side) float64 {
	work := p.joinRow
	if s.kind.GivesRight() || build == physical.Left {
		work += p.passWord * s.sides[build].Width
	}
	if s.kind.GivesRight() && s.kind != operators.Inner && build == physical.Right {
		work += p.padRow
	}
	// The probing rows' columns go on as they are only if each row is given once.
	const nearlyAll = 0.75
	probe := s.sides[1-build]
	givesProbe := s.kind.GivesRight() || build == physical.Right
	if givesProbe && (s.rows < nearlyAll*probe.Rows || nearlyAll*s.rows > probe.Rows) {
		work += p.selectWord * probe.Width
	}
	return s.rows * work
}
