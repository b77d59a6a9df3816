package record

import (
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/optimizer/trace"
)

// exploration notes when each logical expression was built, so that the memo's growth can be replayed.
type exploration struct {
	// searching is set once normalization is over.
	searching bool
	// firings are the calls that built something, in order.
	firings []firing
	// builtBy holds an index into firings for each expression.
	builtBy map[*memo.Expr]int
}

// firing is one call of an exploration rule, or all that a phase suggested.
type firing struct {
	rule    string
	order   int
	matched *memo.Expr
}

func (c call) firing() firing { return firing{rule: c.Name, order: c.order, matched: c.expr} }

// noteBuilt credits a new expression to the firing that is under way. The memo does not report new
// expressions, but it shows each to the normalization rules.
func (r *Recorder) noteBuilt(e *memo.Expr) {
	switch {
	case !r.searching:
	case len(r.calls) > 0 && r.calls[0].Kind == "explore":
		r.creditFiring(e, r.calls[0].firing())
	case e.Rule != nil && e.Rule.Phase != nil:
		r.creditFiring(e, firing{rule: e.Rule.Name})
	case len(r.calls) > 0 && r.calls[0].Kind == "normalize" && len(r.firings) > 0:
		// It is a rewrite of what a phase has just suggested.
		r.creditFiring(e, r.firings[len(r.firings)-1])
	}
}

func (x *exploration) creditFiring(e *memo.Expr, by firing) {
	if _, known := x.builtBy[e]; known {
		return
	}
	if len(x.firings) == 0 || x.firings[len(x.firings)-1] != by {
		x.firings = append(x.firings, by)
	}
	x.builtBy[e] = len(x.firings) - 1
}

// explorations lists the firings of which something is left in the memo, and numbers those expressions.
func (s *survey) explorations() (steps []trace.Exploration) {
	added := make([][]*memo.Expr, len(s.firings))
	for _, g := range s.groups {
		for _, e := range g.Logical() {
			if at, built := s.builtBy[e]; built {
				added[at] = append(added[at], e)
			}
		}
	}
	s.dateUnseen(s.found.Root, 0)
	for at, exprs := range added {
		if len(exprs) == 0 {
			continue
		}
		steps = append(steps, trace.Exploration{Rule: s.firings[at].rule})
		for _, e := range exprs {
			s.addedAt[e] = len(steps)
			for _, input := range e.Inputs {
				s.dateUnseen(input, len(steps))
			}
		}
		if matched := s.firings[at].matched; matched != nil {
			steps[len(steps)-1].Group = matched.Group().ID()
			steps[len(steps)-1].Matched = new(s.expr(matched))
		}
	}
	for option := range s.chosen {
		for _, e := range s.ancestry(option.Expr) {
			if step := s.addedAt[e]; step > 0 {
				steps[step-1].Chosen = true
			}
		}
	}
	return steps
}

// dateUnseen gives a step to the expressions at and below g that no firing was seen to build.
func (s *survey) dateUnseen(g *memo.Group, step int) {
	if s.dated[g.ID()] {
		return
	}
	s.dated[g.ID()] = true
	for _, e := range g.Logical() {
		if _, built := s.builtBy[e]; built {
			continue
		}
		s.addedAt[e] = step
		for _, input := range e.Inputs {
			s.dateUnseen(input, step)
		}
	}
}
