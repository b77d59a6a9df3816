// Package memo holds the plans for one query as groups of equivalent expressions, and applies
// rules to them. Package search decides which rules to apply when.
package memo

import (
	"context"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

// Config is what a memo needs from the layers above it.
type Config struct {
	Library *Library
	// Disabled, if set, has an entry for each of the library's rules.
	Disabled []bool
	// Estimate estimates a group from its normal form.
	Estimate func(e *Expr) operators.Estimate
	// Prepare, if set, is told of groups that are about to be estimated. The join enumerator then
	// builds a group for each join that it considers.
	Prepare func(groups []*Group)
	// JoinCosts lets the join enumerator price joins that it has not built.
	JoinCosts JoinCosts
	// CrossProducts lets join reordering introduce cross products.
	CrossProducts bool
	// Budget is the fixed limit on the search's work, or 0 when that follows the plan's cost.
	Budget int
	// OnGuard, if set, is told the outcome of each guard, by its index in the rule's Guards.
	OnGuard func(rule *Rule, guard int, passed bool)
	// Enumerator, if set, orders each block of joins.
	Enumerator Enumerator
	// Correct, if set, changes estimates.
	Correct Correction
	// Hinted, if set, reports whether a hint may need a group's join done by a method that is not
	// offered otherwise.
	Hinted func(g *Group) bool
	// Host is what plans are for. Unrunnable, if set, reports whether it has no way to run a logical
	// operator. An optional normalization that would bring one in does not apply.
	Host       *physical.Host
	Unrunnable func(op operators.Operator) bool
}

// JoinCosts prices a join from its sizes alone.
type JoinCosts interface {
	// Width returns the part that a group's rows add to the width of a join's.
	Width(g *Group) float64
	// Join returns the cost of the cheapest way to do one join, with or without a hash key.
	Join(kind operators.JoinKind, keyed bool, left, right Size, rows float64) operators.Cost
}

// Size is the number and the width of a relation's rows.
type Size struct{ Rows, Width float64 }

// Memo is the search space of one query. Its methods run rules, and panic with an error when one
// fails or the context ends; search.Run turns that back into an error.
type Memo struct {
	Query *operators.Query

	ctx        context.Context
	config     Config
	rules      Context
	groups     []*Group
	exprs      map[operators.Hash]*Expr
	identities map[identity]*Group
	producers  map[operators.CTEID]*Group
	// unrunnable holds the operators in a group's normal form that the host cannot run.
	unrunnable map[*Group][]*operators.Def
	// simplified holds each scalar's normal form by its ID.
	simplified []*operators.Scalar
	// stale are expressions whose inputs have merged since they were interned.
	stale []*Expr
	fired []int32

	exprArena   arena[Expr]
	groupArena  arena[Group]
	winnerArena arena[Winner]
	inputProps  []*operators.Props

	exploring     bool
	clock, visits int32
	work, depth   int
	// estimating counts the calls to the estimator that are under way.
	estimating int
}

// New returns an empty memo for a query.
func New(ctx context.Context, q *operators.Query, config Config) *Memo {
	m := &Memo{
		Query: q, ctx: ctx, config: config, exprs: map[operators.Hash]*Expr{},
		fired: make([]int32, len(config.Library.rules)),
	}
	if config.Disabled == nil {
		m.config.Disabled = make([]bool, len(m.fired))
	}
	m.rules = Context{Query: q, memo: m, onGuard: config.OnGuard}
	return m
}

// Normalize adds a logical plan, and returns the group of its normal form.
func (m *Memo) Normalize(node *operators.Node) *Group {
	m.descend()
	inputs := make([]*Group, len(node.Inputs))
	for i, input := range node.Inputs {
		inputs[i] = m.Normalize(input)
	}
	m.depth--
	return m.rules.Build(m.rules.SimplifyScalars(node.Op), inputs...)
}

// Producer returns the group that computes a shared subplan.
func (m *Memo) Producer(id operators.CTEID) *Group {
	g, ok := m.producers[id]
	if !ok {
		panic(types.Errorf(types.InternalError, "shared subplan %d is read outside its anchor", id))
	}
	return g.find()
}

// ProducerProps implements operators.PropsEnv.
func (m *Memo) ProducerProps(id operators.CTEID) *operators.Props { return m.Producer(id).Props() }

// Work counts the expressions that have been built or proposed, duplicates included.
func (m *Memo) Work() int { return m.work }

// Fired returns how often each rule has produced something, leaving out those that never did.
func (m *Memo) Fired() map[string]int {
	fired := map[string]int{}
	for i, times := range m.fired {
		if times > 0 {
			fired[m.config.Library.rules[i].Name] = int(times)
		}
	}
	return fired
}

// ActiveRule returns the rule that is running, or nil. After a panic it is the one at fault.
func (m *Memo) ActiveRule() *Rule { return m.rules.rule.Rule }

// Reachable returns the groups that some plan for root may use, nearest to root first.
func (m *Memo) Reachable(root *Group) []*Group {
	m.visits++
	root = root.find()
	root.visited = m.visits
	groups := []*Group{root}
	visit := func(members []*Expr) {
		for _, e := range members {
			for _, input := range e.Inputs {
				if input = input.find(); input.visited != m.visits {
					input.visited = m.visits
					groups = append(groups, input)
				}
			}
		}
	}
	for i := 0; i < len(groups); i++ {
		visit(groups[i].logical)
		visit(groups[i].physical)
	}
	return groups
}

// ForgetWinners clears the search's results, which new members may have outdated.
func (m *Memo) ForgetWinners() {
	for _, g := range m.groups {
		g.winners = nil
	}
}

// These stop a rule that rewrites for ever without repeating itself, well before the stack or
// the memory runs out.
const (
	maxDepth = 20_000
	maxWork  = 20_000_000
)

const workBetweenChecks = 256

func (m *Memo) spend() {
	if m.work++; m.work%workBetweenChecks != 0 {
		return
	}
	m.CheckCanceled()
	if m.work > maxWork {
		panic(types.Errorf(types.LimitExceeded, "planning built more than %d expressions", maxWork))
	}
}

// CheckCanceled ends the search if its context has ended.
func (m *Memo) CheckCanceled() {
	if m.ctx.Err() != nil {
		cause := context.Cause(m.ctx)
		panic(&types.Error{State: types.QueryCanceled, Message: "planning was canceled: " + cause.Error(), Cause: cause})
	}
}

func (m *Memo) descend() {
	if m.depth++; m.depth > maxDepth {
		panic(types.Errorf(types.LimitExceeded, "the plan or its rewrites nest more than %d deep", maxDepth))
	}
}
