package cost

import (
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

// joinSizes is what a join's cost depends on.
type joinSizes struct {
	kind        operators.JoinKind
	left, right memo.Size
	rows        float64
}

func (p *prices) join(op physical.Join, left, right memo.Size, rows float64) float64 {
	j := &joinSizes{op.JoinFields().Kind, left, right, rows}
	switch op := op.(type) {
	case *physical.HashJoin:
		return p.hash(j, p.joinTable(op.Keys), op.Build) + p.residual(j, op.Residual)
	case *physical.MergeJoin:
		return right.Rows*(p.mergeRow+p.copyWord*(1+right.Width)) + left.Rows*p.mergeRow + p.output(j) + p.residual(j, op.Residual)
	default:
		return p.nestedLoops(j)
	}
}

func (p *prices) joinTable(keys physical.JoinKeys) *table {
	for _, key := range keys {
		if kind := key.Left.Type.Kind; kind == types.KindText || kind == types.KindBytes {
			return &p.text
		}
	}
	if t := keys[0].Left.Type; len(keys) == 1 && (t.IsInteger() || t == types.Date) {
		return &p.dense
	}
	return &p.number
}

// Join implements memo.JoinCosts. It takes a key to be one integer, as most are.
func (p *prices) Join(kind operators.JoinKind, keyed bool, left, right memo.Size, rows float64) operators.Cost {
	left.Rows, right.Rows = max(left.Rows, 1), max(right.Rows, 1)
	j := &joinSizes{kind, left, right, max(rows, 1)}
	if !keyed {
		return operators.Cost(p.startup + p.nestedLoops(j))
	}
	work := p.hash(j, &p.dense, physical.Right)
	if left.Rows <= right.Rows {
		work = min(work, p.hash(j, &p.dense, physical.Left))
	}
	return operators.Cost(p.startup + work)
}

func (p *prices) hash(j *joinSizes, t *table, side physical.Side) float64 {
	build, probe := j.right, j.left
	if side == physical.Left {
		build, probe = probe, build
	} else if !j.kind.GivesRight() {
		build.Width = 0
	}
	slow := t.slowdown(build.Rows)
	work := build.Rows*(t.build+slow/2+p.copyWord*build.Width) + p.output(j)
	// A probe without a match is mostly turned away by a bitmap or a runtime filter, which stay in the caches.
	work += probe.Rows*(p.dense.probe+t.probe/4) + min(j.rows, probe.Rows)*(t.probe+slow)
	if side == physical.Left && j.kind != operators.Inner {
		work += build.Rows * p.revisitRow
	}
	return work
}

func (p *prices) residual(j *joinSizes, conds operators.Conds) float64 {
	if conds.Empty() {
		return 0
	}
	return j.rows * (p.residualRow + p.condsWork(conds))
}

func (p *prices) nestedLoops(j *joinSizes) float64 {
	return j.right.Rows*(p.dense.build+p.copyWord*j.right.Width) + j.left.Rows*j.right.Rows*p.loopPair + p.output(j)
}

func (p *prices) output(j *joinSizes) float64 {
	if !j.kind.GivesRight() {
		return j.rows * p.passWord * (1 + j.left.Width)
	}
	return j.rows * (p.matchRow + p.passWord*(j.left.Width+j.right.Width))
}
