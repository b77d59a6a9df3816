// Package optimizer turns a logical plan into the cheapest physical plan that it can find. A system
// with its own engine needs no more of Riffle than this, operators and catalog: it says what it
// can run in Pack.Host, and makes queries with package build or package sql.
package optimizer

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/internal/access"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer/trace"
	"github.com/riffle/riffle/search"
	"github.com/riffle/riffle/types"
)

// Optimizer plans queries. It does not change once made, and serves many goroutines at once.
type Optimizer struct {
	all     Pack
	library *memo.Library
	// host is nil when plans may hold any operator.
	host *host
}

// New returns an optimizer with the built-in rules and operators, and then those of packs.
func New(packs ...Pack) (*Optimizer, error) {
	o := &Optimizer{}
	for _, pack := range append([]Pack{builtins()}, packs...) {
		if err := o.all.add(pack); err != nil {
			return nil, err
		}
	}
	o.library = memo.NewLibrary(o.all.Rules, o.all.Properties)
	if o.all.Host == nil {
		return o, nil
	}
	if !o.all.Host.RuntimeFilters {
		o.all.Passes = slices.DeleteFunc(o.all.Passes, func(pass Pass) bool { return pass.Name == runtimeFilterPass })
	}
	var err error
	if o.host, err = newHost(o.all.Host, packs); err != nil {
		return nil, err
	}
	return o, nil
}

// Rules returns the rules in the order in which they are tried. The passes follow, each as a rule with no pattern.
func (o *Optimizer) Rules() []*memo.Rule {
	rules := slices.Clone(o.all.Rules)
	for _, pass := range o.all.Passes {
		rules = append(rules, &memo.Rule{Name: pass.Name, Doc: pass.Doc, Tags: pass.Tags, Examples: pass.Examples})
	}
	return rules
}

// Tags returns the tags of all the rules, in order.
func (o *Optimizer) Tags() []string {
	tags := map[string]bool{}
	for _, rule := range o.Rules() {
		for _, tag := range rule.Tags {
			tags[tag] = true
		}
	}
	return slices.Sorted(maps.Keys(tags))
}

// Result is a plan, and what it took to find it.
type Result struct {
	Plan *operators.Plan
	// RunnersUp are the next cheapest plans, as many as the settings ask for. Each differs from the
	// cheapest in one choice, and costs at least 1% more than the one before.
	RunnersUp []*operators.Plan
	// Rules counts how often each rule fired, leaving out those that did not.
	Rules map[string]int
	// Groups and Expressions count the memo's groups and their logical members.
	Groups, Expressions int
	// Exhausted reports whether the rules ran out before the budget did.
	Exhausted bool
	// Budget is the work that exploration was allowed, in the units of Settings.SearchBudget.
	Budget int
	// Estimator says how often an estimator that counts subplans was asked, and how long it took.
	Estimator cardinality.Report
	// Root is the memo's group for the whole query.
	Root *memo.Group
	// Unmet lists the hints and row counts that had no effect on the plan.
	Unmet []Unmet
	// Trace and Estimates are set when the settings ask for them.
	Trace     *trace.Trace
	Estimates map[string]float64

	found *search.Result
}

// Optimize plans a query. It adds columns and scalars to q, and leaves q.Root as it is.
func (o *Optimizer) Optimize(ctx context.Context, q *operators.Query, settings Settings) (*Result, error) {
	disabled, err := o.resolve(settings)
	if err != nil {
		return nil, err
	}
	if q == nil || q.Root == nil || q.Root.Op.Def() != operators.OutputDef {
		return nil, types.Errorf(types.InvalidParameter, "a query's root must be an Output")
	}
	result, err := o.planWith(ctx, q, settings, disabled)
	if disabled != nil && errors.Is(err, access.ErrMissingKey) {
		// The rules that bring a source its key are not optional for this query.
		return o.planWith(ctx, q, settings, nil)
	}
	return result, err
}

func (o *Optimizer) planWith(ctx context.Context, q *operators.Query, settings Settings, disabled []bool) (*Result, error) {
	if q.Hints != "" || settings.watched() {
		return o.planWatched(ctx, q, settings, disabled)
	}
	return o.plan(ctx, q, settings, disabled, nil)
}

// setup is what one search runs with.
type setup struct {
	memo   memo.Config
	search search.Config
	passes []Pass
}

// plan runs one search. Unless hook is nil, it may first change the setup.
func (o *Optimizer) plan(ctx context.Context, q *operators.Query, settings Settings, disabled []bool, hook func(setup) setup) (result *Result, err error) {
	step := "planning"
	defer func() {
		if cause := recover(); cause != nil {
			result, err = nil, types.Errorf(types.InternalError, "%s failed: %v", step, cause)
		}
	}()
	estimator, model := settings.Estimator, settings.CostModel
	if estimator == nil {
		estimator = cardinality.Default{}
	}
	if model == nil {
		model = cost.Default{}
	}
	prices := model.Begin(ctx, q, cost.Setup{Profile: settings.CostProfile, Operators: o.all.Costs, NoRuntimeFilters: !o.runs(runtimeFilterPass, disabled)})
	estimates := estimator.Begin(ctx, q, cardinality.Setup{Operators: o.all.Estimates})
	with := setup{passes: o.all.Passes}
	with.memo = memo.Config{
		Library: o.library, Disabled: disabled, Estimate: orPanic(estimates), JoinCosts: prices,
		CrossProducts: settings.CrossProducts, Budget: settings.SearchBudget, Enumerator: o.all.Enumerator,
	}
	if batcher, ok := estimates.(cardinality.Batcher); ok {
		with.memo.Prepare = func(groups []*memo.Group) {
			if err := batcher.Prepare(groups); err != nil {
				panic(err)
			}
		}
	}
	with.search = search.Config{
		Cost: prices.Cost, Requirements: o.all.Requirements, NoPlan: access.MissingKey,
		Budget: settings.SearchBudget, NoPruning: settings.NoPruning, RandomPlan: settings.RandomPlan, RunnersUp: settings.RunnersUp,
	}
	with.search.Situated, _ = prices.(memo.SituatedCosts)
	if o.host != nil {
		o.host.restrict(&with)
	}
	if hook != nil {
		with = hook(with)
	}
	m := memo.New(ctx, q, with.memo)
	found, err := search.Run(m, with.search)
	if err != nil {
		return nil, err
	}
	result = &Result{Plan: extract(q, found.Winner), Rules: m.Fired(), Exhausted: found.Exhausted, Budget: found.Budget, Root: found.Root, found: found}
	result.Estimator = estimates.Report()
	for _, g := range m.Reachable(found.Root) {
		result.Groups++
		result.Expressions += len(g.Logical())
	}
	for _, winner := range found.RunnersUp {
		result.RunnersUp = append(result.RunnersUp, extract(q, winner))
	}
	for i, pass := range with.passes {
		if disabled != nil && disabled[len(o.all.Rules)+i] {
			continue
		}
		step = "pass " + pass.Name
		if changes := pass.Run(result.Plan); changes > 0 {
			result.Rules[pass.Name] = changes
		}
		for _, plan := range result.RunnersUp {
			o.all.Passes[i].Run(plan)
		}
	}
	return result, nil
}

// runs reports whether there is a pass of that name, and it is not turned off.
func (o *Optimizer) runs(name string, disabled []bool) bool {
	i := slices.IndexFunc(o.all.Passes, func(pass Pass) bool { return pass.Name == name })
	return i >= 0 && (disabled == nil || !disabled[len(o.all.Rules)+i])
}

// orPanic reports an estimator's failure as the memo does its own.
func orPanic(estimates cardinality.Estimates) func(*memo.Expr) operators.Estimate {
	return func(e *memo.Expr) operators.Estimate {
		estimate, err := estimates.Estimate(e)
		if err != nil {
			panic(err)
		}
		return estimate
	}
}
