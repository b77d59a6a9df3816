package memo

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

func hashOf(op operators.Operator, inputs []*Group) operators.Hash {
	h := op.Hash(0)
	for _, input := range inputs {
		h = h.Add(uint64(input.find().id))
	}
	return h
}

func (m *Memo) lookup(h operators.Hash, op operators.Operator, inputs []*Group) *Expr {
	for e := m.exprs[h]; e != nil; e = e.next {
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
	e.hash, e.next = h, m.exprs[h]
	m.exprs[h] = e
}

func (m *Memo) unlink(e *Expr) {
	if m.exprs[e.hash] == e {
		m.exprs[e.hash] = e.next
		return
	}
	for before := m.exprs[e.hash]; before != nil; before = before.next {
		if before.next == e {
			before.next = e.next
			return
		}
	}
}

func (m *Memo) newExpr(op operators.Operator, inputs []*Group) *Expr {
	e := m.exprArena.new()
	e.Op, e.Rule, e.Inputs = op, m.rules.rule.Rule, e.pair[:0]
	for _, input := range inputs {
		e.Inputs = append(e.Inputs, input.find())
	}
	return e
}

// intern returns the group of a logical expression's normal form. A new expression that is normal
// joins target if that is set and has the same columns.
func (m *Memo) intern(op operators.Operator, inputs []*Group, target *Group) *Group {
	m.spend()
	h := hashOf(op, inputs)
	e := m.lookup(h, op, inputs)
	if e == nil {
		e = m.newExpr(op, inputs)
		e.entry = m.entryOf(op)
		m.link(e, h)
		if result := m.rewrite(e); result != nil && e.state == normalizing {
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

func (m *Memo) entryOf(op operators.Operator) *entry {
	e := m.config.Library.operators[op.Def()]
	if e == nil || e.derive == nil {
		panic(types.Errorf(types.InternalError, "%s is not a registered logical operator", op.Def().Name))
	}
	return e
}

// rewrite returns the result of the first normalization rule that applies, or nil.
func (m *Memo) rewrite(e *Expr) (result *Group) {
	outer := m.rules.rule
	m.descend()
	for _, rule := range e.entry.rewrite {
		if m.config.Disabled[rule.index] {
			continue
		}
		m.rules.rule = rule
		result = rule.Normalize(&m.rules, e)
		if result != nil && m.config.Unrunnable != nil && !rule.Mandatory && m.addsUnrunnable(e, result) {
			result = nil
		}
		if result != nil {
			m.fired[rule.index]++
			break
		}
	}
	m.depth--
	m.rules.rule = outer
	return result
}

// place puts a normal expression in a group.
func (m *Memo) place(e *Expr, target *Group) {
	shared := sharedBy(e)
	// A Trim is only ever a way into its target, so it may read less than the target's other members.
	if target != nil && (shared == target.shared || e.Op.Def() == operators.TrimDef) && m.columnsOf(e) == target.Cols() {
		m.join(e, target.find())
		return
	}
	props := m.derive(e)
	id := m.identityOf(e, &props)
	if known := m.identities[id]; known != nil && known.Cols() == props.Cols {
		m.join(e, known.find())
		return
	}
	g := m.groupArena.new()
	g.memo, g.id, g.props, g.identity, g.shared = m, int32(len(m.groups)), props, id, shared
	m.groups = append(m.groups, g)
	m.join(e, g)
	if producer, ok := e.Op.(*operators.CTEProducer); ok {
		if m.producers == nil {
			m.producers = map[operators.CTEID]*Group{}
		}
		m.producers[producer.ID] = g
	}
}

// sharedBy returns the shared subplans that e reads and does not anchor. Two groups that differ in
// these must stay apart even if their rows are equal, or a consumer could turn up outside its anchor.
func sharedBy(e *Expr) (ids operators.ColSet) {
	for _, input := range e.Inputs {
		ids = ids.Union(input.shared)
	}
	switch op := e.Op.(type) {
	case *operators.CTEConsumer:
		return ids.Add(operators.ColID(op.ID))
	case *operators.CTEAnchor:
		return ids.Remove(operators.ColID(op.ID))
	}
	return ids
}

func (m *Memo) join(e *Expr, g *Group) {
	m.clock++
	e.state, e.group, e.joined, g.changed = member, g, m.clock, m.clock
	g.logical = append(g.logical, e)
	if g.active {
		m.activateInputs(e)
	}
}

// columnsOf spares the commonest alternatives, reordered joins, a full derivation.
func (m *Memo) columnsOf(e *Expr) operators.ColSet {
	switch join, ok := operators.JoinTypeOf(e.Op); {
	case !ok || join.Kind == operators.Mark:
		return m.derive(e).Cols
	case join.Kind.GivesRight():
		return e.Inputs[0].Cols().Union(e.Inputs[1].Cols())
	}
	return e.Inputs[0].Cols()
}

func (m *Memo) derive(e *Expr) operators.Props {
	m.inputProps = m.inputProps[:0]
	for _, input := range e.Inputs {
		m.inputProps = append(m.inputProps, input.Props())
	}
	props := e.entry.derive(e.Op, m.inputProps, m)
	usage := operators.UsageOf(e.Op)
	outer, available := props.Outer.Union(usage.Reads), operators.ColSet{}
	props.Volatile, props.CanFail = usage.Volatile, usage.CanFail || e.Op.Def() == operators.SingleJoinDef
	for _, input := range m.inputProps {
		outer, available = outer.Union(input.Outer), available.Union(input.Cols)
		props.Volatile, props.CanFail = props.Volatile || input.Volatile, props.CanFail || input.CanFail
	}
	props.Outer = outer.Minus(available)
	return props
}
