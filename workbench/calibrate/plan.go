package calibrate

import (
	"context"
	"fmt"
	"strconv"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/search"
)

type plannedTrial struct {
	trial
	plan *operators.Plan
	// amounts says how many of each coefficient the plan's cost holds.
	amounts []float64
}

func planAll(ctx context.Context, db *riffle.DB, names []string) (plans []*plannedTrial, err error) {
	units := make([]*cost.Profile, len(names))
	for j := range names {
		units[j], err = profileOf("", [][]string{{names[j]}}, []float64{1})
		if err != nil {
			return nil, err
		}
	}
	for _, t := range allTrials() {
		p, err := t.planned(ctx, db, units)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", t.sql, err)
		}
		plans = append(plans, p)
	}
	return plans, nil
}

func (t trial) planned(ctx context.Context, db *riffle.DB, units []*cost.Profile) (*plannedTrial, error) {
	settings := optimizer.Settings{CostModel: t.method, DisabledRules: []string{"joinorder"}}
	for _, rule := range db.Optimizer().Rules() {
		if rule.Explore != nil && !rule.Mandatory {
			settings.DisabledRules = append(settings.DisabledRules, rule.Name)
		}
	}
	if t.unfiltered {
		settings.DisabledRules = append(settings.DisabledRules, "runtimefilter")
	}
	plan, err := db.Plan(ctx, t.sql, func(s *optimizer.Settings) { *s = settings })
	if err != nil {
		return nil, err
	}
	return &plannedTrial{trial: t, plan: plan.Search.Plan, amounts: amountsOf(ctx, plan.Search, units, t.unfiltered)}, nil
}

// profileOf returns a profile in which the coefficients of each group have its value, and all others are 0.
func profileOf(machine string, groups [][]string, values []float64) (*cost.Profile, error) {
	coefficients := cost.DefaultProfile().Coefficients()
	for name := range coefficients {
		coefficients[name] = 0
	}
	for j, group := range groups {
		for _, name := range group {
			// More digits would only be noise.
			coefficients[name], _ = strconv.ParseFloat(strconv.FormatFloat(values[j], 'g', 3, 64), 64)
		}
	}
	return cost.NewProfile(machine, coefficients)
}

// amountsOf returns a plan's cost under each of some profiles.
func amountsOf(ctx context.Context, result *optimizer.Result, units []*cost.Profile, unfiltered bool) (amounts []float64) {
	for _, unit := range units {
		prices := cost.Default{}.Begin(ctx, result.Plan.Query, cost.Setup{Profile: unit, NoRuntimeFilters: unfiltered})
		amounts = append(amounts, price(prices.(memo.SituatedCosts), result.Winner, 0))
	}
	return amounts
}

func price(prices memo.SituatedCosts, plan *search.Winner, at memo.Situation) float64 {
	total := float64(prices.CostIn(plan.Expr, at))
	for i, input := range plan.Inputs {
		total += price(prices, input, prices.Below(plan.Expr, at, i))
	}
	return total
}

// Begin implements cost.Model, so that a trial gets the same plan whatever the profile.
func (m method) Begin(ctx context.Context, q *operators.Query, setup cost.Setup) cost.Prices {
	return steered{cost.Default{}.Begin(ctx, q, setup), m}
}

type steered struct {
	memo.JoinCosts
	wanted method
}

// Cost implements cost.Prices. It prefers the wanted method, and then the fewest operators.
func (s steered) Cost(e *memo.Expr) operators.Cost {
	const unwanted = 1000
	switch methodOf(e.Op) {
	case usual:
		return 1
	case s.wanted:
		return 0
	}
	return unwanted
}

func methodOf(op operators.Operator) method {
	switch op := op.(type) {
	case *physical.HashJoin:
		if op.Build == physical.Left {
			return buildLeft
		}
	case *physical.MergeJoin:
		return merge
	case *physical.StreamAggregate:
		return stream
	case *physical.GroupJoin:
		return groupJoin
	case *physical.LookupJoin, *physical.Lookup:
		return lookup
	}
	return usual
}
