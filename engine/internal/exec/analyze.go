package exec

import (
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/vector"
)

// stopwatch charges a worker's time to one operator after another. A batch takes the worker up
// through the operators of a pipeline, and each call of a sink switches to the next.
type stopwatch struct {
	charged *atomic.Int64
	since   time.Time
	// Workers' stopwatches lie on different cache lines.
	_ [32]byte
}

// charge starts to add a worker's time to a total, or to none if that is nil. It returns the one before.
func (x *Context) charge(worker int, total *atomic.Int64) *atomic.Int64 {
	if !x.Analyze {
		return nil
	}
	watch, now := &x.stopwatches[worker], time.Now()
	before := watch.charged
	if before != nil {
		before.Add(int64(now.Sub(watch.since)))
	}
	watch.charged, watch.since = total, now
	return before
}

// analyze runs a node, and adds to what is known of it.
func (x *Context) analyze(node *operators.PlanNode, out Sink) error {
	measure := x.Measures[node]
	measure.Filters = x.filtersBelow(node, measure.Filters)
	watched := x.Watches[node] != nil

	var rows, own, spilled atomic.Int64
	around := x.spilled
	x.spilled = &spilled
	parent := x.charge(0, &own)
	err := x.dispatch(node, func(worker int, seq int64, batch *vector.Batch) error {
		rows.Add(int64(batch.Len()))
		defer x.charge(worker, x.charge(worker, parent))
		return out(worker, seq, batch)
	})
	x.charge(0, parent)
	x.spilled = around
	measure.Spilled += spilled.Load()

	measure.Time += time.Duration(own.Load())
	measure.Replaced = errors.Is(err, errReplaced)
	measure.Stopped = measure.Stopped || err != nil && !measure.Replaced || watched
	measure.KeptAs = x.Measures[node].KeptAs
	x.Measures[node] = measure
	x.ActualRows[node] += rows.Load()
	return err
}

// filtersBelow adds to ids the runtime filters that are published, and may apply below a node that has not started.
func (x *Context) filtersBelow(node *operators.PlanNode, ids []int) []int {
	if len(x.Filters) == 0 {
		return ids
	}
	scan, isScan := node.Op.(*physical.Scan)
	_, isTarget := node.Op.(physical.FilterTarget)
	for id := range x.Filters {
		applies := isTarget && (!isScan || slices.ContainsFunc(scan.Filters, func(f physical.RuntimeFilter) bool { return f.ID == id }))
		if applies && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	for _, input := range node.Inputs {
		ids = x.filtersBelow(input, ids)
	}
	slices.Sort(ids)
	return ids
}

// NoteKept records, under Analyze, the table as which a new plan reads a node's rows.
func (x *Context) NoteKept(node *operators.PlanNode, table string) {
	if x.Analyze {
		measure := x.Measures[node]
		measure.KeptAs = table
		x.Measures[node] = measure
	}
}
