package optimizer

import (
	"context"
	"errors"
	"sync"

	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/internal/access"
	"github.com/riffle/riffle/internal/invariants"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/search"
	"github.com/riffle/riffle/types"
)

// setup is what one search runs with.
type setup struct {
	memo      memo.Config
	search    search.Config
	passes    []Pass
	estimates cardinality.Estimates
}

// plan searches, and again less strictly if the methods that are turned off leave no plan. Unless hook is
// nil, it may first change the setup.
func (o *Optimizer) plan(ctx context.Context, q *operators.Query, settings Settings, disabled []bool, hook func(*setup)) (*Result, error) {
	for degree := neverUsed; ; degree++ {
		result, err := o.planOnce(ctx, q, settings, disabled, degree, hook)
		refusal, ok := errors.AsType[*types.Error](err)
		if !ok || refusal.State == types.QueryCanceled || degree == usedFreely || len(o.discouraged(settings)) == 0 {
			return result, err
		}
	}
}

// planOnce runs one search, and then the passes.
func (o *Optimizer) planOnce(
	ctx context.Context, q *operators.Query, settings Settings, disabled []bool, degree discouragement, hook func(*setup),
) (result *Result, err error) {
	step := "planning"
	defer func() {
		if cause := recover(); cause != nil {
			result = nil
			err = types.Errorf(types.InternalError, "%s failed: %v", step, cause)
		}
	}()
	with := o.newSetup(ctx, q, settings, disabled)
	if hook != nil {
		hook(with)
	}
	discourage(with, degree)
	deck := installDeck(with, settings)
	m := memo.New(ctx, q, with.memo)
	if deck != nil {
		deck.Memo = m
	}
	found, err := search.Run(m, with.search)
	if err != nil {
		return nil, err
	}

	result = newResult(q, found)
	if settings.Pins {
		result.Pins = o.pins(q, settings, deck.Recorded, found)
	}
	result.Estimator = with.estimates.Report()
	for i, pass := range with.passes {
		if o.passIsOff(i, disabled) {
			continue
		}
		step = "pass " + pass.Name
		if changes := pass.Run(result.Plan); changes > 0 {
			result.Rules[pass.Name] = changes
		}
		// A trace watches the chosen plan alone.
		for _, plan := range result.RunnersUp {
			o.all.Passes[i].Run(plan)
		}
	}

	if invariants.Enabled {
		for _, plan := range append([]*operators.Plan{result.Plan}, result.RunnersUp...) {
			if err := physical.Check(plan); err != nil {
				return nil, err
			}
		}
	}
	return result, nil
}

func newResult(q *operators.Query, found *search.Result) *Result {
	result := &Result{
		Plan: extract(q, found.Winner), Rules: found.Fired(), Exhausted: found.Exhausted, Budget: found.Budget,
		Root: found.Root, Winner: found.Winner, found: found,
	}
	for _, g := range found.Root.Reachable() {
		result.Groups++
		result.Expressions += len(g.Logical())
	}
	for _, winner := range found.RunnersUp {
		result.RunnersUp = append(result.RunnersUp, extract(q, winner))
	}
	return result
}

func (o *Optimizer) passIsOff(pass int, disabled []bool) bool {
	return disabled != nil && disabled[len(o.library.Rules())+pass]
}

// newSetup begins the estimator and the cost model on a query, and hands them to the memo and the search.
func (o *Optimizer) newSetup(ctx context.Context, q *operators.Query, settings Settings, disabled []bool) *setup {
	var estimator cardinality.Estimator = cardinality.Default{}
	if settings.Estimator != nil {
		estimator = settings.Estimator
	}
	estimating := cardinality.Setup{Operators: o.all.Estimates}
	estimates := estimator.Begin(ctx, q, estimating)

	var model cost.Model = cost.Default{}
	if settings.CostModel != nil {
		model = settings.CostModel
	}
	costing := cost.Setup{Profile: settings.CostProfile, Operators: o.all.Costs, NoRuntimeFilters: true, MemoryLimit: settings.MemoryLimit}
	for i, pass := range o.all.Passes {
		if pass.PlacesFilters && !o.passIsOff(i, disabled) {
			costing.NoRuntimeFilters = false
		}
	}
	if o.host != nil {
		costing.Host = o.host.Host
	}
	prices := model.Begin(ctx, q, costing)

	joins := memo.JoinOrdering{
		Enumerator: o.all.Enumerator, Costs: prices, CrossProducts: settings.CrossProducts, Budget: settings.SearchBudget,
		Nanosecond: func() float64 { return nanosecond(prices, cost.Default{}.Begin(ctx, q, costing)) },
	}
	if o.joinsByIndex(disabled) {
		joins.Indexes = sync.OnceValue(func() memo.IndexCosts { return cost.Indexes(q, costing) })
	}
	joins.Batcher, _ = estimates.(memo.Batcher)
	if len(o.repricedJoins) > 0 {
		builtin := costing
		builtin.Operators = nil
		joins.Reprice = o.repricer(prices, model.Begin(ctx, q, builtin))
	}

	with := &setup{passes: o.all.Passes, estimates: estimates}
	with.memo = memo.Config{Library: o.library, Disabled: disabled, Estimate: cardinality.Complete(ctx, q, estimating, estimates), Joins: joins}
	with.memo.Discouraged = o.discouraged(settings)
	with.search = search.Config{
		Costs: cost.Situate(prices, q, costing), Requirements: o.all.Requirements, NoPlan: access.MissingKey,
		Budget: settings.budget, Strategy: o.all.Strategy,
		NoPruning: settings.NoPruning, RandomPlan: settings.RandomPlan, RunnersUp: settings.RunnersUp,
	}
	if o.host != nil {
		o.host.restrict(q, with)
	}
	return with
}
