package memo

import (
	"github.com/riffle/riffle/internal/invariants"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// intern returns the group of a logical expression's normal form. A new expression that is normal
// joins target if that is set and has the same columns.
func (m *Memo) intern(op operators.Operator, inputs []*Group, target *Group) *Group {
	m.spend()
	h := hashOf(op, inputs)
	e := m.lookup(h, op, inputs)
	if e != nil && m.exploring && e.state != normalizing && !e.Group().active {
		// Normalization left it behind. Reviving its group would make the search depend on how the query was written.
		m.unlink(e)
		e = nil
	}
	if e == nil {
		e = m.newExpr(op, inputs)
		e.entry = m.entryOf(op)
		// It goes in the table before rules run, so that rules which undo each other find it and stop.
		m.link(e, h)
		result := m.rewrite(e)
		if result != nil && e.state == normalizing {
			e.state, e.group = replaced, result
		}
	}
	// Either no rule applied, or the rules have come round to an expression that they were still
	// rewriting. Both ways it stands as it is.
	if e.state == normalizing {
		m.place(e, target)
	}
	if m.exploring {
		m.activate(e.Group())
	}
	return e.Group()
}

// rewrite returns the result of the first normalization rule that applies, or nil.
func (m *Memo) rewrite(e *Expr) (result *Group) {
	outer := m.rules.running.rule
	m.descend()
	for _, rule := range e.entry.rewrite {
		if m.config.Disabled[rule.index] {
			continue
		}
		m.rules.running.rule = rule
		result = rule.Normalize(&m.rules, e)
		if result != nil && !rule.Mandatory && m.addsUnrunnable(e, result) {
			result = nil
		}
		if result != nil {
			m.fired[rule.index]++
			break
		}
	}
	m.depth--
	m.rules.running.rule = outer
	return result
}

// place puts a normal expression in target, or else in the group with its identity, or else in a new one.
func (m *Memo) place(e *Expr, target *Group) {
	freeShared := freeSharedOf(e)
	// A Trim may read fewer CTEs than its group does.
	if target != nil && (freeShared == target.freeShared || e.Op.Def() == operators.TrimDef) && m.columnsOf(e) == target.Cols() {
		m.addMember(e, target.find())
		return
	}

	props := m.derive(e)
	id := m.identityOf(e, &props)
	if known := m.identities[id]; known != nil && known.Cols() == props.Cols {
		m.addMember(e, known.find())
		return
	}

	g := m.groups.new()
	g.memo, g.id = m, m.newID()
	g.logical, g.physical, g.parents = g.logicalStorage[:0], g.physicalStorage[:0], g.parentStorage[:0]
	g.props, g.identity, g.freeShared = props, id, freeShared
	m.addMember(e, g)
	m.noteProducer(g)
}

func (m *Memo) addMember(e *Expr, g *Group) {
	if invariants.Enabled && len(g.logical) > 0 {
		m.checkAgrees(e, new(m.derive(e)), g)
	}
	m.clock++
	e.state, e.group, e.joinedAt = member, g, m.clock
	g.logical, g.changedAt = append(g.logical, e), m.clock
	if g.active {
		m.activateInputs(e)
	}
}

func (m *Memo) newExpr(op operators.Operator, inputs []*Group) *Expr {
	e := m.exprs.new()
	e.Op, e.Rule, e.Inputs = op, m.ActiveRule(), e.inputStorage[:0]
	for _, input := range inputs {
		e.Inputs = append(e.Inputs, input.find())
	}
	return e
}

func (m *Memo) entryOf(op operators.Operator) *entry {
	e := m.config.Library.operators[op.Def()]
	if e == nil || e.derive == nil {
		panic(types.Errorf(types.InternalError, "%s is not a registered logical operator", op.Def().Name))
	}
	return e
}

// columnsOf spares the commonest alternatives, reordered joins, a full derivation.
func (m *Memo) columnsOf(e *Expr) operators.ColSet {
	join, ok := operators.JoinTypeOf(e.Op)
	switch {
	case !ok || join.Kind == operators.Mark:
		return m.derive(e).Cols
	case join.Kind.GivesRight():
		return e.Inputs[0].Cols().Union(e.Inputs[1].Cols())
	}
	return e.Inputs[0].Cols()
}

// derive returns an expression's logical properties: its operator's own, and those that follow from
// what any operator mentions.
func (m *Memo) derive(e *Expr) operators.Props {
	m.inputProps = m.inputProps[:0]
	for _, input := range e.Inputs {
		m.inputProps = append(m.inputProps, input.Props())
	}
	props := e.entry.derive(e.Op, m.inputProps, propsEnv{m})

	usage := operators.UsageOf(e.Op)
	props.Volatile = usage.Volatile
	props.CanFail = props.CanFail || usage.CanFail
	read := props.Outer.Union(usage.Reads)
	var given operators.ColSet
	for _, input := range m.inputProps {
		props.Volatile = props.Volatile || input.Volatile
		props.CanFail = props.CanFail || input.CanFail
		read = read.Union(input.Outer)
		given = given.Union(input.Cols)
	}
	props.Outer = read.Minus(given)
	return props
}
