package memo

import (
	"slices"

	"github.com/riffle/riffle/internal/invariants"
)

// The package's comment follows a merge step by step.

// activate makes a group and all below it part of the search: from now on it is found by its
// identity, and its members are repaired when their inputs merge.
func (m *Memo) activate(g *Group) {
	if g.active {
		return
	}
	g.active = true
	for _, e := range g.logical {
		m.activateInputs(e)
	}

	known := m.identities[g.identity]
	if known == nil {
		m.identities[g.identity] = g
	} else if known.Cols() == g.Cols() {
		m.merge(known, g)
	}
}

func (m *Memo) activateInputs(e *Expr) {
	for _, input := range e.Inputs {
		m.activate(input.find())
		// The input may have merged before e was among its parents.
		if input.mergedInto != nil {
			m.stale = append(m.stale, e)
		}
		input = input.find()
		input.parents = append(input.parents, e)
	}
}

// merge makes two active groups one. The older keeps its id, normal form, properties and estimate.
// The younger's parents are left for repair, so that the running rule can go on matching.
func (m *Memo) merge(a, b *Group) {
	older, younger := a.find(), b.find()
	if older == younger {
		return
	}
	if younger.id < older.id {
		older, younger = younger, older
	}
	if invariants.Enabled {
		m.checkAgrees(younger.Normal(), &younger.props, older)
	}
	younger.mergedInto = older

	// To the older group's parents, the members that it gains are new.
	m.clock++
	older.changedAt = m.clock
	for _, e := range younger.logical {
		e.joinedAt = m.clock
	}

	older.logical = append(older.logical, younger.logical...)
	older.physical = append(older.physical, younger.physical...)
	older.parents = append(older.parents, younger.parents...)
	m.stale = append(m.stale, younger.parents...)
}

// repair interns again the expressions whose inputs have merged. Two that have become the same
// prove their groups equal, which may cause further merges.
func (m *Memo) repair() {
	for len(m.stale) > 0 {
		last := len(m.stale) - 1
		e := m.stale[last]
		m.stale = m.stale[:last]
		if e.state == member {
			m.reintern(e)
		}
	}
}

func (m *Memo) reintern(e *Expr) {
	m.unlink(e)
	for i, input := range e.Inputs {
		e.Inputs[i] = input.find()
	}

	// Its inputs now have the older groups' members, which joined long ago and which it has not seen.
	// Exploring it from the start is harmless, since logical results are interned. Physical ones
	// are not, so only the implementation rules that look at those members may run again.
	e.exploredAt = never
	if e.implementedAt != never {
		e.implementedAt = longAgo
	}

	h := hashOf(e.Op, e.Inputs)
	twin := m.lookup(h, e.Op, e.Inputs)
	if twin != nil && twin.state == member {
		m.activate(twin.Group())
		m.merge(twin.group, e.group)
		m.dropLater(e, twin)
	}
	if e.state == member {
		m.link(e, h)
	}
}

// dropLater removes the later of two equal members of a group, so that the normal form stays first.
func (m *Memo) dropLater(a, b *Expr) {
	g := a.Group()
	at := max(slices.Index(g.logical, a), slices.Index(g.logical, b))
	dropped := g.logical[at]
	dropped.state = duplicate
	m.unlink(dropped)
	// Callers may hold the old list.
	g.logical = slices.Concat(g.logical[:at], g.logical[at+1:])
}
