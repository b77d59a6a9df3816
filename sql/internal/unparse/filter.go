package unparse

import (
	"slices"

	"github.com/riffle/riffle/operators"
)

func (p *printer) filter(b *block, conds operators.Conds) *block {
	if conds.Empty() {
		return b
	}
	if b.grouped && b.groupBy != "" && !b.windowed && b.limit == "" && conds.Safe() && !b.has(conds.Cols(), expr.isCostly) {
		b.having = append(b.having, p.each(conds, scope{b}, p.value)...)
		return b
	}
	b = p.opened(b, conds.Cols())
	p.restrict(b, conds, scope{b})
	return b
}

// restrict adds to a block's WHERE.
func (p *printer) restrict(b *block, conds operators.Conds, in scope) {
	written, known := p.conditions(conds, in, b.known)
	b.where, b.known, b.pinned = append(b.where, written...), known, b.pinned || !conds.Safe()
}

// conditions writes conjuncts, and adds the harmless ones to those that are known to hold. No system
// promises to test conjuncts in order, so one that can fail goes in a CASE behind the others.
func (p *printer) conditions(conds operators.Conds, in scope, known []expr) (written, nowKnown []expr) {
	var fallible []expr
	known = slices.Clip(known)
	for _, cond := range conds {
		e, isKey := p.value(cond, in), false
		if len(in) == 2 {
			var x, y *operators.Scalar
			if x, y, isKey = cond.AsJoinKey(in[0].columns().Set(), in[1].columns().Set()); isKey {
				e = p.joinKey(cond, x, y, in)
			}
		}
		switch {
		case cond.Safe():
			written, known = append(written, e), append(known, e)
		case isKey || len(known)+len(fallible) == 0 || !cond.CanFail():
			written = append(written, e)
		default:
			written = append(written, atom("CASE WHEN "+conjunction(slices.Concat(known, fallible))+" THEN "+e.text+" ELSE false END"))
		}
		if cond.CanFail() && !cond.Volatile() {
			fallible = append(fallible, e)
		}
	}
	return written, known
}
