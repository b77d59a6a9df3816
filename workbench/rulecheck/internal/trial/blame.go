package trial

import (
	"slices"
	"sort"

	"github.com/riffle/riffle/operators"
)

// fault is a rule's mistake on one trial, with the rows that the trial's tables hold.
type fault struct {
	// planned is the planning that stopped right after the mistake.
	*planned
	rule int
	// difference is nil for a loop or a crash.
	*difference
	// before is the logical plan that the rule was given, if that is known.
	before *operators.Node
}

// examine looks for a fault in a planning, on the present rows and then on some new ones.
func (c *checker) examine(p *planned, present bool, databases int) *fault {
	switch {
	case p == nil:
		return nil
	case p.loop != nil:
		if slices.Contains(p.loop, c.target) {
			return &fault{planned: p, rule: c.target}
		}
		return &fault{planned: p, rule: p.loop[0]}
	case p.crash != nil && len(p.running) > 0:
		return &fault{planned: p, rule: p.running[len(p.running)-1]}
	case p.crash != nil && len(p.shapes) > 0:
		// A plan that the estimator or the search cannot handle is the fault of a rule that fired.
		return c.blameLogical(p)
	case p.crash != nil && c.rule().Implement != nil:
		// So is a physical operator that the search cannot handle.
		t := p.trial
		t.off = slices.Clone(t.off)
		t.off[c.target] = true
		if other := c.plan(t, implementing, noLimit); other != nil && other.crash == nil {
			return &fault{planned: p, rule: c.target}
		}
		return nil
	case len(p.shapes) == 0:
		return nil
	}
	x := c.compare(p)
	var found *difference
	if present {
		found = x.differs()
	}
	if found == nil {
		found = x.search(databases)
	}
	switch {
	case found == nil:
		return nil
	case p.physical != nil:
		return c.blamePhysical(p, found)
	}
	return c.blameLogical(p)
}

// wrong returns what is wrong with a planning on the present rows, whichever rule is at fault.
func (c *checker) wrong(p *planned) *fault {
	switch {
	case p == nil || p.loop != nil:
		return nil
	case p.crash != nil:
		return &fault{planned: p, rule: p.lastTried}
	}
	if found := c.compare(p).differs(); found != nil {
		return &fault{planned: p, rule: p.lastTried, difference: found}
	}
	return nil
}

// blameLogical finds the application of a rule before which the plans are right, and after which one is wrong.
func (c *checker) blameLogical(p *planned) *fault {
	upTo := min(p.stage, exploring)
	fuel := sort.Search(p.attempts+1, func(fuel int) bool { return c.wrong(c.plan(p.trial, upTo, fuel)) != nil })
	if fuel == 0 || fuel > p.attempts {
		return nil
	}
	f := c.wrong(c.plan(p.trial, upTo, fuel))
	// The same query gets the same columns each time that it is planned.
	if before := c.plan(p.trial, upTo, fuel-1); f != nil && before != nil && before.root != nil {
		f.before = treeOf(before.root.Normal())
	}
	return f
}

// blamePhysical blames the target for a wrong physical plan, unless a logical rule or another
// implementation is to blame.
func (c *checker) blamePhysical(p *planned, found *difference) *fault {
	if f := c.blameLogical(p); f != nil {
		return f
	}
	without := func(rule int) *planned {
		t := p.trial
		t.avoid = c.rules[rule]
		if isPass(t.avoid) {
			t.off = slices.Clone(t.off)
			t.off[rule] = true
		}
		if other := c.plan(t, implementing, noLimit); other != nil && !slices.Contains(other.implementers, rule) {
			return other
		}
		return nil
	}
	if other := without(c.target); other != nil && c.wrong(other) != nil {
		return nil
	}
	for _, rule := range p.implementers {
		if other := without(rule); other != nil && len(other.shapes) >= len(p.shapes) && c.wrong(other) == nil {
			return nil
		}
	}
	return &fault{planned: p, rule: c.target, difference: found}
}
