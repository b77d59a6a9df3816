// Package window has the Window and PartitionTopN operators.
package window

import (
	"slices"

	"github.com/riffle/riffle/engine/internal/aggregate"
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/sorting"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/vector"
)

// window is an operator's calls. It serves any rows.
type window struct {
	x      *exec.Context
	op     *physical.Window
	layout operators.ColList
	calls  []*call
	// keySlot holds the first key of the ordering.
	keySlot int
	phases  *exec.Phases
}

// sorted is some rows in the window's order.
type sorted struct {
	// rows lists those of input, by partition and then by the ordering.
	input *vector.Batch
	rows  []int32
	// newPartition and newPeers flag the positions at which a partition or a run of peers starts.
	// The first position starts both in any case, and newPartition is nil if there is no other.
	newPartition, newPeers []bool
}

func (s sorted) slice(from, to int) sorted {
	s.rows, s.newPeers = s.rows[from:to], s.newPeers[from:to]
	if s.newPartition != nil {
		s.newPartition = s.newPartition[from:to]
	}
	return s
}

// Run implements physical.Window. It sorts all its input, and then works on runs of whole partitions in parallel.
func Run(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	op := node.Op.(*physical.Window)
	if calls, ok := ofWholePartitions(op); ok {
		return aggregate.OverPartitions(x, node, op.Partition.List(), calls, out)
	}
	return runOn(x, op, node.Inputs[0], node.Cols, out)
}

// ofWholePartitions returns a window's calls, if all are aggregates that see all of a partition in no order.
func ofWholePartitions(op *physical.Window) (calls operators.AggCalls, ok bool) {
	for _, call := range op.Calls {
		reaches := func(b operators.Bound, end operators.BoundKind) bool {
			return b.Kind == end || b.Kind == operators.CurrentRow && call.Frame.Unit != operators.FrameRows
		}
		if !op.Ordering.Empty() || call.Func != operators.WindowAggregate || call.Frame.Exclude != operators.ExcludeNoOthers ||
			!reaches(call.Frame.Start, operators.UnboundedPreceding) || !reaches(call.Frame.End, operators.UnboundedFollowing) {
			return nil, false
		}
		calls = append(calls, call.Call)
	}
	return calls, true
}

// runOn gives the columns cols of a node's rows and their calls.
func runOn(x *exec.Context, op *physical.Window, input *operators.PlanNode, cols operators.ColSet, out exec.Sink) error {
	account := x.NewAccount("a window")
	defer account.Close()
	w := &window{x: x, op: op, layout: input.Cols.List()}
	division := w.byPartition()
	if op.Partition.Empty() {
		division = w.byOrdering()
	}
	held, ranges, err := division.Hold(x, account, func(in exec.Sink) error { return x.Run(input, in) })
	if err != nil || held != nil && held.Rows == 0 {
		return err
	}
	if err := w.prepare(cols, out); err != nil {
		return err
	}
	switch {
	case held != nil:
		return w.runInMemory(held, account)
	case op.Partition.Empty():
		return w.runOnDisk(ranges, account)
	}
	return ranges.Each(w.runSpilled)
}

func (w *window) prepare(cols operators.ColSet, out exec.Sink) error {
	given := slices.Clone(w.layout)
	for _, written := range w.op.Calls {
		if cols.Contains(written.Call.Col) {
			c, err := newCall(w.x, written)
			if err != nil {
				return err
			}
			w.calls, given = append(w.calls, c), append(given, written.Call.Col)
		}
	}
	if len(w.op.Ordering) > 0 {
		w.keySlot = slices.Index(w.layout, w.op.Ordering[0].Col)
	}
	w.phases = w.x.NewPhases(w.x.Rearrange(w.x.Slots(given, cols.List()), out))
	return nil
}

func (w *window) sort(rows *exec.Relation, account *exec.Account) (s sorted, err error) {
	s.input, err = w.x.Flatten(rows, w.x.Types(w.layout), account)
	if err != nil {
		return s, err
	}
	partition := w.op.Partition.List()
	list := sorting.KeysOf(w.x, s.input, w.layout, append(operators.Ascending(partition...), w.op.Ordering...))
	s.rows, s.newPartition, s.newPeers, err = sorting.Runs(w.x, list, len(partition), s.input.Len(), account)
	return s, err
}

// runInMemory takes one or more whole partitions. A partition that would keep one worker busy for long is shared out in slabs.
func (w *window) runInMemory(rows *exec.Relation, account *exec.Account) error {
	all, err := w.sort(rows, account)
	if err != nil {
		return err
	}
	const longMorsels = 4
	n := len(all.rows)
	size, starts := w.x.MorselRows(n), []int{0}
	for start := 0; start < n; {
		end := n
		if gap := slices.Index(all.newPartition[min(start+size, n):], true); gap >= 0 {
			end = start + size + gap
		}
		last := min(start+size, n) - 1
		for last > start && !all.newPartition[last] {
			last--
		}
		if end-last > longMorsels*size && w.prefersSlabs(end-last, n) {
			if err := w.runTasks(all, append(starts, last), account); err != nil {
				return err
			}
			if err := w.longInMemory(all.slice(last, end), account).run(size); err != nil {
				return err
			}
			starts = nil
		}
		start, starts = end, append(starts, end)
	}
	return w.runTasks(all, starts, account)
}

// runTasks gives the whole partitions between each of some positions and the next.
func (w *window) runTasks(all sorted, starts []int, account *exec.Account) error {
	x, out, batches := w.x, w.phases.Next(), exec.NewLocal[vector.Batch](w.x, nil)
	starts = slices.Compact(starts)
	if len(starts) == 2 {
		// One task leaves the workers free to share its calls and its rows.
		return w.runTask(all.slice(starts[0], starts[1]), account, x.Parallel, func(t *task) error {
			return x.EachBatch(len(t.rows), func(worker int, seq int64, from, to int) error {
				return out(worker, seq, t.output(batches.Get(worker), from, to))
			})
		})
	}
	return x.Parallel(len(starts)-1, func(worker, seq int) error {
		return w.runTask(all.slice(starts[seq], starts[seq+1]), account, exec.Serially, func(t *task) error {
			return t.give(batches.Get(worker), worker, seq, out)
		})
	})
}

func (w *window) runTask(rows sorted, account *exec.Account, each func(int, func(_, _ int) error) error, give func(*task) error) error {
	account = account.Another()
	defer account.Close()
	t, err := w.newTask(rows, len(w.calls), account)
	if err == nil {
		err = each(len(w.calls), func(_, i int) (err error) {
			// Calls may run at once, so each needs its own memory for frames.
			own := *t
			t.results[i], err = own.compute(w.calls[i])
			return err
		})
	}
	if err != nil {
		return err
	}
	return give(t)
}

// give pushes the rows and their results as one morsel.
func (t *task) give(batch *vector.Batch, worker, seq int, out exec.Sink) (err error) {
	for from := 0; from < len(t.rows) && err == nil; from += vector.BatchRows {
		err = t.x.Check()
		if err == nil {
			err = out(worker, int64(seq), t.output(batch, from, min(from+vector.BatchRows, len(t.rows))))
		}
	}
	return err
}

// output makes batch the rows from one position up to another, followed by their results.
func (t *task) output(batch *vector.Batch, from, to int) *vector.Batch {
	batch.Reset(to-from, len(t.layout)+len(t.results))
	batch.Take(t.input, t.slots, t.rows[from:to])
	for i, v := range t.results {
		batch.Set(len(t.layout)+i, v.Slice(from, to))
	}
	return batch
}
