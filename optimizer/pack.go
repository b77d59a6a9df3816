package optimizer

import (
	"maps"
	"slices"

	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/search"
	"github.com/riffle/riffle/types"
)

// Pack is a set of rules and operators. The built-in ones are a Pack too. Where two packs have an
// entry for one operator, the later wins.
type Pack struct {
	// Rules are tried in order, after those of earlier packs.
	Rules []*memo.Rule
	// Phases run in order on the normalized query, before the search.
	Phases []Phase
	// Passes run in order on the chosen plan.
	Passes []Pass
	// Replaces maps the name of one of these rules, phases or passes to that of an earlier one, whose place it takes.
	Replaces map[string]string
	// Order holds lists of names, of rules, phases or passes, from this pack or earlier ones. Each is moved
	// in front of the next in its list, unless it comes earlier already.
	Order [][]string
	// Enumerator, if set, orders joins in place of the built-in one.
	Enumerator memo.Enumerator
	// Strategy, if set, spends the search's budget in place of search.Rounds.
	Strategy search.Strategy
	// Reoptimize, if set, says when to plan the rest of a running query again, in place of WorthReoptimizing.
	Reoptimize func(at physical.Checkpoint) bool
	// Host, if set, says what the executor can run, and no plan holds anything else.
	Host *physical.Host

	// Properties needs an entry for each logical operator, and Estimates may have one.
	Properties map[*operators.Def]operators.PropsFunc
	Estimates  map[*operators.Def]cardinality.RowsFunc
	// Requirements and Costs may have an entry for each physical operator.
	Requirements map[*operators.Def]search.RequireFunc
	Costs        map[*operators.Def]cost.Func

	// Estimators and CostModels can be chosen by these names, which are in lower case.
	Estimators map[string]Choice[cardinality.Estimator]
	CostModels map[string]Choice[cost.Model]
}

// Phase rewrites the whole logical plan. It is named, tagged and turned off like a rule.
type Phase struct {
	Name, Doc      string
	Tags, Examples []string
	Run            memo.Phase
	// Mandatory phases cannot be turned off.
	Mandatory bool
	// Cleanup makes it run until it changes nothing, and again whenever a later phase has changed the plan.
	Cleanup bool
	// OnSubplans makes it also run on a part of the query that an exploration rule builds afresh.
	OnSubplans bool
}

func (p Phase) asRule() *memo.Rule {
	return &memo.Rule{
		Name: p.Name, Doc: p.Doc, Tags: p.Tags, Examples: p.Examples, Mandatory: p.Mandatory,
		Phase: p.Run, Cleanup: p.Cleanup, OnSubplans: p.OnSubplans,
	}
}

// Pass changes a plan after it has been chosen. It is named, tagged and turned off like a rule.
type Pass struct {
	Name, Doc      string
	Tags, Examples []string
	// Run returns the number of changes that it made.
	Run func(plan *operators.Plan) int
	// PlacesFilters says that it places runtime filters, so that costs count on them while it is on.
	PlacesFilters bool
	// OwnEngine says that only Riffle's engine can run what it adds, so that a Host's plans go without.
	OwnEngine bool
}

func (p *Pack) add(more Pack) error {
	if err := p.arrange(more); err != nil {
		return err
	}
	if more.Host != nil {
		p.Host = more.Host
	}
	if more.Strategy != nil {
		p.Strategy = more.Strategy
	}
	if more.Reoptimize != nil {
		p.Reoptimize = more.Reoptimize
	}
	if more.Enumerator != nil {
		p.Enumerator = more.Enumerator
	}
	p.Properties, p.Estimates = merged(p.Properties, more.Properties), merged(p.Estimates, more.Estimates)
	p.Requirements, p.Costs = merged(p.Requirements, more.Requirements), merged(p.Costs, more.Costs)
	p.Estimators, p.CostModels = merged(p.Estimators, more.Estimators), merged(p.CostModels, more.CostModels)

	var names []string
	for _, rule := range p.Rules {
		names = append(names, rule.Name)
	}
	for _, phase := range p.Phases {
		names = append(names, phase.Name)
	}
	for _, pass := range p.Passes {
		names = append(names, pass.Name)
	}
	slices.Sort(names)
	for i := 1; i < len(names); i++ {
		if names[i] == names[i-1] {
			return types.Errorf(types.InvalidDefinition, "two rules are named %s", names[i])
		}
	}
	return nil
}

func merged[K comparable, F any](all, more map[K]F) map[K]F {
	if all == nil {
		all = map[K]F{}
	}
	maps.Copy(all, more)
	return all
}
