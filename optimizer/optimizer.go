// Package optimizer turns a logical plan into the cheapest physical plan that it can find. A system
// with its own engine needs no more of Riffle than this, operators and catalog: it says what it
// can run in Pack.Host, and makes queries with package build or package sql.
package optimizer

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/internal/access"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer/internal/steer"
	"github.com/riffle/riffle/optimizer/trace"
	"github.com/riffle/riffle/search"
	"github.com/riffle/riffle/types"
)

// Optimizer plans queries. It does not change once made, and serves many goroutines at once.
type Optimizer struct {
	// all is the built-in pack and packs together.
	all     Pack
	packs   []Pack
	library *memo.Library
	// repricedJoins lists the join operators to which a pack gives a cost.
	repricedJoins []*operators.Def
	// host is nil when plans may hold any operator.
	host *host
}

// New returns an optimizer with the built-in rules and operators, and then those of packs.
func New(packs ...Pack) (*Optimizer, error) {
	o := &Optimizer{packs: slices.Clone(packs)}
	for _, pack := range append([]Pack{Builtins()}, packs...) {
		if err := o.all.add(pack); err != nil {
			return nil, err
		}
	}
	rules := slices.Clone(o.all.Rules)
	if o.all.Host != nil {
		rules = append(rules, implementOpaque)
	}
	for _, phase := range o.all.Phases {
		if phase.Run == nil {
			return nil, types.Errorf(types.InvalidDefinition, "the phase %s has no Run", phase.Name)
		}
		rules = append(rules, phase.asRule())
	}
	o.library = memo.NewLibrary(rules, o.all.Properties)
	o.repricedJoins = repricedJoins(packs)
	if o.all.Host == nil {
		return o, nil
	}
	o.all.Passes = slices.DeleteFunc(o.all.Passes, func(pass Pass) bool { return pass.OwnEngine || pass.PlacesFilters && !o.all.Host.RuntimeFilters })
	var err error
	o.host, err = newHost(o.all.Host, packs)
	if err != nil {
		return nil, err
	}
	return o, nil
}

// With returns an optimizer that has o's packs, and then some more.
func (o *Optimizer) With(packs ...Pack) (*Optimizer, error) {
	return New(slices.Concat(o.packs, packs)...)
}

// Rules returns the rules in the order in which they are tried. The phases and the passes follow, each as a
// rule with no pattern.
func (o *Optimizer) Rules() []*memo.Rule {
	rules := slices.Clone(o.library.Rules())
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
	// Pins name Plan and then each of RunnersUp, if the settings ask for that. A pin fits one statement, schema and set of rules.
	Pins []string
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
	// Root is the memo's group for the whole query, and Winner the chosen plan as members of the memo.
	Root   *memo.Group
	Winner *search.Winner
	// Unmet lists the hints and row counts that had no effect on the plan.
	Unmet []Unmet
	// Reoptimizer is for engine.Options. It is nil if a setting, a hint or a Host holds the plan.
	Reoptimizer physical.Reoptimizer
	// Trace and Estimates are set when the settings ask for them.
	Trace     *trace.Trace
	Estimates map[string]float64

	found *search.Result
}

// Release lets later queries reuse the memory of the search. It clears Root and Winner, and none of their groups
// may be used afterwards, nor SuitsAllValues. The plans stay valid.
func (r *Result) Release() {
	if r.found != nil {
		r.found.Release()
	}
	r.Root, r.Winner, r.found = nil, nil, nil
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
	if hinted, ok := steer.PinOf(settings.Hints + " " + q.Hints); ok || settings.Pin != "" {
		settings.Pin = cmp.Or(hinted, settings.Pin)
		return o.planPinned(ctx, q, settings)
	}
	result, err := o.planWith(ctx, q, settings, disabled)
	if disabled != nil && errors.Is(err, access.ErrMissingKey) {
		// The rules that bring a source its key are not optional for this query.
		settings.DisabledRules = nil
		result, err = o.planWith(ctx, q, settings, nil)
	}
	if err != nil {
		return nil, err
	}
	result.Reoptimizer = o.newReoptimizer(q, settings)
	return result, nil
}

func (o *Optimizer) planWith(ctx context.Context, q *operators.Query, settings Settings, disabled []bool) (*Result, error) {
	if q.Hints != "" || settings.watched() {
		return o.planWatched(ctx, q, settings, disabled)
	}
	return o.plan(ctx, q, settings, disabled, nil)
}
