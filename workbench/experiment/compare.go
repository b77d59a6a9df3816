package experiment

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/workbench/measure"
)

// Comparison is the times of queries under several configurations, of which the first is the baseline.
type Comparison struct {
	Configs []Config   `json:"configurations"`
	Queries []Compared `json:"queries"`
	// Totals has an entry for each configuration but the baseline.
	Totals []Total `json:"totals"`
}

// Compared is one query's outcome under each configuration.
type Compared struct {
	Query    string     `json:"query"`
	Outcomes []*Outcome `json:"outcomes"`
}

// Outcome is how a query went under a configuration.
type Outcome struct {
	Config string `json:"configuration"`
	Status Status `json:"status"`
	Error  string `json:"error,omitempty"`
	// Millis is the median time with planning, and PlanMillis the median elapsed time of that.
	Millis     float64 `json:"ms"`
	PlanMillis float64 `json:"plan_ms"`
	// Ratio is to the baseline's time in the same rounds. ExecRatio and PlanningRatio are those of its two parts.
	Ratio         *Ratio   `json:"ratio,omitempty"`
	ExecRatio     *Ratio   `json:"exec_ratio,omitempty"`
	PlanningRatio *Ratio   `json:"planning_ratio,omitempty"`
	PlanChanged   bool     `json:"plan_changed"`
	Warnings      []string `json:"warnings,omitempty"`
	// Reoptimized gives the cause of each change of plan in the last run.
	Reoptimized []string `json:"reoptimized,omitempty"`
	// Plan is set for a plan that changed, and for the baseline's then.
	Plan string `json:"plan,omitempty"`

	session     *riffle.DB
	fingerprint string
	times       [parts][]time.Duration
	// allowance is added to the cutoff, which is meant for execution.
	allowance time.Duration
	// settled is set once more runs would tell nothing.
	settled bool
	// logs holds the logarithm of the ratio in each round.
	logs [parts][]float64
}

// part is a part of a run's time.
type part uint8

const (
	whole part = iota
	execution
	planning
	parts
)

// ratios returns the fields for each part's ratio.
func (o *Outcome) ratios() [parts]**Ratio {
	return [...]**Ratio{&o.Ratio, &o.ExecRatio, &o.PlanningRatio}
}

// Compare runs each query under the baseline and the rivals in turn, and checks that their results
// are equal. With changedOnly, a rival that has the baseline's plan is not timed, and has a ratio of 1.
// If ctx ends, it returns the queries that were finished.
func Compare(ctx context.Context, db *riffle.DB, queries []Query, rivals []Config, options Options, changedOnly bool) (*Comparison, error) {
	configs, opened, err := sessions(db, rivals)
	if err != nil {
		return nil, err
	}
	for _, session := range opened[1:] {
		if session.Settings().MemoryLimit == 0 {
			if err := session.Set("memory_limit", strconv.Itoa(rivalMemory>>30)+"GB"); err != nil {
				return nil, err
			}
		}
	}
	c := &Comparison{Configs: configs, Queries: []Compared{}}
	for i, query := range queries {
		options.report(queries, i)
		r := &race{Options: options, clock: options.clock(), query: query}
		for j, config := range configs {
			r.outcomes = append(r.outcomes, &Outcome{Config: config.Name, Status: OK, session: opened[j]})
		}
		r.run(ctx, changedOnly)
		if ctx.Err() != nil {
			break
		}
		c.Queries = append(c.Queries, Compared{query.Name, r.outcomes})
	}
	for i := range rivals {
		c.Totals = append(c.Totals, c.total(i+1, options.Repeats))
	}
	return c, nil
}

// race is one query under all the configurations.
type race struct {
	Options
	clock    measure.Clock
	query    Query
	outcomes []*Outcome
	limit    time.Duration
}

// leastLimit keeps a pause of the machine from passing for a slow plan.
const leastLimit = 200 * time.Millisecond

func (r *race) run(ctx context.Context, changedOnly bool) {
	r.inspect(ctx, changedOnly)
	for round := 1 - max(r.Warmup, 1); round < r.Repeats; round++ {
		// Each takes its turn at going first.
		for i := range r.outcomes {
			o := r.outcomes[(i+max(round, 0))%len(r.outcomes)]
			if o.settled {
				continue
			}
			_, took := r.once(ctx, o)
			for p := whole; p < parts && round >= 0 && o.Status == OK; p++ {
				o.times[p] = append(o.times[p], took[p])
			}
		}
	}
	for _, o := range r.outcomes {
		if o.Status == OK {
			o.Millis, o.PlanMillis = millis(measure.Median(o.times[whole])), millis(measure.Median(o.times[planning]))
		}
		if base := r.outcomes[0]; o != base && base.Status == OK {
			o.compareWith(base)
		}
	}
}

// inspect runs each configuration once, for its plans and its results. That is the first warm-up.
func (r *race) inspect(ctx context.Context, changedOnly bool) {
	base := r.outcomes[0]
	var want []*riffle.Result
	for _, o := range r.outcomes {
		results, took := r.once(ctx, o)
		if o != base && o.Status == Timeout && r.allowForPlanning(ctx, o) {
			results, took = r.once(ctx, o)
		}
		for _, result := range results {
			o.fingerprint += fingerprint(result.Plan)
		}
		if o == base && o.Status == OK {
			want, r.limit = results, max(time.Duration(r.Cutoff*float64(took[whole])), leastLimit)
		}
		if o.Status == Timeout || o.Status == NoMemory {
			o.PlanChanged = o != base && o.plansDiffer(ctx, r.query, want)
		}
		if o.Status != OK {
			continue
		}
		if err := r.check(want, results); err != nil {
			o.Status, o.Error, o.settled = Wrong, err.Error(), true
		}
		o.PlanChanged = want != nil && o.fingerprint != base.fingerprint
		if o.PlanChanged {
			o.Plan, base.Plan = describeAll(results), describeAll(want)
		} else if changedOnly && o != base && want != nil {
			o.settled = true
		}
	}
}

// plansDiffer plans a script that did not finish, and reports whether that gives other plans than the baseline's.
func (o *Outcome) plansDiffer(ctx context.Context, query Query, want []*riffle.Result) (differ bool) {
	var results []*riffle.Result
	err := eachQuery(ctx, o.session.Session(), query, func(session *riffle.DB, text string) error {
		result, err := session.Query(ctx, "EXPLAIN "+text)
		if err == nil {
			differ = differ || len(results) < len(want) && fingerprint(result.Plan) != fingerprint(want[len(results)].Plan)
			results = append(results, result)
		}
		return err
	})
	if differ && err == nil {
		o.Plan = describeAll(results)
	}
	return differ
}

func describeAll(results []*riffle.Result) (text string) {
	for _, result := range results {
		text += describe(result.Plan)
	}
	return text
}

func (r *race) check(want, got []*riffle.Result) error {
	if r.query.Check != nil {
		if _, err := r.query.Check(got); err != nil {
			return err
		}
	}
	for i := range min(len(want), len(got)) {
		if want[i] == got[i] {
			continue
		}
		if err := reference.CompareAnswer(want[i].Plan.Query, want[i].Values(), got[i].Values()); err != nil {
			return fmt.Errorf("the result differs from the baseline's: %w", err)
		}
	}
	return nil
}

// once runs the script, and returns the results of its queries.
func (r *race) once(ctx context.Context, o *Outcome) (results []*riffle.Result, took [parts]time.Duration) {
	limit := r.limit + o.allowance
	if o == r.outcomes[0] || r.Cutoff == 0 {
		limit = 0
	}
	// A SET in the script does not reach the next run.
	session := o.session.Session()
	var run scriptRun
	all, err := r.clock.Time(ctx, limit, func(ctx context.Context) (err error) {
		run, err = runScript(ctx, session, r.query)
		return err
	})
	if err != nil {
		o.Status, o.settled, o.Millis = statusOf(err), true, millis(all)
		if o.Status == Failed {
			o.Error = err.Error()
		}
		dropLeftovers(ctx, session, r.query)
	}
	o.Warnings = run.warnings
	o.Reoptimized = run.reoptimized
	for p, spent := range [parts]time.Duration{all, run.exec, run.plan} {
		took[p] = max(spent, time.Microsecond)
	}
	return run.answers, took
}

// allowForPlanning gives a rival that was cut off the time that it takes to plan, if that is why, and reports whether it did.
func (r *race) allowForPlanning(ctx context.Context, o *Outcome) bool {
	took, err := r.clock.Time(ctx, 0, func(ctx context.Context) error {
		_, err := planScript(ctx, o.session.Session(), r.query)
		return err
	})
	if err != nil || took < r.limit/4 {
		return false
	}
	o.Status, o.settled, o.allowance = OK, false, 3*took
	return true
}

func (o *Outcome) compareWith(base *Outcome) {
	switch {
	case o.Status == Timeout || o.Status == NoMemory:
		o.Ratio = &Ratio{Value: o.Millis / base.Millis, AtLeast: true}
		o.ExecRatio = &Ratio{Value: max(o.Millis-millis(o.allowance), o.Millis/100) / millis(measure.Median(base.times[execution])), AtLeast: true}
	case o.Status != OK:
	case o.times[whole] == nil:
		o.Ratio, o.ExecRatio = &Ratio{Value: 1}, &Ratio{Value: 1}
		o.Millis, o.PlanMillis = base.Millis, base.PlanMillis
	default:
		for p, ratio := range o.ratios() {
			for round, took := range o.times[p] {
				o.logs[p] = append(o.logs[p], math.Log(float64(took)/float64(base.times[p][round])))
			}
			*ratio = ratioOf(o.logs[p])
		}
	}
}
