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
	g.serial = int32(len(m.activated))
	m.activated = append(m.activated, g)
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
		e.implementedAt = rematchNested
	}

	// A pattern from above that goes through it has not seen those members either.
	m.clock++
	e.joinedAt = m.clock
	e.Group().changedAt = m.clock

	h := hashOf(e.Op, e.Inputs)
	twin := m.lookup(h, e.Op, e.Inputs)
	switch {
	case twin == nil || twin.state != member:
	case !twin.Group().active:
		m.unlink(twin)
	case twin.Group().freeShared == e.Group().freeShared:
		m.merge(twin.group, e.group)
		m.dropLater(e, twin)
	// One of the two is a Trim in a group that reads more CTEs. A merge would let those be read outside their anchors.
	case freeSharedOf(e) == e.Group().freeShared:
		m.drop(twin)
	default:
		m.drop(e)
	}
	if e.state == member {
		m.link(e, h)
	}
}

// dropLater removes the later of two equal members of a group, so that the normal form stays first.
func (m *Memo) dropLater(a, b *Expr) {
	g := a.Group()
	m.drop(g.logical[max(slices.Index(g.logical, a), slices.Index(g.logical, b))])
}

func (m *Memo) drop(e *Expr) {
	g := e.Group()
	at := slices.Index(g.logical, e)
	e.state = duplicate
	m.unlink(e)
	// Callers may hold the old list.
	g.logical = slices.Concat(g.logical[:at], g.logical[at+1:])
}
