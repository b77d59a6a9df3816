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

type window struct {
	x       *exec.Context
	op      *physical.Window
	account *exec.Account
	layout  operators.ColList
	calls   []*call
	// keySlot holds the first key of the ordering.
	keySlot int
	// input is all the rows, and order lists its rows by partition and then by the ordering.
	input *vector.Batch
	order []int32
	// newPartition and newPeers flag the positions in order at which a partition or a run of peers starts.
	newPartition, newPeers []bool
}

// Run implements physical.Window. It sorts all its input, and then works on runs of whole partitions in parallel.
func Run(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	op := node.Op.(*physical.Window)
	if calls, ok := ofWholePartitions(op); ok {
		return aggregate.OverPartitions(x, node, op.Partition.List(), calls, out)
	}
	w := newWindow(x, op, node.Inputs[0])
	defer w.account.Close()
	rows, err := x.Collect(node.Inputs[0], w.account)
	if err != nil {
		return err
	}
	return w.run(rows, node.Cols, out)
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

func newWindow(x *exec.Context, op *physical.Window, input *operators.PlanNode) *window {
	return &window{x: x, op: op, account: x.NewAccount("a window"), layout: input.Cols.List()}
}

// run gives the columns cols of some rows and their calls.
func (w *window) run(rows *exec.Relation, cols operators.ColSet, out exec.Sink) error {
	if rows.Rows == 0 {
		return nil
	}
	x := w.x
	given := slices.Clone(w.layout)
	for _, written := range w.op.Calls {
		if cols.Contains(written.Call.Col) {
			c, err := newCall(x, written)
			if err != nil {
				return err
			}
			w.calls, given = append(w.calls, c), append(given, written.Call.Col)
		}
	}
	if err := w.sort(rows); err != nil {
		return err
	}
	out = x.Rearrange(x.Slots(given, cols.List()), out)
	starts, batches := w.tasks(), exec.NewLocal[vector.Batch](x, nil)
	if len(starts) == 2 {
		// One task leaves the workers free to share its calls and its rows.
		return w.runTask(0, len(w.order), x.Parallel, func(t *task) error {
			return x.EachBatch(len(t.rows), func(worker int, seq int64, from, to int) error {
				return out(worker, seq, t.output(batches.Get(worker), from, to))
			})
		})
	}
	return x.Parallel(len(starts)-1, func(worker, seq int) error {
		return w.runTask(starts[seq], starts[seq+1], exec.Serially, func(t *task) (err error) {
			for from := 0; from < len(t.rows) && err == nil; from += vector.BatchRows {
				err = x.Check()
				if err == nil {
					err = out(worker, int64(seq), t.output(batches.Get(worker), from, min(from+vector.BatchRows, len(t.rows))))
				}
			}
			return err
		})
	})
}

func (w *window) sort(rows *exec.Relation) (err error) {
	w.input, err = w.x.Flatten(rows, w.x.Types(w.layout), w.account)
	if err != nil {
		return err
	}
	n, partition := w.input.Len(), w.op.Partition.List()
	list := sorting.KeysOf(w.x, w.input, w.layout, append(operators.Ascending(partition...), w.op.Ordering...))
	if len(w.op.Ordering) > 0 {
		w.keySlot = slices.Index(w.layout, w.op.Ordering[0].Col)
	}
	w.order, w.newPartition, w.newPeers, err = sorting.Runs(w.x, list, len(partition), n, w.account)
	return err
}

// tasks cuts the positions into runs of whole partitions, and returns where each starts and then the end.
func (w *window) tasks() []int {
	n, starts := len(w.order), []int{0}
	for at := w.x.MorselRows(n); at < n; at += w.x.MorselRows(n) {
		gap := slices.Index(w.newPartition[at:], true)
		if gap < 0 {
			break
		}
		at += gap
		starts = append(starts, at)
	}
	return append(starts, n)
}

// bytesPerValue is about what a task holds for each row and call: arguments, frames and results.
const bytesPerValue = 56

func (w *window) runTask(start, end int, each func(int, func(_, _ int) error) error, give func(*task) error) error {
	size := (end - start) * len(w.calls) * bytesPerValue
	defer w.account.Release(size)
	if err := w.account.Grow(size); err != nil {
		return err
	}
	t, err := w.newTask(start, end)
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

// output makes batch the rows from one position up to another, followed by their results.
func (t *task) output(batch *vector.Batch, from, to int) *vector.Batch {
	batch.Reset(to-from, len(t.layout)+len(t.results))
	batch.Take(t.input, t.slots, t.rows[from:to])
	for i, v := range t.results {
		batch.Set(len(t.layout)+i, v.Slice(from, to))
	}
	return batch
}
