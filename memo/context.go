package memo

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// Context is what a rule and its helpers work through. A helper gets it by taking a *Context as
// its first parameter.
type Context struct {
	Query *operators.Query

	memo    *Memo
	running application
	// asked records the calls of Once.
	asked map[onceKey]bool
	// replanning is set within Replan.
	replanning bool
}

// application is one call of a rule.
type application struct {
	rule slot
	// The rest is set for an exploration or implementation rule. Target is the expression that it
	// matched, since is when rules last ran on that, and limit is the work at which it must stop.
	target *Expr
	since  int32
	limit  int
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
	m, g := c.memo, c.running.target.Group()
	if op.Def().Sort != operators.PhysicalSort {
		c.YieldGroup(m.intern(op, inputs, g))
		return
	}
	m.fired[c.running.rule.index]++
	e := m.newExpr(op, inputs)
	e.state, e.group = member, g
	g.physical = append(g.physical, e)
}

// YieldGroup records that a group gives the same rows as the expression that the rule matched.
// It may have more columns. It is ignored if it reads a CTE that the expression's group does not.
func (c *Context) YieldGroup(equal *Group) {
	m, g := c.memo, c.running.target.Group()
	m.fired[c.running.rule.index]++
	m.requireColumns(equal, g.Cols())

	// Merged groups must have the same columns, and read the same shared subplans.
	mergeable := func() bool { return equal.Cols() == g.Cols() && equal.freeShared == g.freeShared }
	if !mergeable() && equal.freeShared.SubsetOf(g.freeShared) {
		equal = m.intern(&operators.Trim{Cols: g.Cols()}, []*Group{equal}, g)
	}
	if mergeable() {
		m.activate(equal.find())
		m.merge(g, equal)
	}
}

// Exploring reports whether the query's normalization is over, so that what is being normalized
// is something that an exploration rule built.
func (c *Context) Exploring() bool { return c.memo.exploring && !c.replanning }

type onceKey struct {
	rule    int
	subject *operators.Scalar
}

// Once reports whether this is the rule's first call for a subject, which may be nil. It keeps a
// rule that adds something from adding it again.
func (c *Context) Once(subject *operators.Scalar) bool {
	key := onceKey{c.running.rule.index, subject}
	if c.asked[key] {
		return false
	}
	if c.asked == nil {
		c.asked = map[onceKey]bool{}
	}
	c.asked[key] = true
	return true
}

// Host returns what the plan's executor can run. It is nil when that is everything.
func (c *Context) Host() *physical.Host { return c.memo.config.Host }

// Hinted reports whether a hint may need a group's join done by a method that is not offered otherwise.
func (c *Context) Hinted(join *Group) bool {
	return c.memo.config.Hinted != nil && c.memo.config.Hinted(join)
}

// CheckCanceled ends the planning if its context has ended. A long loop that builds nothing calls it.
func (c *Context) CheckCanceled() { c.memo.CheckCanceled() }

// Discouraged reports whether a method, such as "hashjoin", is turned off, so that rules should offer the others.
func (c *Context) Discouraged(method string) bool {
	return slices.Contains(c.memo.config.Discouraged, method)
}
