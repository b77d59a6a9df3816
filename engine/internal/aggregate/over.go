package aggregate

import (
	"slices"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/join"
	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/vector"
)

// OverPartitions runs a window whose calls are all aggregates of whole partitions. That takes no
// sort: it groups the rows as it collects them, and then looks up each row's group.
func OverPartitions(x *exec.Context, node *operators.PlanNode, partition operators.ColList, calls operators.AggCalls, out exec.Sink) error {
	account, input := x.NewAccount("a window"), node.Inputs[0]
	defer account.Close()
	p := newPlan(x, input, calls, node.Cols)
	kept := node.Cols.Intersect(input.Cols).Union(partition.Set()).List()
	h := p.newHashing(partition, account, keys.Forecast{Rows: input.Rows})
	rows := x.NewCollector(account)
	groups := x.NewCollector(account)
	keep := x.Rearrange(x.Slots(p.layout, kept), rows.Add)
	err := x.Run(input, func(worker int, seq int64, batch *vector.Batch) error {
		if err := h.add(worker, seq, batch); err != nil {
			return err
		}
		return keep(worker, seq, batch)
	})
	if err == nil {
		err = h.give(groups.Add)
	}
	buffered := rows.Finish()
	groupCols := slices.Concat(partition, p.cols())
	if err != nil || buffered.Rows == 0 {
		return err
	}
	results, err := x.Flatten(groups.Finish(), x.Types(groupCols), account)
	if err != nil {
		return err
	}
	newFind, err := join.NewLookup(x, account, exec.Columns(results, exec.Find(groupCols, partition)), results.Len(), buffered.Rows)
	if err != nil {
		return err
	}
	type giver struct {
		find  join.Find
		batch vector.Batch
	}
	givers := exec.NewLocal(x, func() *giver { return &giver{find: newFind()} })
	keySlots := exec.Find(kept, partition)
	ownSlots := exec.Find(kept, node.Cols.List())
	groupSlots := exec.Find(groupCols, node.Cols.List())
	return x.Emit(buffered, func(worker int, seq int64, in *vector.Batch) error {
		g := givers.Get(worker)
		g.batch.Reset(in.Len(), len(ownSlots))
		g.batch.Take(results, groupSlots, g.find(exec.Columns(in, keySlots), in.Len()))
		g.batch.Take(in, ownSlots, nil)
		return out(worker, seq, &g.batch)
	})
}
