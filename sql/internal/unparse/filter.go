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

// conditions writes conjuncts, and adds them to those that are known to hold. No system promises
// to test conjuncts in order, so one that can fail goes in a CASE behind the others.
func (p *printer) conditions(conds operators.Conds, in scope, known []expr) (written, nowKnown []expr) {
	known = slices.Clip(known)
	for _, cond := range conds {
		e, isKey := p.value(cond, in), false
		if len(in) == 2 {
			var x, y *operators.Scalar
			x, y, isKey = cond.AsJoinKey(in[0].columns().Set(), in[1].columns().Set())
			if isKey {
				e = p.joinKey(cond, x, y, in)
			}
		}
		if isKey || len(known) == 0 || !cond.CanFail() {
			written = append(written, e)
		} else {
			written = append(written, guarded(e, known))
		}
		e.costly = cond.CanFail()
		if !cond.Volatile() {
			known = append(known, e)
		}
	}
	return written, known
}

// guarded tests the harmless guards, then each of the others in turn, and then e.
func guarded(e expr, guards []expr) expr {
	for _, guard := range slices.Backward(guards) {
		if guard.costly {
			e = onlyIf(guard.text, e)
		}
	}
	if harmless := slices.DeleteFunc(slices.Clone(guards), expr.isCostly); len(harmless) > 0 {
		return onlyIf(conjunction(harmless), e)
	}
	return e
}

func onlyIf(cond string, e expr) expr {
	return atom("CASE WHEN " + cond + " THEN " + e.text + " ELSE false END")
}
