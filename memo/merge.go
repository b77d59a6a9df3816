package memo

import "slices"

// activate makes a group and all below it part of the search: from now on it is found by its
// identity, and told when its inputs merge.
func (m *Memo) activate(g *Group) {
	if g.active {
		return
	}
	g.active = true
	for _, e := range g.logical {
		m.activateInputs(e)
	}
	if known := m.identities[g.identity]; known == nil {
		m.identities[g.identity] = g
	} else if known.Cols() == g.Cols() {
		m.merge(known, g)
	}
}

func (m *Memo) activateInputs(e *Expr) {
	for _, input := range e.Inputs {
		m.activate(input.find())
		if input.mergedTo != nil {
			m.stale = append(m.stale, e)
		}
		input = input.find()
		input.users = append(input.users, e)
	}
}

// merge joins two active groups. The older keeps its properties and its estimate. Expressions
// that use the other are left for repair, so that a rule can go on matching meanwhile.
func (m *Memo) merge(a, b *Group) {
	if a, b = a.find(), b.find(); a == b {
		return
	}
	if b.id < a.id {
		a, b = b, a
	}
	m.clock++
	b.mergedTo, a.changed = a, m.clock
	for _, e := range b.logical {
		e.joined = m.clock
	}
	a.logical, a.physical = append(a.logical, b.logical...), append(a.physical, b.physical...)
	a.users, m.stale = append(a.users, b.users...), append(m.stale, b.users...)
}

// repair interns again the expressions whose inputs have merged. Two that have become the same
// prove their groups equal, which may cause further merges.
func (m *Memo) repair() {
	for len(m.stale) > 0 {
		e := m.stale[len(m.stale)-1]
		m.stale = m.stale[:len(m.stale)-1]
		if e.state != member {
			continue
		}
		m.unlink(e)
		for i, input := range e.Inputs {
			e.Inputs[i] = input.find()
		}
		// Its inputs have members that it has not seen, some of them old. A time before any lets the
		// implementation rules with nested patterns run again, and no others.
		if e.explored = 0; e.implemented != 0 {
			e.implemented = -1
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
}

// dropLater removes the later of two equal members of a group, which keeps its normal form first.
func (m *Memo) dropLater(a, b *Expr) {
	g := a.Group()
	at := max(slices.Index(g.logical, a), slices.Index(g.logical, b))
	dropped := g.logical[at]
	dropped.state = duplicate
	m.unlink(dropped)
	g.logical = slices.Concat(g.logical[:at], g.logical[at+1:])
}
