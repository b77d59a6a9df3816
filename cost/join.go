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

func (p *prices) join(j *placedJoin) float64 {
	e := j.expr
	s := &joinSizes{rows: j.above.rows(e.Group())}
	for side, input := range e.Inputs {
		s.sides[side] = memo.Size{Rows: j.below[side].rows(input), Width: p.Width(input)}
	}
	if loops, ok := e.Op.(*physical.NestedLoopJoin); ok {
		s.kind = loops.Join.Kind
		return p.nestedLoops(s, p.condsWork(e.Inputs, loops.On, evenShare))
	}
	s.kind, s.pairs = j.Join.Kind, j.pairs*j.above.share()
	if !j.Residual.Empty() {
		tested := s.pairs
		if !s.kind.GivesRight() {
			// The first pair that passes settles a row.
			tested = min(tested, triesPerRow*s.sides[physical.Left].Rows+s.sides[physical.Right].Rows)
		}
		return p.keyedWork(j, s) + tested*(p.residualRow+p.condsWork(e.Inputs, j.Residual, evenShare))
	}
	return p.keyedWork(j, s)
}

const triesPerRow = 2

func (p *prices) keyedWork(j *placedJoin, s *joinSizes) float64 {
	switch op := j.expr.Op.(type) {
	case *physical.GroupJoin:
		return p.groupJoin(op, j, s)
	case *physical.MergeJoin:
		// Dense keys get the index of a hash join, which is the safer choice for its runtime filters.
		if j.table == &p.dense {
			return p.startup + p.hash(j.keyedJoin, s)
		}
		left, right := s.sides[physical.Left], s.sides[physical.Right]
		return (left.Rows+right.Rows)*p.mergeRow + right.Rows*p.copyWord*(1+right.Width) + p.output(s, physical.Right)
	}
	return p.hash(j.keyedJoin, s)
}

// Join implements memo.JoinCosts. It takes a key to be one integer, as most are.
func (p *prices) Join(kind operators.JoinKind, keyed bool, left, right memo.Size, rows float64) operators.Cost {
	left.Rows, right.Rows, rows = max(left.Rows, 1), max(right.Rows, 1), max(rows, 1)
	s := &joinSizes{kind: kind, sides: [2]memo.Size{left, right}, pairs: rows, rows: rows}
	if !keyed {
		return operators.Cost(p.startup + p.nestedLoops(s, p.compare))
	}
	k := &keyedJoin{HashJoin: &physical.HashJoin{}, table: &p.dense}
	k.Build, k.repeats = physical.Right, max(rows/left.Rows, 1)
	work := p.hash(k, s)
	if left.Rows <= right.Rows {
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
	work := build.Rows*(t.build+k.keyWork) + probe.Rows*(t.probe+k.keyWork)
	if t != &p.dense {
		work += (build.Rows + probe.Rows) * far * t.joinMiss
	}
	if k.Build == physical.Right && !s.kind.GivesRight() && k.Residual.Empty() {
		// Only the set of keys is held.
		return work + p.output(s, k.Build)
	}
	// The bitmap alone settles a match, unless the held row is read.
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
	if probe := s.sides[1-build]; (s.kind.GivesRight() || build == physical.Right) && (s.rows < weakestShare*probe.Rows || weakestShare*s.rows > probe.Rows) {
		work += p.selectWord * probe.Width
	}
	return s.rows * work
}
