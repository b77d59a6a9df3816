package memo

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// Context is what a rule and its helpers work through. A helper gets it by taking a *Context as
// its first parameter.
type Context struct {
	Query *operators.Query

	memo    *Memo
	rule    slot
	onGuard func(rule *Rule, guard int, passed bool)
	done    map[deed]struct{}
	// target is the expression being explored or implemented.
	target    *Expr
	seenUntil int32
	limit     int
	afresh    bool
}

// Build returns the group of a logical operator applied to inputs, once that is normalized.
func (c *Context) Build(op operators.Operator, inputs ...*Group) *Group {
	return c.memo.intern(op, inputs, nil)
}

// Rewrite returns what a normalization rule makes of a logical operator applied to inputs, or nil
// when none applies. Unlike Build, it then adds nothing to the memo.
func (c *Context) Rewrite(op operators.Operator, inputs ...*Group) *Group {
	e := c.memo.newExpr(op, inputs)
	e.entry = c.memo.entryOf(op)
	return c.memo.rewrite(e)
}

// Yield adds an alternative, logical or physical, to the group of the expression that the rule matched.
func (c *Context) Yield(op operators.Operator, inputs ...*Group) {
	m, g := c.memo, c.target.Group()
	if op.Def().Sort != operators.PhysicalSort {
		c.YieldGroup(m.intern(op, inputs, g))
		return
	}
	m.fired[c.rule.index]++
	e := m.newExpr(op, inputs)
	e.state, e.group = member, g
	g.physical = append(g.physical, e)
}

// YieldGroup records that a group gives the same rows as the expression that the rule matched.
// It may have more columns.
func (c *Context) YieldGroup(equal *Group) {
	m, g := c.memo, c.target.Group()
	m.fired[c.rule.index]++
	if missing := g.Cols().Minus(equal.Cols()); !missing.Empty() {
		panic(types.Errorf(types.InternalError, "its result lacks the columns %s", missing.Describe(c.Query)))
	}
	interchangeable := func() bool { return equal.Cols() == g.Cols() && equal.shared == g.shared }
	if !interchangeable() && equal.shared.SubsetOf(g.shared) {
		equal = m.intern(&operators.Trim{Cols: g.Cols()}, []*Group{equal}, g)
	}
	if interchangeable() {
		m.activate(equal.find())
		m.merge(g, equal)
	}
}

// Members returns the expressions that a nested pattern tries when exploring or implementing.
func (c *Context) Members(g *Group) []*Expr { return g.find().logical }

// Normal returns the one expression that a nested pattern tries when normalizing.
func (c *Context) Normal(g *Group) []*Expr { return g.find().logical[:1] }

// Seen reports whether an exploration or implementation rule should skip these nested
// expressions: it has been given them before, or the budget is spent.
func (c *Context) Seen(nested ...*Expr) bool {
	if c.memo.work >= c.limit {
		return true
	}
	for _, e := range nested {
		if e.joined > c.seenUntil {
			return false
		}
	}
	return true
}

// Guard returns passed, after reporting it as the outcome of one of the rule's guards.
func (c *Context) Guard(id int, passed bool) bool {
	if c.onGuard != nil {
		c.onGuard(c.rule.Rule, id, passed)
	}
	return passed
}

// Exploring reports whether the query's normalization is over, so that what is being normalized
// is something that an exploration rule built.
func (c *Context) Exploring() bool { return c.memo.exploring && !c.afresh }

// Afresh calls build with Exploring false, for an exploration rule that builds a new part of the
// query rather than another form of an existing one.
func (c *Context) Afresh(build func() *Group) *Group {
	defer func(before bool) { c.afresh = before }(c.afresh)
	c.afresh = true
	return build()
}

// Enabled reports whether there is a rule of that name, and it is not turned off.
func (c *Context) Enabled(name string) bool {
	i := slices.IndexFunc(c.memo.config.Library.rules, func(rule *Rule) bool { return rule.Name == name })
	return i >= 0 && !c.memo.config.Disabled[i]
}

type deed struct {
	rule    int
	subject *operators.Scalar
}

// Once reports whether this is the rule's first call for a subject, which may be nil. It keeps a
// rule that adds something from adding it again.
func (c *Context) Once(subject *operators.Scalar) bool {
	key := deed{c.rule.index, subject}
	if _, done := c.done[key]; done {
		return false
	}
	if c.done == nil {
		c.done = map[deed]struct{}{}
	}
	c.done[key] = struct{}{}
	return true
}

// Memo returns the memo that the rule is working on.
func (c *Context) Memo() *Memo { return c.memo }

// Config returns the memo's settings, which the caller must not change.
func (c *Context) Config() *Config { return &c.memo.config }
