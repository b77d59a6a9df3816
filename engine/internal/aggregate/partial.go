package aggregate

import (
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/vector"
)

const (
	// A worker gives its groups and starts again when it has twice as many as expected, within these limits.
	minPartialGroups = 1 << 17
	maxPartialGroups = 1 << 21
	// minReduction is the fewest rows for each group at which grouping pays.
	minReduction = 1.5
)

// Partial implements physical.PartialAggregate. Workers do not merge their groups, and one that
// finds few duplicates makes a group of each row from then on. Short of memory, it gives its groups early.
func Partial(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	op := node.Op.(*physical.PartialAggregate)
	p := newPlan(x, node.Inputs[0], op.Aggs, node.Cols)
	keyCols := op.Keys.List()
	out = p.arrange(keyCols, node.Cols.List(), out)
	if len(p.distinct) > 0 {
		return p.runHashed(node, keyCols, out)
	}
	h := p.newHashing(keyCols, x.NewAccount("an aggregate"), forecastOf(node))
	defer h.close()
	h.whole = true
	limit := int(min(max(2*node.Rows, minPartialGroups), maxPartialGroups))
	workers := exec.NewLocal[partialWorker](x, nil)
	err := x.Run(node.Inputs[0], func(worker int, seq int64, batch *vector.Batch) error {
		w, hashed := workers.Get(worker), h.workers.Get(worker)
		if w.passing {
			hashed.columns = h.keysOf(batch, hashed.columns)
			hashed.groups.totals.reset()
			if err := hashed.feeder.add(hashed.groups.totals, batch, vector.Sequence(batch.Len()), batch.Len()); err != nil {
				return err
			}
			return w.give(hashed.columns, hashed.groups.totals, worker, seq, out)
		}
		w.rows += batch.Len()
		if _, err := h.group(worker, batch); err != nil || hashed.groups.len() < limit && !isTight(h.account) {
			return err
		}
		full := hashed.groups.groups
		defer full.release()
		w.passing = float64(w.rows) < minReduction*float64(full.len())
		w.rows = 0
		hashed.groups.groups = full.next(h.forecast)
		return w.give(full.table.Keys(), full.totals, worker, seq, out)
	})
	if err != nil {
		return err
	}
	var rest []*groups
	for _, w := range h.workers.All() {
		rest = append(rest, w.groups.groups)
	}
	return give(x, rest, out)
}

type partialWorker struct {
	finisher
	rows    int
	passing bool
}

func (w *partialWorker) give(columns []*vector.Vector, t *totals, worker int, seq int64, out exec.Sink) error {
	for start := 0; start < t.groups; start += vector.BatchRows {
		batch, err := w.finish(columns, t, start, min(start+vector.BatchRows, t.groups))
		if err != nil {
			return err
		}
		if err := out(worker, seq, batch); err != nil {
			return err
		}
	}
	return nil
}
