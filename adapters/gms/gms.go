// Package gms makes Riffle the join and index planner of a go-mysql-server engine, the host.
//
//	engine := sqle.NewDefault(provider)
//	planner, err := gms.Install(engine)
//
// Riffle takes the place of one rule of the host's analyzer. Each block of joins and filters becomes
// a logical plan, and the cheapest physical plan comes back as nodes that the host runs. A block
// that cannot be mapped goes to the rule that was replaced. See docs/gms.md.
package gms

import (
	"errors"
	"maps"
	"slices"
	"sync"

	sqle "github.com/dolthub/go-mysql-server"
	"github.com/dolthub/go-mysql-server/sql/analyzer"

	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
)

// Planner plans for one engine. It is safe for concurrent use.
type Planner struct {
	optimizer *optimizer.Optimizer
	settings  optimizer.Settings
	// hostRule is the rule that was replaced.
	hostRule   analyzer.RuleFunc
	statistics statisticsCache
	// observe, if set, is shown each plan that is handed to the host.
	observe func(*optimizer.Result)

	mu     sync.Mutex
	counts Counts
}

// Counts says who planned the blocks of joins so far.
type Counts struct {
	// Planned counts those that Riffle planned, and Hinted those left to the host for their hints.
	Planned, Hinted int
	// Declined counts the others, by the reason why they went back to the host.
	Declined map[Reason]int
	// LastFailure is the latest error in planning, for a block of joins or a single table.
	LastFailure error
}

// Reason says why a block went back to the host's planner.
type Reason string

// The reasons.
const (
	Lateral      Reason = "an input reads another's columns"
	UnknownField Reason = "a column cannot be traced to one input"
	OwnIndexing  Reason = "a table chooses its own indexes"
	OuterUpdate  Reason = "an UPDATE has an outer join"
	FullJoin     Reason = "a full join has joins on both sides"
	Unkeyed      Reason = "a large join has only ranges or an OR"
	Sibling      Reason = "another block of the statement went back"
	Failed       Reason = "planning failed"

	hinted Reason = "the block has a hint"
)

// Error returns the reason as text.
func (r Reason) Error() string { return string(r) }

// Option changes how a Planner plans.
type Option func(*Planner)

// WithCostProfile prices plans by a profile of one's own store, in place of cost.RowStoreProfile.
func WithCostProfile(profile *cost.Profile) Option {
	return func(p *Planner) { p.settings.CostProfile = profile }
}

// Install makes Riffle the engine's planner of joins and index access. Call it once, before the
// engine serves queries. Other engines in the process are not affected.
func Install(engine *sqle.Engine, options ...Option) (*Planner, error) {
	if engine == nil || engine.Analyzer == nil {
		return nil, errors.New("gms: there is no engine to plan for")
	}
	opt, err := sharedOptimizer()
	if err != nil {
		return nil, err
	}
	p := &Planner{optimizer: opt, settings: optimizer.Settings{CostProfile: cost.RowStoreProfile(), DisabledRules: disabledRules}}
	for _, option := range options {
		option(p)
	}
	for _, batch := range engine.Analyzer.Batches {
		at := slices.IndexFunc(batch.Rules, func(rule analyzer.Rule) bool { return rule.Id.String() == "optimizeJoins" })
		if at < 0 {
			continue
		}
		// All analyzers share the list that they were built from.
		batch.Rules = slices.Clone(batch.Rules)
		p.hostRule = batch.Rules[at].Apply
		batch.Rules[at].Apply = p.apply
		return p, nil
	}
	return nil, errors.New("gms: the engine's analyzer has no rule optimizeJoins to replace")
}

// Counts returns the counts since Install.
func (p *Planner) Counts() Counts {
	p.mu.Lock()
	defer p.mu.Unlock()
	counts := p.counts
	counts.Declined = maps.Clone(counts.Declined)
	return counts
}

// count records a statement's blocks of joins, and the error that sent them back to the host, if any.
func (p *Planner) count(blocks int, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err == nil {
		p.counts.Planned += blocks
		return
	}
	reason := Failed
	if !errors.As(err, &reason) {
		p.counts.LastFailure = err
	}
	if reason == hinted {
		p.counts.Hinted += blocks
		return
	}
	if blocks == 0 {
		return
	}
	if p.counts.Declined == nil {
		p.counts.Declined = map[Reason]int{}
	}
	p.counts.Declined[reason]++
	if blocks > 1 {
		p.counts.Declined[Sibling] += blocks - 1
	}
}

var sharedOptimizer = sync.OnceValues(func() (*optimizer.Optimizer, error) {
	kinds := []operators.JoinKind{operators.Inner, operators.Left, operators.Semi, operators.Anti, operators.NullAwareAnti, operators.Full}
	return optimizer.New(optimizer.Pack{Host: &physical.Host{
		Operators: []*operators.Def{
			physical.ScanDef, physical.IndexScanDef, physical.FilterDef,
			physical.ProjectDef, physical.HashAggregateDef, physical.PartialAggregateDef,
			physical.HashJoinDef, physical.IndexJoinDef, physical.NestedLoopJoinDef, physical.SortDef, physical.LimitDef,
		},
		JoinMethods: map[*operators.Def]physical.JoinMethod{
			physical.NestedLoopJoinDef: {Kinds: kinds},
			physical.HashJoinDef:       {Kinds: kinds[:5], BuildLeft: kinds[:1]},
			physical.IndexJoinDef:      {Kinds: kinds[:4], EqualitiesOnly: true},
		},
		FilteredScans: true,
	}})
})

// disabledRules would drop, copy or cut short an input. The nodes above a block expect all its
// columns, each from the one place, and they apply the statement's limit themselves.
var disabledRules = []string{
	"joinelim", "cte", "disjunction", "SplitFilterOnOr",
	"RemoveFalseFilter", "RemoveMatchlessInnerJoin", "RemoveMatchlessLeftJoin", "LeftJoinToAntiJoin",
	"CompareWithExtremes", "TestAgainstExtremes", "LimitExistenceTest", "PushLimitIntoLeftJoin", "PushLimitIntoChild",
}
