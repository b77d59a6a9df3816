package optimizer

import (
	"context"
	"slices"
	"strings"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer/internal/ledger"
	"github.com/riffle/riffle/optimizer/internal/record"
	"github.com/riffle/riffle/optimizer/internal/steer"
	"github.com/riffle/riffle/search"
)

// RowCount gives the rows of the join of some tables, after all the filters on them. The estimates
// for more tables than these are corrected by the same factor.
type RowCount struct {
	// Tables holds names as hints do: a table's alias if it has one.
	Tables []string `json:"tables"`
	Rows   float64  `json:"rows"`
}

// Unmet is a hint or a RowCount that the plan does not follow.
type Unmet struct {
	Hint   string `json:"hint"`
	Reason string `json:"reason"`
}

// String returns the hint and the reason.
func (u Unmet) String() string { return "hint " + u.Hint + " is not met: " + u.Reason }

// watched reports whether a search needs any hook. One that does not pays nothing for them.
func (s Settings) watched() bool {
	return s.Hints != "" || len(s.RowCounts) > 0 || s.Trace || s.RecordEstimates || s.ReplayEstimates != nil
}

// planWatched plans a query under hints, a trace or a ledger of estimates.
func (o *Optimizer) planWatched(ctx context.Context, q *operators.Query, settings Settings, disabled []bool) (*Result, error) {
	var written []*steer.Hint
	for _, count := range settings.RowCounts {
		written = append(written, steer.RowCount(count.Tables, count.Rows))
	}
	written = slices.Concat(written, steer.Parse(settings.Hints), steer.Parse(q.Hints))
	use, written, aside := o.setAside(written, settings)
	hints := steer.Resolve(q, written)
	// Every attempt shares the ledger, since a replay has to refuse the same hints.
	book := ledger.New(settings.RecordEstimates, settings.ReplayEstimates)
	attempt := func(shapes []*steer.Hint) (*watchedPlan, error) {
		return o.attempt(ctx, q, settings, disabled, book, hints.Steering(shapes), use)
	}
	shapes := hints.Shapes()
	best, err := attempt(shapes)
	if err != nil && len(shapes) > 0 {
		// No plan meets them all, so each is kept if a plan meets it along with those kept before.
		best, err = attempt(nil)
		var kept []*steer.Hint
		for i := 0; err == nil && i < len(shapes); i++ {
			if better, refused := attempt(append(slices.Clip(kept), shapes[i])); refused == nil {
				best, kept = better, append(kept, shapes[i])
			} else if ctx.Err() != nil {
				err = refused
			}
		}
	}
	if err != nil {
		return nil, err
	}
	result := best.result
	if use != nil && !best.used(use.Rule) {
		use.Problem = "the search found no plan that the rule had a part in; EXPLAIN (WHY " + use.Rule + ") says why"
		aside = append(aside, use)
	}
	for _, hint := range append(aside, best.steering.Unmet(result.Winner)...) {
		result.Unmet = append(result.Unmet, Unmet{hint.Text, hint.Problem})
	}
	result.Estimates = book.Close()
	if settings.Trace {
		result.Trace, err = best.recorder.Finish(result.found)
		if err != nil {
			return nil, err
		}
	}
	return result, nil
}

// setAside sorts hints into the Use hint to follow if there is one, those that steer the search, and those that cannot be followed.
func (o *Optimizer) setAside(hints []*steer.Hint, settings Settings) (use *steer.Hint, steering, unmet []*steer.Hint) {
	rules := o.Rules()
	for _, hint := range hints {
		at := slices.IndexFunc(rules, func(rule *memo.Rule) bool { return strings.EqualFold(rule.Name, hint.Rule) })
		switch {
		case hint.IsPin():
		case settings.pinned != nil && !hint.IsRows():
			hint.Problem = "the pin decides the plan"
			unmet = append(unmet, hint)
		case hint.Rule == "":
			steering = append(steering, hint)
		case at < 0:
			hint.Problem = "there is no such rule"
			unmet = append(unmet, hint)
		default:
			if use != nil {
				use.Problem = "only the last Use hint is followed"
				unmet = append(unmet, use)
			}
			use = hint
			use.Rule = rules[at].Name
		}
	}
	return use, steering, unmet
}

type watchedPlan struct {
	result   *Result
	steering *steer.Steering
	recorder *record.Recorder
	// rewrites holds the rules that offer no alternative. Such a rule has a part in every plan if it fires.
	rewrites map[string]bool
}

// used reports whether a rule had a part in the plan.
func (w *watchedPlan) used(rule string) bool {
	if w.rewrites[rule] {
		return w.result.Rules[rule] > 0
	}
	for queue := []*search.Winner{w.result.Winner}; len(queue) > 0; queue = append(queue[1:], queue[0].Inputs...) {
		if slices.Contains(w.recorder.Contributors(queue[0].Expr), rule) {
			return true
		}
	}
	return false
}

func (o *Optimizer) attempt(
	ctx context.Context, q *operators.Query, settings Settings, disabled []bool, book *ledger.Ledger, steering *steer.Steering, use *steer.Hint,
) (*watchedPlan, error) {
	w := &watchedPlan{steering: steering, rewrites: map[string]bool{}}
	for _, rule := range o.Rules() {
		w.rewrites[rule.Name] = rule.Explore == nil && rule.Implement == nil && rule.Enforce == nil
	}
	var err error
	w.result, err = o.plan(ctx, q, settings, disabled, func(with *setup) {
		book.Correct(&with.memo)
		steering.Install(&with.memo, &with.search)
		if !settings.Trace && use == nil {
			return
		}
		w.recorder = record.New(q, o.Rules(), o.all.Properties, &with.memo, with.search)
		if use != nil && !w.rewrites[use.Rule] {
			with.search.Through = func(e *memo.Expr) bool { return slices.Contains(w.recorder.Contributors(e), use.Rule) }
		}
		with.passes = slices.Clone(with.passes)
		for i, pass := range with.passes {
			with.passes[i].Run = w.recorder.Pass(pass.Name, pass.Run)
		}
	})
	return w, err
}
