package engine

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/stream"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// mostReoptimizations keeps a policy from planning for ever.
const mostReoptimizations = 4

// reoptimizing takes one run's checkpoints to its Reoptimizer.
type reoptimizing struct {
	x           *exec.Context
	reoptimizer physical.Reoptimizer
	steps       []physical.Reoptimization
	// tables counts those made of finished nodes, to name them.
	tables int
	// answered is set once the query has given a row.
	answered atomic.Bool
}

// watching returns a sink for the query's rows that ends re-optimization.
func (r *reoptimizing) watching(out exec.Sink) exec.Sink {
	return func(worker int, seq int64, batch *vector.Batch) error {
		r.answered.Store(true)
		return out(worker, seq, batch)
	}
}

// replan is an exec.Replan.
func (r *reoptimizing) replan(at physical.Checkpoint, held map[*operators.PlanNode]exec.Hold, account *exec.Account) (*operators.Plan, error) {
	// A new plan would take a shared subplan's rows as a table in memory.
	hasSpilled := func(rows *exec.Relation) bool { return rows.Spilled != nil }
	if r.answered.Load() || slices.ContainsFunc(slices.Collect(maps.Values(r.x.Shared)), hasSpilled) || len(r.steps) == mostReoptimizations || !r.reoptimizer.Wants(at) {
		return nil, nil
	}
	began := time.Now()
	finished := map[*operators.PlanNode]catalog.Table{}
	before := account.Bytes()
	err := r.hold(at.Part, held, account, finished)
	if err != nil {
		return nil, err
	}
	plan, err := r.reoptimizer.Replan(r.x.Ctx, r.x.Query, at.Part, finished)
	if plan == nil || err != nil {
		account.Release(account.Bytes() - before)
		return nil, err
	}
	for node, table := range finished {
		r.x.NoteKept(node, table.Schema().Name)
	}
	r.steps = append(r.steps, physical.Reoptimization{Node: at.Node, Rows: at.Finished[at.Node], Part: at.Part, Plan: plan, Time: time.Since(began)})
	return plan, nil
}

// hold adds a table for each node at or below one that has finished, or that reads a finished shared subplan.
func (r *reoptimizing) hold(node *operators.PlanNode, held map[*operators.PlanNode]exec.Hold, account *exec.Account, into map[*operators.PlanNode]catalog.Table) error {
	hold := held[node]
	if consumer, ok := node.Op.(*physical.CTEConsumer); ok && r.x.Shared[consumer.ID] != nil {
		hold = func(*exec.Account) ([]*vector.Batch, error) { return stream.Consumed(r.x, node), nil }
	}
	if hold == nil {
		for _, input := range node.Inputs {
			if err := r.hold(input, held, account, into); err != nil {
				return err
			}
		}
		return nil
	}
	chunks, err := hold(account)
	r.tables++
	into[node] = newFinishedTable(r.x.Query, node, "finished_"+strconv.Itoa(r.tables), chunks)
	return err
}

// finishedTable is the rows that a node gave, as a table for a new plan.
type finishedTable struct {
	schema     catalog.Schema
	statistics catalog.Statistics
	segments   []Segment
}

// Schema implements Table.
func (t *finishedTable) Schema() *catalog.Schema { return &t.schema }

// Statistics implements Table.
func (t *finishedTable) Statistics() *catalog.Statistics { return &t.statistics }

// Segments implements Table.
func (t *finishedTable) Segments() []Segment { return t.segments }

func newFinishedTable(q *operators.Query, node *operators.PlanNode, name string, chunks []*vector.Batch) *finishedTable {
	t := &finishedTable{schema: catalog.Schema{Name: name}}
	cols := node.Cols.List()
	for _, chunk := range chunks {
		t.segments = append(t.segments, &MemorySegment{rows: chunk.Len(), columns: chunkOf(chunk).Columns, zones: make([][2]types.Value, len(cols))})
		t.statistics.Rows += float64(chunk.Len())
	}
	for slot, col := range cols {
		info := q.Column(col)
		known := describeColumn(info, chunks, slot, t.statistics.Rows)
		t.schema.Columns = append(t.schema.Columns, catalog.Column{Name: info.Name, Type: info.Type, NotNull: known.Nulls == 0})
		t.statistics.Columns = append(t.statistics.Columns, known)
	}
	for _, key := range node.Keys {
		if !key.Empty() && key.SubsetOf(node.Cols) {
			t.schema.Keys = append(t.schema.Keys, catalog.Key{Columns: exec.Find(cols, key.List())})
		}
	}
	return t
}

// describeColumn counts NULLs and finds the range of integers. The values are bounded by those, and by the stored column's.
func describeColumn(info operators.ColumnInfo, chunks []*vector.Batch, slot int, rows float64) (known catalog.ColumnStatistics) {
	isWhole := info.Type.IsInteger() || info.Type == types.Date
	lo, hi := int64(math.MaxInt64), int64(math.MinInt64)
	for _, chunk := range chunks {
		v := chunk.Column(slot)
		for _, isNull := range v.Nulls() {
			known.Nulls += float64(vector.Count(isNull))
		}
		if isWhole {
			least, greatest := v.IntRange()
			lo, hi = min(lo, least), max(hi, greatest)
		}
	}
	known.Distinct = rows - known.Nulls
	if isWhole && lo <= hi {
		ends := vector.FromInts(info.Type, []int64{lo, hi}, nil)
		known.Min, known.Max = ends.Value(0), ends.Value(1)
		known.Distinct = min(known.Distinct, float64(hi)-float64(lo)+1)
	}
	if info.Table == nil {
		return known
	}
	if stored := info.Table.Table.Statistics(); stored != nil && info.Ordinal < len(stored.Columns) && stored.Columns[info.Ordinal].Distinct > 0 {
		known.Distinct = min(known.Distinct, stored.Columns[info.Ordinal].Distinct)
	}
	return known
}
