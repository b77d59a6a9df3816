package memo

// These methods are for the code that the rule compiler writes.

// Members returns the expressions that a nested pattern tries when exploring or implementing.
func (c *Context) Members(g *Group) []*Expr { return g.find().logical }

// Normal returns the one expression that a nested pattern tries when normalizing.
func (c *Context) Normal(g *Group) []*Expr { return g.find().logical[:1] }

// Seen reports whether an exploration or implementation rule should skip these nested
// expressions: it has been given them before, or the budget is spent.
func (c *Context) Seen(nested ...*Expr) bool {
	if c.memo.work >= c.running.limit {
		return true
	}
	for _, e := range nested {
		if e.joinedAt > c.running.since {
			return false
		}
	}
	return true
}

// Guard returns passed, after reporting it as the outcome of one of the rule's guards.
func (c *Context) Guard(id int, passed bool) bool {
	if report := c.memo.config.OnGuard; report != nil {
		report(c.running.rule.Rule, id, passed)
	}
	return passed
}
