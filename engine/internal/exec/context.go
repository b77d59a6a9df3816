// Package exec is what operators are written against: pushing batches, sharing work among
// goroutines, holding rows and accounting for memory.
package exec

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/internal/invariants"
	"github.com/riffle/riffle/internal/pool"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Sink takes an operator's rows, in batches of 1 to vector.BatchRows rows that are valid only
// during the call. Calls for different workers run concurrently.
//
// Rows are ordered by seq, which numbers the morsel that they came from, and then by arrival.
// In an ordered stream, all the batches of one seq come from one worker, one after another.
type Sink func(worker int, seq int64, batch *vector.Batch) error

// ErrEnough is a Sink's answer when it needs no row that is ordered after the batch just given.
// Earlier morsels still run to their end. Operators pass it up like any error.
var ErrEnough = errors.New("no more rows are needed")

// Operator runs a node to its end. The slots of its batches hold node.Cols, in ascending order.
// It runs its inputs through Context.Run, never from inside a Sink.
type Operator func(x *Context, node *operators.PlanNode, out Sink) error

// RuntimeFilter is what a join or a top-N tells scans of the rows that it has use for.
type RuntimeFilter interface {
	// MayMatch reports whether a value between two bounds, each NULL if unknown, could pass.
	MayMatch(least, greatest types.Value) bool
	// Required reports whether its source counts on every row being tested.
	Required() bool
	// NewSieve returns the test for one goroutine, and its cost for eval.Filter.AddSieve.
	NewSieve() (sieve eval.Sieve, cost float64)
}

// Bound is a top-N's RuntimeFilter, which tightens as rows arrive.
type Bound interface {
	RuntimeFilter
	IsBound()
}

// Settings configures a Context.
type Settings struct {
	// Dispatch runs a node by the implementation of its operator.
	Dispatch Operator
	Threads  int
	// Claim is the statement's memory, and Leader its place among the queries that run.
	Claim  *pool.Claim
	Leader *pool.Leader
	// TempDirectory is where operators spill, or is empty for the system's.
	TempDirectory string
	// Rehearsal, if set, has tasks run one at a time, and is where they are timed.
	Rehearsal *Rehearsal
	// Given holds the parameters and the time of this run.
	Given      eval.Run
	Analyze    bool
	VectorSize int
}

// Context is the state of one run of a plan. Its exported maps are written only between parallel phases.
type Context struct {
	Settings
	Ctx   context.Context //nolint:containedctx // it lives as long as the one call that it serves
	Query *operators.Query
	// Filters holds the runtime filters published so far, by id.
	Filters map[int]RuntimeFilter
	// Watches holds the watches on aggregates that are about to run.
	Watches map[*operators.PlanNode]*GroupWatch
	// Shared holds the rows of the CTEs in scope.
	Shared map[operators.CTEID]*Relation
	// ActualRows, Measures and Fetched are kept under Analyze.
	ActualRows map[*operators.PlanNode]int64
	Measures   map[*operators.PlanNode]physical.Measure
	Fetched    map[*operators.PlanNode]physical.SourceCounts
	// Skipped lists the nodes that are known to give no row that matters, and are not run.
	Skipped []*operators.PlanNode
	// SourceReaders counts the plan's operators that make requests of a connector.
	SourceReaders int
	// Replan, if set, is called at each checkpoint.
	Replan Replan
	// SeqBits counts the running operators that each take a bit of the sequence numbers.
	SeqBits int

	// part is the one that the running operator is within, or else is an input of.
	part       *part
	withinPart bool
	// loops counts those that are running.
	loops       int
	invariants  map[*operators.PlanNode]*invariant
	stopwatches []stopwatch
	turns       *turns
	// spilled is where the running node's writes are counted, under Analyze.
	spilled *atomic.Int64
	// ahead has the nodes that have been run before their turn.
	ahead map[*operators.PlanNode]*outcome
	*common
}

// common is what a Context shares with its forks.
type common struct {
	failure atomic.Pointer[error]
	scalars eval.Memory
	strings *Account
	// pinned adds up the bytes that retained strings may keep alive.
	pinned     atomic.Int64
	filesMutex sync.Mutex
}

// NewContext starts a run, which Close ends.
func NewContext(ctx context.Context, q *operators.Query, settings Settings) *Context {
	x := newContext(ctx, q, settings, &common{})
	x.strings = x.NewAccount("a long string")
	x.scalars.Account = x.strings
	return x
}

func newContext(ctx context.Context, q *operators.Query, settings Settings, shared *common) *Context {
	x := &Context{Settings: settings, Ctx: ctx, Query: q, common: shared}
	if settings.Analyze {
		x.Measures = map[*operators.PlanNode]physical.Measure{}
		x.stopwatches = make([]stopwatch, settings.Threads)
		x.ActualRows = map[*operators.PlanNode]int64{}
		x.Fetched = map[*operators.PlanNode]physical.SourceCounts{}
	}
	return x
}

// Close gives back what the run's scalars hold.
func (x *Context) Close() { x.strings.Close() }

// Run pushes a node's rows to out.
func (x *Context) Run(node *operators.PlanNode, out Sink) error {
	if err := x.Check(); err != nil || slices.Contains(x.Skipped, node) {
		return err
	}
	if own, ok := node.Op.(*given); ok {
		return own.give(out)
	}
	if early := x.ahead[node]; early != nil {
		return x.giveAhead(node, early, out)
	}
	if replayed, err := x.replay(node, out); replayed {
		return err
	}
	if invariants.Enabled {
		out = x.poisoning(out)
	}
	if x.VectorSize > 0 {
		out = x.cutting(out)
	}
	if x.Analyze {
		return x.analyze(node, out)
	}
	return x.dispatch(node, out)
}

// Share gives the consumers of a shared subplan some rows to read, until the function that it returns is called.
func (x *Context) Share(id operators.CTEID, rows *Relation) (end func()) {
	if x.Shared == nil {
		x.Shared = map[operators.CTEID]*Relation{}
	}
	x.Shared[id] = rows
	return func() { delete(x.Shared, id) }
}

// Check returns an error once the run is canceled or another worker has failed.
func (x *Context) Check() error {
	x.Claim.ShowLife()
	if err := x.failure.Load(); err != nil {
		return *err
	}
	if x.Ctx.Err() == nil {
		return nil
	}
	cause := context.Cause(x.Ctx)
	if stated, ok := errors.AsType[*types.Error](cause); ok {
		return stated
	}
	message := "canceling statement due to user request"
	if errors.Is(cause, context.DeadlineExceeded) {
		message = "canceling statement due to statement timeout"
	}
	return &types.Error{State: types.QueryCanceled, Message: message, Cause: cause}
}

// Input describes batches of the given columns to package eval.
func (x *Context) Input(cols operators.ColList) eval.Input {
	return eval.Input{Cols: cols, Run: x.Given, Check: x.Check, Memory: &x.scalars}
}

// Types returns the types of columns.
func (x *Context) Types(cols operators.ColList) []types.Type {
	list := make([]types.Type, len(cols))
	for i, col := range cols {
		list[i] = x.Query.Column(col).Type
	}
	return list
}
