package experiment

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/measure"
)

// field times the plans of one query.
type field struct {
	Options
	clock     measure.Clock
	trueLimit time.Duration

	truePlan *operators.Plan
	// want is the first plan's result.
	want  [][]types.Value
	known map[runKey]run
}

type runKey struct {
	fingerprint string
	threads     int
}

// run is the least time that a plan took, or how long it ran before it was stopped.
type run struct {
	took   time.Duration
	status Status
}

const (
	// A plan that takes more than the chosen one's time and patience is cut off at twice that time,
	// if that comes before Options.Cutoff. So slow queries do not take most of the experiment.
	patience = 100 * time.Millisecond
	// A plan is run again, up to mostRuns times, while it has taken under briefRuns in all.
	mostRuns, briefRuns = 3, 30 * time.Millisecond
	// finalists is how many of the plans that seemed faster are timed again beside the chosen one.
	finalists = 2
)

func (f *field) measure(ctx context.Context, db *riffle.DB, text string, r *Regret) (err error) {
	if f.trueLimit > 0 {
		f.truePlan, err = f.Options.truePlan(ctx, db, text, f.trueLimit)
		if err != nil {
			return err
		}
		f.trueLimit = 0
	}
	r.Plans, err = candidates(ctx, db, text, f.truePlan)
	if err != nil {
		return err
	}
	r.Counted = f.truePlan != nil
	chosen, options, limit := r.Plans[0], db.EngineOptions(), db.Settings().StatementTimeout
	for range f.Warmup {
		if _, _, err := f.once(ctx, chosen, options, limit); err != nil {
			return err
		}
	}
	rivalOptions := options
	if db.Settings().MemoryLimit == 0 {
		rivalOptions.MemoryLimit = min(cmp.Or(options.MemoryLimit, rivalMemory), rivalMemory)
	}
	for _, c := range r.Plans {
		if c == chosen {
			err = f.screen(ctx, c, options, limit)
			limit = f.limitFor(f.known[runKey{c.fingerprint, options.Threads}].took, limit)
		} else {
			err = f.screen(ctx, c, rivalOptions, limit)
		}
		if c.Status == Wrong {
			r.Status = Wrong
		}
		if c.Status.IsFault() || c == chosen && err != nil {
			return fmt.Errorf("%s: %w", c.name(), err)
		}
	}
	r.correlate()
	return f.final(ctx, r, options)
}

func (c *Candidate) name() string {
	if c.Origin == Random {
		return fmt.Sprint("the plan of random_plan = ", c.Seed)
	}
	return fmt.Sprintf("the %s plan", c.Origin)
}

func (f *field) limitFor(chosen, timeout time.Duration) time.Duration {
	if f.Cutoff == 0 {
		return timeout
	}
	limit := min(time.Duration(f.Cutoff*float64(chosen)), max(2*chosen, chosen+patience))
	// Below this, the timer could not tell plans apart.
	return max(limit, 5*time.Millisecond)
}

func (f *field) once(ctx context.Context, c *Candidate, options engine.Options, limit time.Duration) (result *engine.Result, took time.Duration, err error) {
	took, err = f.clock.Time(ctx, limit, func(ctx context.Context) (err error) {
		result, err = engine.Run(ctx, c.plan, options)
		return err
	})
	return result, max(took, time.Microsecond), err
}

// screen gives a plan its time, and checks its result.
func (f *field) screen(ctx context.Context, c *Candidate, options engine.Options, limit time.Duration) (err error) {
	key := runKey{c.fingerprint, options.Threads}
	best, known := f.known[key]
	if !known || best.status != OK && (best.took < limit || c.Origin == Chosen) {
		best, err = f.fewRuns(ctx, c, options, limit)
		f.known[key] = best
	}
	c.Status, c.Millis = best.status, millis(best.took)
	if c.Status == OK && c.Origin != Chosen && limit > 0 && best.took > limit {
		c.Status = Timeout
	}
	return err
}

func (f *field) fewRuns(ctx context.Context, c *Candidate, options engine.Options, limit time.Duration) (run, error) {
	result, least, err := f.once(ctx, c, options, limit)
	if err != nil {
		return run{least, statusOf(err)}, err
	}
	if f.want == nil {
		f.want = result.Values()
	} else if err := reference.CompareAnswer(c.plan.Query, f.want, result.Values()); err != nil {
		return run{least, Wrong}, fmt.Errorf("its result differs from the chosen plan's: %w", err)
	}
	for runs, spent := 1, least; runs < mostRuns && spent < briefRuns; runs++ {
		_, took, err := f.once(ctx, c, options, limit)
		spent += took
		if err == nil {
			least = min(least, took)
		}
	}
	return run{least, OK}, nil
}

// final times the chosen plan and those that seemed faster in turn. The least of twenty noisy times
// is too low, so regret comes from these new runs.
func (f *field) final(ctx context.Context, r *Regret, options engine.Options) error {
	chosen := r.Plans[0]
	rivals := slices.DeleteFunc(slices.Clone(r.Plans[1:]), func(c *Candidate) bool { return c.Status != OK || c.Millis >= chosen.Millis })
	if len(rivals) == 0 {
		r.Regret, r.Fastest, r.ChosenMillis, r.FastestMillis = 1, Chosen, chosen.Millis, chosen.Millis
		return nil
	}
	slices.SortStableFunc(rivals, func(a, b *Candidate) int { return cmp.Compare(a.Millis, b.Millis) })
	plans := append([]*Candidate{chosen}, rivals[:min(len(rivals), finalists)]...)
	// A disturbance only adds time, so a plan's least counts.
	least, spent := slices.Repeat([]time.Duration{math.MaxInt64}, len(plans)), time.Duration(0)
	for round := 0; round < f.Repeats || round < mostRuns*f.Repeats && spent < patience; round++ {
		for i := range plans {
			at := (i + round) % len(plans)
			_, took, err := f.once(ctx, plans[at], options, 0)
			if err != nil {
				return err
			}
			least[at], spent = min(least[at], took), spent+took
		}
	}
	fastest := slices.Index(least, slices.Min(least))
	r.setFastest(plans[fastest], chosen.plan, least[0], least[fastest])
	return nil
}
