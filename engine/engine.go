// Package engine runs physical plans over tables of column vectors, in parallel.
package engine

import (
	"context"
	"runtime"
	"time"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/lookup"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Options controls one run. The zero value is ready.
type Options struct {
	// Threads is the most goroutines that work at once. 0 means GOMAXPROCS.
	Threads int
	// MemoryLimit is the most bytes that the operators and the result may hold. 0 means no limit.
	MemoryLimit int64
	// VectorSize, for tests, makes batches smaller than vector.BatchRows, and morsels in proportion.
	VectorSize int
	// Params holds $1, $2 and so on, each of the type that the plan gives it.
	Params []types.Value
	// Now is the value of now(). Zero means the time at which the run begins.
	Now time.Time
	// Analyze asks for Result.ActualRows and Result.Measures.
	Analyze bool
	// Operators runs the physical operators that are not built in, or replaces those that are.
	Operators map[*operators.Def]Operator
	// Reoptimizer, if set, may change the plan until the first row is given. The optimizer's Result has one.
	Reoptimizer physical.Reoptimizer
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

// Run executes a plan. It returns once all its goroutines have ended.
func Run(ctx context.Context, plan *operators.Plan, options Options) (*Result, error) {
	ctx, end := catalog.BeginQuery(ctx)
	defer end()
	x, output, err := start(ctx, plan, options)
	if err != nil {
		return nil, err
	}
	var rows *exec.Relation
	err = parallel.Catch(func() (err error) {
		rows, err = x.collect()
		return err
	})
	if err != nil {
		return nil, err
	}
	result := &Result{Types: x.Types(output.Cols), Chunks: make([]Chunk, len(rows.Chunks)), PeakMemory: x.PeakMemory()}
	result.Reoptimizations = x.steps
	result.ActualRows, result.Measures, result.Fetched = x.ActualRows, x.Measures, x.Fetched
	for i, batch := range rows.Chunks {
		result.Chunks[i] = chunkOf(batch)
	}
	return result, nil
}

// run is one execution of a plan.
type run struct {
	*exec.Context
	reoptimizing
	root *operators.PlanNode
}

// push gives the plan's rows to out.
func (r *run) push(out exec.Sink) error { return r.Run(r.root, r.watching(out)) }

func (r *run) collect() (*exec.Relation, error) {
	collector := r.NewCollector(r.NewAccount("the result"))
	err := r.push(collector.Add)
	return collector.Finish(), err
}

func start(ctx context.Context, plan *operators.Plan, options Options) (*run, *physical.Output, error) {
	output, ok := plan.Root.Op.(*physical.Output)
	if !ok {
		return nil, nil, types.Errorf(types.InternalError, "the root of a plan is %s, not Output", plan.Root.Op.Def().Name)
	}
	if options.Threads <= 0 {
		options.Threads = runtime.GOMAXPROCS(0)
	}
	if options.Now.IsZero() {
		options.Now = time.Now()
	}
	x := exec.NewContext(ctx, plan.Query, exec.Settings{
		Dispatch: dispatcher(options.Operators), Threads: options.Threads, VectorSize: options.VectorSize,
		MemoryLimit: options.MemoryLimit, Given: eval.Run{Params: options.Params, Now: options.Now}, Analyze: options.Analyze,
	})
	x.SourceReaders = lookup.CountReaders(plan.Root)
	r := &run{Context: x, reoptimizing: reoptimizing{x: x, reoptimizer: options.Reoptimizer}, root: plan.Root}
	return r, output, parallel.Catch(func() error {
		if len(options.Params) > 0 {
			x.Skipped = lookup.Unneeded(plan.Root, x.Given)
		}
		if options.Reoptimizer != nil && x.Skipped == nil {
			x.Replan = r.replan
		}
		return nil
	})
}

func chunkOf(batch *vector.Batch) Chunk {
	chunk := Chunk{Rows: batch.Len(), Columns: make([]*vector.Vector, batch.Width())}
	for slot := range chunk.Columns {
		chunk.Columns[slot] = batch.Column(slot)
	}
	return chunk
}
