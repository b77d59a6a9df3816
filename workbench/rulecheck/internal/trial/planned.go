package trial

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/search"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/internal/tiny"
	"github.com/riffle/riffle/workbench/rulecheck/internal/reshape"
)

// trial is a query, and all that decides its plan.
type trial struct {
	query string
	// reshaped, if set, takes the place of query.
	reshaped *reshape.Plan
	db       *tiny.Database
	// off says which rules do not run, by index.
	off    []bool
	budget int
	// prices seeds the costs that choose a physical plan. Those of avoid's operators are prohibitive.
	prices uint64
	avoid  *memo.Rule
	// wholeBatches keeps the engine's batches at their usual size, which prices otherwise draws too.
	wholeBatches bool
}

// bind returns nil for a query that is not valid.
func (t trial) bind() *sql.Query {
	if t.reshaped != nil {
		return &sql.Query{Plan: t.reshaped.On(t.db)}
	}
	bound, err := sql.BindQuery(t.query, t.db)
	if err != nil || len(bound.Params) > 0 {
		return nil
	}
	return bound
}

// planned is what the rules made of a trial's query.
type planned struct {
	trial
	probe
	q    *operators.Query
	uses []string
	// logical holds the plans that must agree with the query as written, or else physical is set.
	logical  []*operators.Node
	physical *operators.Plan
	// implementers are the rules that made the physical plan.
	implementers []int
	// crash is a rule's panic or error.
	crash error
}

// plan returns nil for a query that is not valid, or that Riffle does not support.
func (c *checker) plan(t trial, upTo stage, fuel int) *planned {
	bound := t.bind()
	if bound == nil {
		return nil
	}
	*c.probe = probe{rules: c.rules, target: c.target, stage: upTo, off: t.off, fuel: fuel, simplified: map[*operators.Scalar]rewrite{}}
	settings := optimizer.Settings{SearchBudget: t.budget}
	if upTo == implementing {
		settings.CostModel = steering{favour: c.rule().Name, avoid: t.avoid, seed: t.prices}
		for i, rule := range c.rules {
			if t.off[i] && stageOf(rule) == implementing && rule.Implement == nil {
				settings.DisabledRules = append(settings.DisabledRules, rule.Name)
			}
		}
	}
	result, err := c.optimizer.Optimize(c.ctx, bound.Plan, settings)
	p := &planned{trial: t, probe: *c.probe, q: bound.Plan, uses: bound.Uses}
	unsupported := hasState(err, types.FeatureNotSupported, types.QueryCanceled)
	switch {
	case p.loop != nil:
	case err != nil && !unsupported:
		p.crash = err
	case p.root == nil || len(p.running) > 0 || upTo == implementing && err != nil:
		return nil
	case upTo == normalizing:
		p.logical = []*operators.Node{treeOf(p.root.Normal())}
	case upTo == exploring:
		p.logical = p.alternatives
		if fuel != noLimit || stageOf(c.rule()) == normalizing {
			p.logical = append(p.logical, treeOf(p.root.Normal()))
		}
	default:
		p.physical = result.Plan
		p.noteImplementers(result.Winner)
		for i, rule := range c.rules {
			if isPass(rule) && result.Rules[rule.Name] > 0 {
				p.noteImplementer(i, result.Root.Normal().Inputs[0].Normal())
			}
		}
	}
	return p
}

func isPass(rule *memo.Rule) bool {
	return stageOf(rule) == implementing && rule.Implement == nil && rule.Enforce == nil
}

func (p *planned) noteImplementers(w *search.Winner) {
	p.noteImplementer(slices.IndexFunc(p.rules, func(rule *memo.Rule) bool { return rule.Name == w.Expr.Rule.Name }), w.Expr.Group().Normal())
	for _, input := range w.Inputs {
		p.noteImplementers(input)
	}
}

func (p *planned) noteImplementer(rule int, at *memo.Expr) {
	p.implementers = append(p.implementers, rule)
	if rule == p.target {
		p.noteMatch(at)
	}
}

// steering is a cost model under which any plan may win, and one rule's operators do where they can.
type steering struct {
	favour string
	avoid  *memo.Rule
	seed   uint64
}

type steeredPrices struct {
	steering
	memo.JoinCosts
	random *rand.Rand
	known  map[*memo.Expr]operators.Cost
}

// Begin implements cost.Model.
func (s steering) Begin(ctx context.Context, q *operators.Query, setup cost.Setup) cost.Prices {
	return &steeredPrices{s, cost.Default{}.Begin(ctx, q, setup), rand.New(rand.NewPCG(s.seed, 0)), map[*memo.Expr]operators.Cost{}}
}

// Cost implements cost.Prices.
func (p *steeredPrices) Cost(e *memo.Expr) operators.Cost {
	const usualBits, passedOver, avoided = 12, 1 << 16, 1 << 24
	favoured := func(e *memo.Expr) bool { return e.Rule.Name == p.favour }
	switch {
	case p.avoid != nil && e.Rule.Name == p.avoid.Name:
		return avoided
	case favoured(e):
		return 0
	case slices.ContainsFunc(e.Group().Physical(), favoured):
		return passedOver
	case p.known[e] == 0:
		p.known[e] = operators.Cost(math.Exp2(usualBits * p.random.Float64()))
	}
	return p.known[e]
}
