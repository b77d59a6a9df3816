package trial

import (
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// The memo lets an expression stand when the rules come back to it while rewriting it. That ends a
// loop quietly, on a form that depends on where the loop was entered.

// repeats is how often a rule has to fire on one expression to count as never stopping.
const repeats = 8

// opened is an expression that a rule is rewriting.
type opened struct {
	*memo.Expr
	// stops is set when the way back to it leads through a rule that does not fire there again.
	stops bool
}

// rewrite is a scalar's replacement, and the length that probe.fired had before it.
type rewrite struct {
	result *operators.Scalar
	start  int
}

func (p *probe) noteLoop(rules []int) {
	if p.loop == nil {
		p.loop = slices.Compact(slices.Sorted(slices.Values(rules)))
	}
}

// watchReturn is called when a rule has fired on the innermost open expression. Coming back to one
// is harmless if a rule on the way asks Context.Once.
func (p *probe) watchReturn(rule int, c *memo.Context, result *memo.Group, start int) {
	last := len(p.open) - 1
	if p.repeating || !slices.ContainsFunc(p.open, func(o opened) bool { return holds(result, o.Expr) }) {
		return
	}
	end, stops := len(p.fired), false
	p.repeating = true
	for i := 0; i < repeats && !stops; i++ {
		stops = p.rules[rule].Normalize(c, p.open[last].Expr) == nil
	}
	p.repeating = false
	for i := range p.open {
		p.open[i].stops = p.open[i].stops || stops
	}
	if !p.open[last].stops && holds(result, p.open[last].Expr) {
		p.noteLoop(p.fired[start:end])
	}
}

func holds(g *memo.Group, e *memo.Expr) bool {
	normal := g.Normal()
	return normal == e || slices.ContainsFunc(normal.Inputs, func(input *memo.Group) bool { return holds(input, e) })
}

// leadsTo reports whether a scalar holds goal, or has been rewritten to one that does, and from which firing on.
func (p *probe) leadsTo(s, goal *operators.Scalar, start int) (int, bool) {
	if s == goal {
		return start, true
	}
	if next, ok := p.simplified[s]; ok {
		return p.leadsTo(next.result, goal, min(start, next.start))
	}
	for _, arg := range s.Args {
		if from, ok := p.leadsTo(arg, goal, start); ok {
			return from, true
		}
	}
	return 0, false
}
