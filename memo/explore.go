package memo

import (
	"math"
	"slices"

	"github.com/riffle/riffle/operators"
)

// BeginSearch ends normalization. From here on, what a rule builds joins any group that is known
// to compute the same thing.
func (m *Memo) BeginSearch(root *Group) {
	m.exploring = true
	m.identities = make(map[identity]*Group, m.groupCount)
	m.activate(root.find())
	m.repair()
}

// AddSuggestions builds the alternatives that phases have suggested so far.
func (m *Memo) AddSuggestions() {
	for _, s := range m.suggestions {
		m.rules.running = application{rule: s.phase}
		s.build()
	}
	m.suggestions, m.rules.running = nil, application{}
	m.repair()
}

// Explore applies the exploration rules to each way of matching an expression that has not been
// tried, and reports whether there was any. It gives up once Work reaches limit.
func (m *Memo) Explore(e *Expr, limit int) (tried bool) {
	if e.state != member || len(e.entry.explore) == 0 {
		return false
	}
	since := e.exploredAt
	e.exploredAt = m.clock
	for _, rule := range e.entry.explore {
		if m.isDue(rule, e, since) {
			tried = true
			m.rules.running = application{rule: rule, target: e, since: since, limit: limit}
			rule.Explore(&m.rules, e)
		}
	}
	m.rules.running = application{}
	m.repair()
	return tried
}

// Unexplored reports whether Explore would try any rule on an expression.
func (m *Memo) Unexplored(e *Expr) bool {
	return e.state == member && slices.ContainsFunc(e.entry.explore, func(rule slot) bool { return m.isDue(rule, e, e.exploredAt) })
}

// Implement applies the implementation rules to each way of matching the group's logical members
// that has not been tried, and reports whether there was any.
func (m *Memo) Implement(g *Group) (tried bool) {
	for i := 0; i < len(g.Logical()); i++ {
		e := g.Logical()[i]
		since := e.implementedAt
		if since == m.clock {
			continue
		}
		e.implementedAt = m.clock
		for _, rule := range e.entry.implement {
			if m.isDue(rule, e, since) {
				tried = true
				m.rules.running = application{rule: rule, target: e, since: since, limit: math.MaxInt}
				rule.Implement(&m.rules, e)
			}
		}
	}
	m.rules.running = application{}
	return tried
}

// These stand for times that are not on the clock, whose first tick is 1.
const (
	// never makes every rule run.
	never = 0
	// rematchNested makes the rules with nested patterns run, on all the members below.
	rematchNested = -1
)

// isDue reports whether a rule has something new to match, on an expression that was last tried at some time.
func (m *Memo) isDue(rule slot, e *Expr, since int32) bool {
	return !m.config.Disabled[rule.index] && (since == never || changedBelow(e, rule.Depth-1, since))
}

// changedBelow reports whether a group within some levels below e has gained a member since a time.
func changedBelow(e *Expr, levels int, since int32) bool {
	if levels <= 0 {
		return false
	}
	for _, input := range e.Inputs {
		input = input.find()
		if input.changedAt > since {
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

// Enforcers returns expressions that give the group a property, each with the group as its input.
// They are made anew each time, and are not among the group's members.
func (m *Memo) Enforcers(g *Group, property operators.Property) []*Expr {
	var enforcers []*Expr
	for _, rule := range m.config.Library.enforcers {
		if m.config.Disabled[rule.index] {
			continue
		}
		m.rules.running = application{rule: rule}
		op := rule.Enforce(&m.rules, g, property)
		if op == nil {
			continue
		}
		m.fired[rule.index]++
		e := m.newExpr(op, []*Group{g})
		e.state, e.group = member, g
		enforcers = append(enforcers, e)
	}
	m.rules.running = application{}
	return enforcers
}
