// Package record makes a trace of a search. It swaps the rules for copies that report to it, so a
// search without a trace runs none of this.
package record

import (
	"slices"
	"time"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer/trace"
	"github.com/riffle/riffle/search"
)

// Recorder watches one search.
type Recorder struct {
	query  *operators.Query
	search search.Config
	rules  []*watched
	// calls are the rules that are running, the innermost last.
	calls []call
	begun int
	steps
	exploration
	// origins says how each expression that is not a normal form came to join its group.
	origins map[*memo.Expr]origin
	// surveying is set once the search is over, while the alternatives that it skipped are costed.
	surveying bool
}

// watched is a rule, with what has been seen of it.
type watched struct {
	trace.Rule
	rule     *memo.Rule
	disabled bool
	time     time.Duration
	// refused holds the first expressions that each guard refused.
	refused [][]subject
}

// origin is a rule and the expression that it matched.
type origin struct {
	rule *watched
	from *memo.Expr
}

// subject is what a rule is applied to. At most one field is set.
type subject struct {
	expr   *memo.Expr
	scalar *operators.Scalar
}

type call struct {
	*watched
	subject
	order  int
	start  time.Time
	nested time.Duration
}

// New installs a Recorder. Rules are those of the memo's library, and then one for each pass.
func New(q *operators.Query, rules []*memo.Rule, derivations map[*operators.Def]operators.PropsFunc, m *memo.Config, s search.Config) *Recorder {
	r := &Recorder{query: q, search: s, origins: map[*memo.Expr]origin{}, steps: steps{known: map[subject]int{}}}
	r.builtBy = map[*memo.Expr]int{}
	var copies []*memo.Rule
	for i, rule := range rules {
		w := &watched{rule: rule, disabled: m.Disabled != nil && m.Disabled[i], refused: make([][]subject, len(rule.Guards))}
		w.Name = rule.Name
		w.Kind = "pass"
		w.Tags = rule.Tags
		if rule.Mandatory {
			w.Tags = append(slices.Clip(w.Tags), "mandatory")
		}
		w.Source = rule.Source
		for _, guard := range rule.Guards {
			w.Guards = append(w.Guards, trace.Guard{Text: guard})
		}
		for j, doc := range rule.GuardDocs {
			w.Guards[j].Doc = doc
		}
		r.rules = append(r.rules, w)
		if i < len(m.Library.Rules()) {
			copies = append(copies, r.reporting(w))
		}
	}
	m.Library, m.OnGuard = memo.NewLibrary(copies, derivations), r.guard
	return r
}

// reporting returns a copy of a rule that reports its calls.
func (r *Recorder) reporting(w *watched) *memo.Rule {
	rule := *w.rule
	switch {
	case rule.Simplify != nil:
		w.Kind, rule.Simplify = "normalize", func(c *memo.Context, s *operators.Scalar) *operators.Scalar {
			r.enter(w, subject{scalar: s})
			result := w.rule.Simplify(c, s)
			if done := r.leave(); result != nil {
				r.rewrote(done, subject{scalar: result})
			}
			return result
		}
	case rule.Normalize != nil:
		w.Kind, rule.Normalize = "normalize", func(c *memo.Context, e *memo.Expr) *memo.Group {
			r.noteBuilt(e)
			r.enter(w, subject{expr: e})
			result := w.rule.Normalize(c, e)
			if done := r.leave(); result != nil {
				r.rewrote(done, subject{expr: result.Normal()})
			}
			return result
		}
	case rule.Phase != nil:
		w.Kind, rule.Phase = "phase", func(c *memo.Context, plan *memo.Group, needed operators.ColSet) *memo.Group {
			r.enter(w, subject{expr: plan.Normal()})
			result := w.rule.Phase(c, plan, needed)
			if done := r.leave(); result != plan && result != nil {
				r.rewrote(done, subject{expr: result.Normal()})
			}
			return result
		}
	case rule.Explore != nil:
		w.Kind, rule.Explore = "explore", r.offering(w, w.rule.Explore, (*memo.Group).Logical)
	case rule.Implement != nil:
		w.Kind, rule.Implement = "implement", r.offering(w, w.rule.Implement, (*memo.Group).Physical)
	case rule.Enforce != nil:
		w.Kind, rule.Enforce = "enforce", func(c *memo.Context, g *memo.Group, property operators.Property) operators.Operator {
			r.enter(w, subject{expr: g.Normal()})
			defer r.leave()
			return w.rule.Enforce(c, g, property)
		}
	}
	return &rule
}

// offering wraps a rule that adds members to a group, and notes which they are.
func (r *Recorder) offering(w *watched, apply func(*memo.Context, *memo.Expr), members func(*memo.Group) []*memo.Expr) func(*memo.Context, *memo.Expr) {
	return func(c *memo.Context, e *memo.Expr) {
		r.searching = true
		before := members(e.Group())
		r.enter(w, subject{expr: e})
		apply(c, e)
		done := r.leave()
		after := members(e.Group())
		if len(after) == len(before) {
			return
		}
		// A merge may have put the newcomers first.
		added := after[len(before):]
		if len(before) > 0 && after[0] != before[0] {
			added = without(after, before)
		}
		for _, member := range added {
			if _, known := r.origins[member]; !known {
				r.origins[member] = origin{w, e}
			}
			// A member that a merge brought in may be older than this call.
			if w.Kind == "explore" && member.Rule != nil && member.Rule.Name == w.Name {
				r.creditFiring(member, done.firing())
			}
		}
	}
}

func without(all, some []*memo.Expr) (rest []*memo.Expr) {
	dropped := map[*memo.Expr]bool{}
	for _, e := range some {
		dropped[e] = true
	}
	for _, e := range all {
		if !dropped[e] {
			rest = append(rest, e)
		}
	}
	return rest
}

func (r *Recorder) enter(w *watched, on subject) {
	r.begun++
	if !r.surveying || w.Kind != "enforce" {
		w.Tried++
	}
	r.calls = append(r.calls, call{watched: w, subject: on, order: r.begun, start: time.Now()})
}

func (r *Recorder) leave() call {
	done := r.calls[len(r.calls)-1]
	elapsed := time.Since(done.start)
	r.calls = r.calls[:len(r.calls)-1]
	if len(r.calls) > 0 {
		r.calls[len(r.calls)-1].nested += elapsed
	}
	if !r.surveying {
		done.time += elapsed - done.nested
	}
	return done
}

const mostExamples = 3

func (r *Recorder) guard(_ *memo.Rule, index int, passed bool) {
	running := &r.calls[len(r.calls)-1]
	switch {
	case index >= len(running.Guards):
	case passed:
		running.Guards[index].Passed++
	default:
		running.Guards[index].Refused++
		if examples := running.refused[index]; len(examples) == 0 || len(examples) < mostExamples && examples[len(examples)-1] != running.subject {
			running.refused[index] = append(examples, running.subject)
		}
	}
}
