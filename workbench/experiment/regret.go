package experiment

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/workbench/measure"
)

// Regrets is how well each configuration chooses among plans.
type Regrets struct {
	Configs []Config       `json:"configurations"`
	Queries []*Regret      `json:"queries"`
	Totals  []RegretsTotal `json:"totals"`
}

// Regret is one query under one configuration.
type Regret struct {
	Query  string `json:"query"`
	Config string `json:"configuration"`
	Status Status `json:"status"`
	Error  string `json:"error,omitempty"`
	// Regret is ChosenMillis over FastestMillis, which are the least of runs made after the fastest was picked.
	Regret        float64 `json:"regret,omitempty"`
	ChosenMillis  float64 `json:"chosen_ms,omitempty"`
	FastestMillis float64 `json:"fastest_ms,omitempty"`
	Fastest       Origin  `json:"fastest,omitempty"`
	// Correlation is Spearman's, of cost with time. Plans that were cut off tie for the last place.
	Correlation *float64 `json:"correlation,omitempty"`
	// Counted tells whether the true cardinalities were counted in time for their plan to take part.
	Counted bool         `json:"true_plan"`
	Plans   []*Candidate `json:"plans"`
	// These are set when the two differ.
	ChosenPlan  string `json:"chosen_plan,omitempty"`
	FastestPlan string `json:"fastest_plan,omitempty"`
}

// RegretsTotal sums up a configuration.
type RegretsTotal struct {
	Config      string   `json:"configuration"`
	Mean        float64  `json:"geometric_mean"`
	Worst       float64  `json:"worst"`
	WorstQuery  string   `json:"worst_query"`
	Correlation *float64 `json:"median_correlation,omitempty"`
	Plans       int      `json:"plans"`
	CutOff      int      `json:"cut_off"`
	TruePlans   int      `json:"true_plans"`
	Faults      int      `json:"faults"`
}

// MeasureRegret runs up to MostPlans plans for each query under each configuration. TrueLimit bounds the
// counting of a query's true cardinalities, and 0 leaves their plan out. If ctx ends, it returns the
// queries that were finished.
func MeasureRegret(ctx context.Context, db *riffle.DB, queries []Query, rivals []Config, options Options, trueLimit time.Duration) (*Regrets, error) {
	configs, opened, err := sessions(db, rivals)
	if err != nil {
		return nil, err
	}
	all := &Regrets{Configs: configs, Queries: []*Regret{}}
	for i, script := range queries {
		options.report(queries, i)
		var done []*Regret
		// The configurations share the true plan and the times of the plans that they have in common.
		var fields []*field
		for j, config := range configs {
			n := 0
			err := eachQuery(ctx, opened[j].Session(), script, func(session *riffle.DB, text string) error {
				r := &Regret{Query: script.Name, Config: config.Name, Status: OK}
				n++
				if n > 1 {
					r.Query = fmt.Sprint(script.Name, ".", n)
				}
				if n > len(fields) {
					fields = append(fields, &field{Options: options, clock: options.clock(), trueLimit: trueLimit, known: map[runKey]run{}})
				}
				r.fail(fields[n-1].measure(ctx, session, text, r))
				done = append(done, r)
				return nil
			})
			if err != nil {
				done = append(done, (&Regret{Query: script.Name, Config: config.Name}).fail(err))
			}
		}
		if ctx.Err() != nil {
			break
		}
		all.Queries = append(all.Queries, done...)
	}
	for _, config := range configs {
		all.Totals = append(all.Totals, all.total(config.Name))
	}
	return all, nil
}

func (r *Regret) fail(err error) *Regret {
	if err != nil {
		r.Error = err.Error()
		if r.Status != Wrong {
			r.Status = statusOf(err)
		}
	}
	return r
}

// CutOff counts the plans that ran out of time or memory.
func (r *Regret) CutOff() int {
	return len(slices.DeleteFunc(slices.Clone(r.Plans), func(c *Candidate) bool { return c.Status == OK }))
}

// leastRanked is the fewest plans whose ranks are worth correlating.
const leastRanked = 3

func (r *Regret) correlate() {
	var costs, times []float64
	for _, c := range r.Plans {
		if c.Cost == 0 {
			continue
		}
		took := c.Millis
		if c.Status != OK {
			took = math.Inf(1)
		}
		costs, times = append(costs, c.Cost), append(times, took)
	}
	if len(costs) >= leastRanked {
		if rho := rankCorrelation(costs, times); !math.IsNaN(rho) {
			r.Correlation = &rho
		}
	}
}

func (r *Regret) setFastest(c *Candidate, chosen *operators.Plan, chosenTime, took time.Duration) {
	r.ChosenMillis, r.Fastest, r.FastestMillis = millis(chosenTime), c.Origin, millis(took)
	r.Regret = float64(chosenTime) / float64(took)
	if c.Origin != Chosen {
		r.ChosenPlan, r.FastestPlan = describe(chosen), describe(c.plan)
	}
}

func (all *Regrets) total(config string) RegretsTotal {
	t := RegretsTotal{Config: config}
	var regrets, correlations []float64
	for _, r := range all.Queries {
		if r.Config != config {
			continue
		}
		if r.Status != OK {
			t.Faults++
			continue
		}
		regrets = append(regrets, r.Regret)
		if r.Regret > t.Worst {
			t.Worst, t.WorstQuery = r.Regret, r.Query
		}
		if r.Correlation != nil {
			correlations = append(correlations, *r.Correlation)
		}
		if r.Counted {
			t.TruePlans++
		}
		t.Plans += len(r.Plans)
		t.CutOff += r.CutOff()
	}
	t.Mean = measure.GeometricMean(regrets)
	if correlations != nil {
		t.Correlation = new(median(correlations))
	}
	return t
}
