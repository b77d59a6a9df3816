// Package engine runs physical plans over tables of column vectors, in parallel.
package engine

import (
	"context"
	"time"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/lookup"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/internal/pool"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Options controls one run. The zero value is ready.
type Options struct {
	// Threads is the most goroutines that work at once. 0 means GOMAXPROCS.
	Threads int
	// MemoryLimit is the most bytes that the operators and the result may hold. Operators spill to stay within it. 0 means no limit.
	MemoryLimit int64
	// TempDirectory is where they spill. Empty means os.TempDir.
	TempDirectory string
	// Pool is the memory and the processors that this run shares with others. Nil gives it a pool of its own.
	Pool *Pool
	// Rehearse asks for Result.Rehearsal. It makes the run take one processor, whatever Threads is.
	Rehearse bool
	// VectorSize, for tests, makes batches smaller than vector.BatchRows, and morsels in proportion.
	VectorSize int
	// Params holds $1, $2 and so on, each of the type that the plan gives it.
	Params []types.Value
	// Now is the value of now(). Zero means the time at which the run begins.
	Now time.Time
	// Analyze asks for Result.ActualRows and Result.Measures.
	Analyze bool
	// Discard has Run keep none of the rows, which then need not fit in memory.
	Discard bool
	// Operators runs the physical operators that are not built in, or replaces those that are.
	Operators map[*operators.Def]Operator
	// Reoptimizer, if set, may change the plan until the first row is given. The optimizer's Result has one.
	Reoptimizer physical.Reoptimizer
}

// Pool is the memory and the processors that runs share, and the cache of the columns that they read from files.
// It holds as much as the greatest MemoryLimit among those in progress. The zero value is ready.
type Pool = pool.Pool

// Rehearsal tells how a run would scale, without the processors to try it. Its tasks were cut as for
// Options.Threads, and ran one at a time.
type Rehearsal struct {
	// Total is the time of it all, and Serial that of the steps beside which nothing else could run.
	Total, Serial time.Duration
	// Predicted is the time with a processor for each thread, if they did not slow each other down.
	Predicted time.Duration
}

// Result is the rows of a query.
type Result struct {
	// Types are the columns' types.
	Types []types.Type
	// Chunks holds the rows, in order.
	Chunks []Chunk
	// ActualRows counts, under Options.Analyze, the rows that each node gave. A node that never ran has 0.
	ActualRows map[*operators.PlanNode]int64
	// Measures has, under Options.Analyze, an entry for each node that ran.
	Measures map[*operators.PlanNode]physical.Measure
	// Fetched says, under Options.Analyze, what each node that read a connector asked of it.
	Fetched map[*operators.PlanNode]physical.SourceCounts
	// Reoptimizations are the changes of plan, in order. The maps above cover their nodes too.
	Reoptimizations []physical.Reoptimization
	// PeakMemory is the most bytes that were held at once, as Options.MemoryLimit counts them.
	PeakMemory int64
	// Rehearsal is set under Options.Rehearse.
	Rehearsal Rehearsal
}

// Chunk is a run of a result's rows.
type Chunk struct {
	Rows    int
	Columns []*vector.Vector
}

// Len returns the number of rows.
func (r *Result) Len() int {
	n := 0
	for _, chunk := range r.Chunks {
		n += chunk.Rows
	}
	return n
}

// Values returns the result row by row.
func (r *Result) Values() [][]types.Value {
	rows := make([][]types.Value, 0, r.Len())
	for _, chunk := range r.Chunks {
		width := len(chunk.Columns)
		values := make([]types.Value, chunk.Rows*width)
		for i := range chunk.Rows {
			row := values[i*width : (i+1)*width : (i+1)*width]
			for j, column := range chunk.Columns {
				row[j] = column.Value(i)
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// Run executes a plan. It returns once all its tasks have ended.
func Run(ctx context.Context, plan *operators.Plan, options Options) (result *Result, err error) {
	began := time.Now()
	err = execute(ctx, plan, options, func(r *run) error {
		account := r.NewResultAccount()
		defer account.Close()
		collector := r.NewCollector(account)
		keep := collector.Add
		if options.Discard {
			keep = r.Discard()
		}
		if err := r.push(keep); err != nil {
			return err
		}
		result = &Result{Types: r.Types(r.output.Cols), PeakMemory: r.Claim.Peak(), Reoptimizations: r.steps}
		result.ActualRows, result.Measures, result.Fetched = r.ActualRows, r.Measures, r.Fetched
		for _, batch := range collector.Finish().Chunks {
			result.Chunks = append(result.Chunks, chunkOf(batch))
		}
		if timed := r.Rehearsal; timed != nil {
			total := time.Since(began)
			result.Rehearsal = Rehearsal{Total: total, Serial: total - timed.Shared, Predicted: total - timed.Shared + timed.Span}
		}
		return nil
	})
	return result, err
}

// run is one execution of a plan.
type run struct {
	*exec.Context
	reoptimizing
	root   *operators.PlanNode
	output *physical.Output
}

// push gives the plan's rows to out.
func (r *run) push(out exec.Sink) error { return r.Run(r.root, r.watching(out)) }

// execute calls work with a run that has its share of the pool.
func execute(ctx context.Context, plan *operators.Plan, options Options, work func(*run) error) error {
	output, ok := plan.Root.Op.(*physical.Output)
	if !ok {
		return types.Errorf(types.InternalError, "the root of a plan is %s, not Output", plan.Root.Op.Def().Name)
	}
	options.Threads = parallel.Threads(options.Threads)
	if options.Now.IsZero() {
		options.Now = time.Now()
	}
	if options.Pool == nil {
		options.Pool = &Pool{}
	}
	// A statement that has planned, or that loads what it selects, has one claim for it all.
	claim := pool.From(ctx)
	if !claim.Serves(options.Pool, options.MemoryLimit) {
		ctx, claim = options.Pool.Begin(ctx, options.MemoryLimit, options.Threads)
		defer claim.End()
	}
	ctx, end := catalog.BeginQuery(ctx)
	defer end()

	return parallel.Catch(func() error {
		if err := checkTables(ctx, plan.Query, options); err != nil {
			return err
		}
		readers := lookup.CountReaders(plan.Root)
		// A query that reads a connector mostly waits for it, and must not keep others from the processors.
		leader := claim.Lead(options.Threads, readers > 0)
		defer leader.Leave()
		settings := exec.Settings{
			Dispatch: dispatcher(options.Operators), Threads: options.Threads, VectorSize: options.VectorSize, Analyze: options.Analyze,
			Claim: claim, Leader: leader, TempDirectory: options.TempDirectory, Given: eval.Run{Params: options.Params, Now: options.Now},
		}
		if options.Rehearse {
			settings.Rehearsal = &exec.Rehearsal{}
		}
		x := exec.NewContext(ctx, plan.Query, settings)
		defer x.Close()
		x.SourceReaders = readers
		r := &run{Context: x, reoptimizing: reoptimizing{x: x, reoptimizer: options.Reoptimizer}, root: plan.Root, output: output}
		if len(options.Params) > 0 {
			x.Skipped = lookup.Unneeded(plan.Root, x.Given)
		}
		if options.Reoptimizer != nil && x.Skipped == nil {
			x.Replan = r.replan
		}
		return work(r)
	})
}

func checkTables(ctx context.Context, q *operators.Query, options Options) error {
	options = Options{Threads: options.Threads, MemoryLimit: options.MemoryLimit, TempDirectory: options.TempDirectory, Pool: options.Pool}
	for _, mention := range q.Tables() {
		if table, ok := mention.Table.(Checked); ok {
			if err := table.Check(ctx, options); err != nil {
				return err
			}
		}
	}
	return nil
}

func chunkOf(batch *vector.Batch) Chunk {
	chunk := Chunk{Rows: batch.Len(), Columns: make([]*vector.Vector, batch.Width())}
	for slot := range chunk.Columns {
		chunk.Columns[slot] = batch.Column(slot)
	}
	return chunk
}
