package memo

import (
	"math"

	"github.com/riffle/riffle/operators"
)

// BeginSearch ends normalization. From here on, what a rule builds joins any group that is known
// to compute the same thing.
func (m *Memo) BeginSearch(root *Group) {
	m.exploring, m.identities = true, make(map[identity]*Group, len(m.groups))
	m.activate(root.find())
	m.repair()
}

// Explore applies the exploration rules to each way of matching an expression that has not been
// tried, and reports whether there was any. It gives up once Work reaches limit.
func (m *Memo) Explore(e *Expr, limit int) (tried bool) {
	if e.state != member || len(e.entry.explore) == 0 {
		return false
	}
	c := &m.rules
	c.target, c.seenUntil, c.limit = e, e.explored, limit
	e.explored = m.clock
	for _, rule := range e.entry.explore {
		if !m.config.Disabled[rule.index] && (c.seenUntil == 0 || changedBelow(e, rule.Depth-1, c.seenUntil)) {
			tried, c.rule = true, rule
			rule.Explore(c, e)
		}
	}
	c.rule, c.target = slot{}, nil
	m.repair()
	return tried
}

// changedBelow reports whether a group within some levels below e has gained a member since a time.
func changedBelow(e *Expr, levels int, since int32) bool {
	if levels <= 0 {
		return false
	}
	for _, input := range e.Inputs {
		if input = input.find(); input.changed > since {
			return true
		}
		for i := 0; levels > 1 && i < len(input.logical); i++ {
			if changedBelow(input.logical[i], levels-1, since) {
				return true
			}
		}
	}
	return false
}

// Implement applies the implementation rules to each way of matching the group's logical members
// that has not been tried.
func (m *Memo) Implement(g *Group) {
	c := &m.rules
	for i := 0; i < len(g.Logical()); i++ {
		e := g.Logical()[i]
		if e.implemented == m.clock {
			continue
		}
		c.target, c.seenUntil, c.limit = e, e.implemented, math.MaxInt
		e.implemented = m.clock
		for _, rule := range e.entry.implement {
			if !m.config.Disabled[rule.index] && (c.seenUntil == 0 || changedBelow(e, rule.Depth-1, c.seenUntil)) {
				c.rule = rule
				rule.Implement(c, e)
			}
		}
	}
	c.rule, c.target = slot{}, nil
}

// Enforcers returns expressions that give the group a property, each with the group as its input.
func (m *Memo) Enforcers(g *Group, property operators.Property) []*Expr {
	var enforcers []*Expr
	for _, rule := range m.config.Library.enforcers {
		if m.config.Disabled[rule.index] {
			continue
		}
		m.rules.rule = rule
		if op := rule.Enforce(&m.rules, g, property); op != nil {
			m.fired[rule.index]++
			e := m.newExpr(op, []*Group{g})
			e.state, e.group = member, g
			enforcers = append(enforcers, e)
		}
	}
	m.rules.rule = slot{}
	return enforcers
}
