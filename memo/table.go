package memo

import (
	"slices"

	"github.com/riffle/riffle/operators"
)

// The table of interned expressions chains those with one hash through Expr.next.

func hashOf(op operators.Operator, inputs []*Group) operators.Hash {
	h := op.Hash(0)
	for _, input := range inputs {
		h = h.Add(uint64(input.ID()))
	}
	return h
}

func (m *Memo) lookup(h operators.Hash, op operators.Operator, inputs []*Group) *Expr {
	for e := m.interned[h]; e != nil; e = e.next {
		if sameGroups(e.Inputs, inputs) && e.Op.Equal(op) {
			return e
		}
	}
	return nil
}

func sameGroups(a, b []*Group) bool {
	return slices.EqualFunc(a, b, func(x, y *Group) bool { return x.find() == y.find() })
}

func (m *Memo) link(e *Expr, h operators.Hash) {
	e.hash, e.next = h, m.interned[h]
	m.interned[h] = e
}

func (m *Memo) unlink(e *Expr) {
	if m.interned[e.hash] == e {
		m.interned[e.hash] = e.next
		return
	}
	for before := m.interned[e.hash]; before != nil; before = before.next {
		if before.next == e {
			before.next = e.next
			return
		}
	}
}
