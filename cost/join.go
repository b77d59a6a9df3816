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
	j := joinSizes{op.JoinFields().Kind, left, right, rows}
	switch op := op.(type) {
	case *physical.HashJoin:
		return j.hash(joinTable(op.Keys), op.Build) + j.residual(op.Residual)
	case *physical.MergeJoin:
		return right.Rows*(mergeRow+copyWord*(1+right.Width)) + left.Rows*mergeRow + j.output() + j.residual(op.Residual)
	default:
		return j.nestedLoops()
	}
}

func joinTable(keys physical.JoinKeys) table {
	for _, key := range keys {
		if kind := key.Left.Type.Kind; kind == types.KindText || kind == types.KindBytes {
			return textTable
		}
	}
	if t := keys[0].Left.Type; len(keys) == 1 && (t.IsInteger() || t == types.Date) {
		return denseTable
	}
	return numberTable
}

// Join implements memo.JoinCosts. It takes a key to be one integer, as most are.
func (p *prices) Join(kind operators.JoinKind, keyed bool, left, right memo.Size, rows float64) operators.Cost {
	left.Rows, right.Rows = max(left.Rows, 1), max(right.Rows, 1)
	j := joinSizes{kind, left, right, max(rows, 1)}
	if !keyed {
		return operators.Cost(startup + j.nestedLoops())
	}
	work := j.hash(denseTable, physical.Right)
	if left.Rows <= right.Rows {
		work = min(work, j.hash(denseTable, physical.Left))
	}
	return operators.Cost(startup + work)
}

func (j *joinSizes) hash(t table, side physical.Side) float64 {
	build, probe := j.right, j.left
	if side == physical.Left {
		build, probe = probe, build
	} else if !j.kind.GivesRight() {
		build.Width = 0
	}
	slow := t.slowdown(build.Rows)
	work := build.Rows*(t.build+slow/2+copyWord*build.Width) + j.output()
	// A probe without a match is mostly turned away by a bitmap or a runtime filter, which stay in the caches.
	work += probe.Rows*(denseTable.probe+t.probe/4) + min(j.rows, probe.Rows)*(t.probe+slow)
	if side == physical.Left && j.kind != operators.Inner {
		work += build.Rows * revisitRow
	}
	return work
}

func (j *joinSizes) residual(conds operators.Conds) float64 {
	if conds.Empty() {
		return 0
	}
	return j.rows * (residualRow + condsWork(conds))
}

func (j *joinSizes) nestedLoops() float64 {
	return j.right.Rows*(denseTable.build+copyWord*j.right.Width) + j.left.Rows*j.right.Rows*loopPair + j.output()
}

func (j *joinSizes) output() float64 {
	if !j.kind.GivesRight() {
		return j.rows * passWord * (1 + j.left.Width)
	}
	return j.rows * (matchRow + passWord*(j.left.Width+j.right.Width))
}
