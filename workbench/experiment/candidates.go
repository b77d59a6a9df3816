package experiment

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
)

// Origin says how a plan was found.
type Origin string

// The origins, in the order in which plans are taken.
const (
	Chosen   Origin = "chosen"
	RunnerUp Origin = "runner-up"
	True     Origin = "true cardinalities"
	Random   Origin = "random"
)

const (
	// MostPlans are run for a query, of which up to runnersUp are the next cheapest.
	MostPlans, runnersUp = 20, 5
	// mostDraws bounds the search for different random plans of a query that has few.
	mostDraws = 2 * MostPlans
)

// Candidate is one of a query's plans.
type Candidate struct {
	Origin Origin `json:"origin"`
	// Seed is the random_plan that gives a random one.
	Seed uint64 `json:"seed,omitempty"`
	// Cost is 0 for a plan that only true cardinalities lead to, as it was priced by other estimates.
	Cost   float64 `json:"cost,omitempty"`
	Status Status  `json:"status"`
	// Millis is the least of its few runs, or the time at which it was cut off.
	Millis float64 `json:"ms"`

	plan        *operators.Plan
	fingerprint string
}

// candidates returns different plans for a query, the chosen one first. TruePlan may be nil.
func candidates(ctx context.Context, db *riffle.DB, text string, truePlan *operators.Plan) (found []*Candidate, err error) {
	add := func(c Candidate) {
		c.fingerprint = fingerprint(c.plan)
		if c.Origin != True {
			c.Cost = float64(c.plan.Root.Cost)
		}
		if at := slices.IndexFunc(found, func(other *Candidate) bool { return other.fingerprint == c.fingerprint }); at < 0 {
			found = append(found, &c)
		} else if found[at].Cost == 0 {
			found[at].Cost = c.Cost
		}
	}
	best, err := db.Plan(ctx, text, func(s *optimizer.Settings) { s.RunnersUp = runnersUp })
	if err != nil {
		return nil, err
	}
	add(Candidate{Origin: Chosen, plan: best.Search.Plan})
	for _, plan := range best.Search.RunnersUp {
		add(Candidate{Origin: RunnerUp, plan: plan})
	}
	if truePlan != nil {
		add(Candidate{Origin: True, plan: truePlan})
	}
	for seed := uint64(1); seed <= mostDraws && len(found) < MostPlans; seed++ {
		drawn, err := db.Plan(ctx, text, func(s *optimizer.Settings) { s.RandomPlan = seed })
		if err != nil {
			return nil, err
		}
		add(Candidate{Origin: Random, Seed: seed, plan: drawn.Search.Plan})
	}
	return found, nil
}

// truePlan returns the plan that true cardinalities lead to, or nil if they are not counted within limit.
func (o *Options) truePlan(ctx context.Context, db *riffle.DB, text string, limit time.Duration) (plan *operators.Plan, err error) {
	session := db.Session()
	// A subplan that takes much of the time is left to the default estimator.
	const subplanShare = 8
	if err := session.Set("estimator", "true:"+max(limit/subplanShare, time.Millisecond).String()); err != nil {
		return nil, err
	}
	_, err = o.clock().Time(ctx, limit, func(ctx context.Context) error {
		result, err := session.Plan(ctx, text)
		if err == nil {
			plan = result.Search.Plan
		}
		return err
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, nil
	}
	return plan, err
}
