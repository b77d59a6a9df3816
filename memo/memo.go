package memo

import (
	"context"

	"github.com/riffle/riffle/internal/pool"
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
	// Correct, if set, changes estimates.
	Correct Correction
	Joins   JoinOrdering
	// OnGuard, if set, is told the outcome of each guard, by its index in the rule's Guards.
	OnGuard func(rule *Rule, guard int, passed bool)
	// Hinted, if set, answers Context.Hinted.
	Hinted func(g *Group) bool
	// Discouraged answers Context.Discouraged.
	Discouraged []string
	// Host is what plans are for, and Lacks is set along with it.
	Host  *physical.Host
	Lacks Lacks
}

// Memo is the search space of one query. Its methods run rules, and panic with an error when one
// fails or the context ends; search.Run turns that back into an error.
type Memo struct {
	query  *operators.Query
	ctx    context.Context
	config Config
	rules  Context

	*tables
	// identities finds an active group.
	identities map[identity]*Group
	producers  map[operators.CTEID]*Group
	// simplified holds each scalar's normal form by its ID.
	simplified []*operators.Scalar
	// activated holds the groups by their serial numbers.
	activated []*Group
	// stale are expressions whose inputs have merged since they were interned.
	stale       []*Expr
	suggestions []suggestion
	states      []state

	exploring bool
	// clock ticks when a member joins a group.
	clock int32
	// groupCount is the next group's id, and walks numbers the calls of Reachable.
	groupCount, walks int32
	// fired counts each rule's results.
	fired       []int32
	work, depth int
	// estimating counts the calls to the estimator that are under way.
	estimating int

	exprs      *blocks[Expr]
	groups     *blocks[Group]
	releases   []func()
	inputProps []*operators.Props
}

// New returns an empty memo for a query.
func New(ctx context.Context, q *operators.Query, config Config) *Memo {
	m := &Memo{
		query: q, ctx: ctx, config: config,
		tables: tablesPool.Get().(*tables),
		fired:  make([]int32, len(config.Library.rules)),
	}
	if config.Disabled == nil {
		m.config.Disabled = make([]bool, len(m.fired))
	}
	m.exprs, m.groups = exprArena.open(m), groupArena.open(m)
	m.rules = Context{Query: q, memo: m}
	return m
}

// Query returns the query that the memo is for.
func (m *Memo) Query() *operators.Query { return m.query }

// Work counts the expressions that have been built or proposed, duplicates included.
func (m *Memo) Work() int { return m.work }

// Clock returns a number that grows whenever a group gains a logical member.
func (m *Memo) Clock() int { return int(m.clock) }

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
func (m *Memo) ActiveRule() *Rule { return m.rules.running.rule.Rule }

// Serials returns how many groups have been given a Serial.
func (m *Memo) Serials() int { return len(m.activated) }

// GroupAt returns the group with a Serial, or nil.
func (m *Memo) GroupAt(serial int) *Group {
	if serial >= len(m.activated) {
		return nil
	}
	return m.activated[serial].find()
}

func (m *Memo) newID() int32 {
	m.groupCount++
	return m.groupCount - 1
}

// These stop a rule that rewrites for ever without repeating itself, well before the stack or
// the memory runs out.
const (
	maxDepth = 20_000
	maxWork  = 20_000_000
)

// An expression takes about bytesPerWork, since most that are built are there already.
const workBetweenChecks, bytesPerWork = 256, 128

func (m *Memo) spend() {
	m.work++
	if m.work%workBetweenChecks != 0 {
		return
	}
	err := pool.From(m.ctx).Reserve(m.ctx, "planning", workBetweenChecks*bytesPerWork)
	m.CheckCanceled()
	if err != nil {
		panic(err)
	}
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
	m.depth++
	if m.depth > maxDepth {
		panic(types.Errorf(types.LimitExceeded, "the plan or its rewrites nest more than %d deep", maxDepth))
	}
}
