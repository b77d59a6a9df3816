package optimizer

import (
	"context"
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer/internal/ledger"
	"github.com/riffle/riffle/optimizer/internal/record"
	"github.com/riffle/riffle/optimizer/internal/steer"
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
	return len(s.RowCounts) > 0 || s.Trace || s.RecordEstimates || s.ReplayEstimates != nil
}

// planWatched plans a query under hints, a trace or a ledger of estimates.
func (o *Optimizer) planWatched(ctx context.Context, q *operators.Query, settings Settings, disabled []bool) (*Result, error) {
	var written []*steer.Hint
	for _, count := range settings.RowCounts {
		written = append(written, steer.RowCount(count.Tables, count.Rows))
	}
	hints := steer.Resolve(q, append(written, steer.Parse(q.Hints)...))
	// Every attempt shares the ledger, since a replay has to refuse the same hints.
	book := ledger.New(settings.RecordEstimates, settings.ReplayEstimates)
	attempt := func(shapes []*steer.Hint) (*watchedPlan, error) {
		return o.attempt(ctx, q, settings, disabled, book, hints.Steering(shapes))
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
	for _, hint := range best.steering.Unmet(result.Winner) {
		result.Unmet = append(result.Unmet, Unmet{hint.Text, hint.Problem})
	}
	result.Estimates = book.Close()
	if best.recorder != nil {
		result.Trace, err = best.recorder.Finish(result.found)
		if err != nil {
			return nil, err
		}
	}
	return result, nil
}

type watchedPlan struct {
	result   *Result
	steering *steer.Steering
	recorder *record.Recorder
}

func (o *Optimizer) attempt(
	ctx context.Context, q *operators.Query, settings Settings, disabled []bool, book *ledger.Ledger, steering *steer.Steering,
) (*watchedPlan, error) {
	w := &watchedPlan{steering: steering}
	var err error
	w.result, err = o.plan(ctx, q, settings, disabled, func(with *setup) {
		book.Correct(&with.memo)
		steering.Install(&with.memo, &with.search)
		if !settings.Trace {
			return
		}
		w.recorder = record.New(q, o.Rules(), o.all.Properties, &with.memo, with.search)
		with.passes = slices.Clone(with.passes)
		for i, pass := range with.passes {
			with.passes[i].Run = w.recorder.Pass(pass.Name, pass.Run)
		}
	})
	return w, err
}
