// Package window has the Window and PartitionTopN operators.
package window

import (
	"slices"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/keys"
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
	// held is the input, and order lists its rows by partition and then by the ordering.
	held  *vector.Batch
	order []int32
	// newPartition and newPeers flag the positions in order at which a partition or a run of peers starts.
	newPartition, newPeers []bool
}

// Run implements physical.Window. It sorts all its input, and then works on runs of whole partitions in parallel.
func Run(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	w := newWindow(x, node.Op.(*physical.Window), node.Inputs[0])
	defer w.account.Close()
	rows, err := x.Collect(node.Inputs[0], w.account)
	if err != nil {
		return err
	}
	return w.run(rows, node.Cols, out)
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
	starts := w.tasks()
	return x.Parallel(len(starts)-1, func(worker, task int) error {
		return w.runTask(starts[task], starts[task+1], func(batch *vector.Batch) error { return out(worker, int64(task), batch) })
	})
}

func (w *window) sort(rows *exec.Relation) (err error) {
	if w.held, err = w.x.Flatten(rows, w.x.Types(w.layout), w.account); err != nil {
		return err
	}
	n, partition := w.held.Len(), w.op.Partition.List()
	list := sorting.KeysOf(w.x, w.held, w.layout, append(operators.Ascending(partition...), w.op.Ordering...))
	if w.order, err = sorting.Rows(w.x, list, n, w.account); err != nil {
		return err
	}
	if len(w.op.Ordering) > 0 {
		w.keySlot = slices.Index(w.layout, w.op.Ordering[0].Col)
	}
	columns := make([]*vector.Vector, len(list))
	for i, key := range list {
		columns[i] = key.Values
	}
	w.newPartition, w.newPeers = make([]bool, n), make([]bool, n)
	w.newPartition[0], w.newPeers[0] = true, true
	matchers := exec.NewLocal[keys.Matcher](w.x, nil)
	return w.x.EachBatch(n-1, func(worker int, _ int64, start, end int) error {
		m, previous, current := matchers.Get(worker), w.order[start:end], w.order[start+1:end+1]
		outer, inner := columns[:len(partition)], columns[len(partition):]
		copy(w.newPartition[start+1:], m.Differ(outer, previous, outer, current))
		for i, differs := range m.Differ(inner, previous, inner, current) {
			w.newPeers[start+1+i] = differs || w.newPartition[start+1+i]
		}
		return nil
	})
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
const bytesPerValue = 40

func (w *window) runTask(start, end int, give func(*vector.Batch) error) error {
	size := (end - start) * len(w.calls) * bytesPerValue
	defer w.account.Release(size)
	if err := w.account.Grow(size); err != nil {
		return err
	}
	t := w.newTask(start, end)
	results := make([]*vector.Vector, len(w.calls))
	for i, c := range w.calls {
		var err error
		if results[i], err = t.compute(c); err != nil {
			return err
		}
	}
	var batch vector.Batch
	slots := exec.Find(w.layout, w.layout)
	for from := 0; from < len(t.rows); from += vector.BatchRows {
		to := min(from+vector.BatchRows, len(t.rows))
		batch.Reset(to-from, len(slots)+len(results))
		batch.Take(w.held, slots, t.rows[from:to])
		for i, v := range results {
			batch.Set(len(slots)+i, v.Slice(from, to))
		}
		if err := w.x.Check(); err != nil {
			return err
		}
		if err := give(&batch); err != nil {
			return err
		}
	}
	return nil
}
