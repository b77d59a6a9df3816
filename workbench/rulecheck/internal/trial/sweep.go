package trial

import (
	"slices"

	"github.com/riffle/riffle/workbench/rulecheck/internal/reshape"
)

// sweptConstraints is how many other sets of constraints an example is tried under.
const sweptConstraints = 16

// sweep tries the examples under other constraints, and with each hazard at each place.
func (c *checker) sweep(seeds []entry) *Failure {
	// A sweep is the same whatever came before it.
	c.source.Seed(c.Seed, 0)
	for _, e := range seeds {
		for other := e; other.constraints < sweptConstraints; {
			other.constraints++
			if failure := c.tryUntilFired(other, 100, 0); failure != nil {
				return failure
			}
		}
		for _, e.query = range e.varier.Sweep(e.query) {
			if failure := c.tryUntilFired(e, 100, 0); failure != nil {
				return failure
			}
		}
	}
	return nil
}

// sweepMatches does the same for the plan that the pattern matched in each example.
func (c *checker) sweepMatches(seeds []entry) *Failure {
	c.source.Seed(c.Seed, 1)
	for _, e := range seeds {
		if e.first == nil || e.first.match == nil {
			continue
		}
		e.reshaped = reshape.Of(e.first.q, e.first.match)
		if e.reshaped == nil {
			continue
		}
		e = c.alone(e)
		for _, e.reshaped = range append([]*reshape.Plan{e.reshaped}, e.shaper.Sweep(e.reshaped)...) {
			if failure := c.tryUntilFired(e, 100); failure != nil {
				return failure
			}
		}
	}
	return nil
}

// alone returns a match without the rules that led up to it, if the target then still fires.
func (c *checker) alone(e entry) entry {
	bare, without := e, *e.origin
	without.needed, bare.origin = make([]bool, len(c.rules)), &without
	if !slices.Contains(e.needed, true) || !c.plan(c.trialOf(bare, 100), e.stage, noLimit).isNotable() {
		return e
	}
	return bare
}

// varyMatches changes what the pattern has matched, one to three steps at a time.
func (c *checker) varyMatches() *Failure {
	c.source.Seed(c.Seed, 2)
	for i := 0; i < c.Variations/2 && c.matches != nil && c.ctx.Err() == nil; i++ {
		e := c.matches[c.random.IntN(len(c.matches))]
		if other := c.matches[c.random.IntN(len(c.matches))]; other.reshaped.Size() < e.reshaped.Size() {
			e = other
		}
		for range c.steps() {
			e.reshaped = e.shaper.Vary(e.reshaped)
		}
		if c.random.IntN(3) == 0 {
			e.constraints = c.random.Uint64()
		}
		if failure := c.try(e, c.plan(c.trialOf(e, 100), e.stage, noLimit), usualDatabases); failure != nil {
			return failure
		}
	}
	return nil
}

// isNotable reports whether the target fired in a planning, or something went wrong there.
func (p *planned) isNotable() bool {
	return p != nil && (len(p.shapes) > 0 || p.crash != nil || p.loop != nil)
}

// tryUntilFired plans an entry with one share of the other rules off after another, until the target fires.
func (c *checker) tryUntilFired(e entry, percents ...int) *Failure {
	if c.ctx.Err() != nil || c.skips() {
		return nil
	}
	var p *planned
	for _, percent := range percents {
		p = c.plan(c.trialOf(e, percent), e.stage, noLimit)
		if p == nil || p.isNotable() {
			break
		}
	}
	return c.try(e, p, sweepDatabases)
}
