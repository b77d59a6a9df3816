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
	// Ratio is to the baseline's time in the same rounds.
	Ratio       *Ratio `json:"ratio,omitempty"`
	PlanChanged bool   `json:"plan_changed"`
	// Plan is set for a plan that changed, and for the baseline's then.
	Plan string `json:"plan,omitempty"`

	session          *riffle.DB
	fingerprint      string
	times, planTimes []time.Duration
	// settled is set once more runs would tell nothing.
	settled bool
	// logs holds the logarithm of the ratio in each round.
	logs []float64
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
			if o := r.outcomes[(i+max(round, 0))%len(r.outcomes)]; !o.settled {
				if _, took, planning := r.once(ctx, o); round >= 0 && o.Status == OK {
					o.times, o.planTimes = append(o.times, took), append(o.planTimes, planning)
				}
			}
		}
	}
	for _, o := range r.outcomes {
		if o.Status == OK {
			o.Millis, o.PlanMillis = millis(measure.Median(o.times)), millis(measure.Median(o.planTimes))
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
		results, took, _ := r.once(ctx, o)
		for _, result := range results {
			o.fingerprint += fingerprint(result.Plan)
		}
		if o == base && o.Status == OK {
			want, r.limit = results, max(time.Duration(r.Cutoff*float64(took)), leastLimit)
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
func (r *race) once(ctx context.Context, o *Outcome) (results []*riffle.Result, took, planning time.Duration) {
	limit := r.limit
	if o == r.outcomes[0] || r.Cutoff == 0 {
		limit = 0
	}
	// A SET in the script does not reach the next run.
	session := o.session.Session()
	took, err := r.clock.Time(ctx, limit, func(limited context.Context) error {
		var first error
		for result, err := range session.Run(limited, r.query.Text) {
			if err != nil {
				first = err
				break
			}
			planning += result.PlanTime
			if result.Command == "SELECT" {
				results = append(results, result)
			}
		}
		return first
	})
	if err != nil {
		o.Status, o.settled, o.Millis = statusOf(err), true, millis(took)
		if o.Status == Failed {
			o.Error = err.Error()
		}
		dropLeftovers(ctx, session, r.query)
	}
	return results, max(took, time.Microsecond), planning
}

func (o *Outcome) compareWith(base *Outcome) {
	switch {
	case o.Status == Timeout || o.Status == NoMemory:
		o.Ratio = &Ratio{Value: o.Millis / base.Millis, AtLeast: true}
	case o.Status != OK:
	case o.times == nil:
		o.Ratio, o.Millis, o.PlanMillis = &Ratio{Value: 1}, base.Millis, base.PlanMillis
	default:
		for round, took := range o.times {
			o.logs = append(o.logs, math.Log(float64(took)/float64(base.times[round])))
		}
		o.Ratio = ratioOf(o.logs)
	}
}
