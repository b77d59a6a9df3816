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
	o := &over{
		x: x, partition: partition, given: node.Cols.List(), phases: x.NewPhases(out),
		rowCols: node.Cols.Intersect(input.Cols).Union(partition.Set()).List(), groupCols: slices.Concat(partition, p.cols()),
	}
	h := p.newHashing(partition, account.Another(), keys.Forecast{Rows: input.Rows})
	defer h.close()
	rowStore, groupStore := x.NewStore(account), x.NewStore(account)
	keep := x.Rearrange(x.Slots(p.layout, o.rowCols), rowStore.Add)
	err := x.Run(input, func(worker int, seq int64, batch *vector.Batch) error {
		if err := h.add(worker, seq, batch); err != nil {
			return err
		}
		return keep(worker, seq, batch)
	})
	if err != nil {
		return err
	}
	rows, err := rowStore.Finish()
	if err != nil {
		return err
	}
	if err := h.give(groupStore.Add); err != nil {
		return err
	}
	h.close()
	groups, err := groupStore.Finish()
	if err != nil {
		return err
	}
	return o.match(rows, groups, account.Another())
}

// over gives rows with the results of their groups.
type over struct {
	x                                    *exec.Context
	partition, rowCols, groupCols, given operators.ColList
	phases                               *exec.Phases
}

// match divides the rows and the groups until those of a part fit in memory. It closes the account.
func (o *over) match(rows, groups *exec.Rows, account *exec.Account) error {
	defer account.Close()
	need := func(count, bytes int) int { return 2*bytes + 8*keys.SlotsFor(count) }
	if groups.Len == 0 {
		return nil
	} else if groups.Len == 1 || account.Fits(need, groups.Len, groups.Bytes) {
		return o.lookUp(rows, groups, account)
	}
	divide := func(all *exec.Rows, cols operators.ColList) ([]*exec.Rows, error) {
		return o.x.NewHashPartitioner(account, exec.Find(cols, o.partition)).Partition(func(in exec.Sink) error { return o.x.Give(all, in) })
	}
	rowParts, err := divide(rows, o.rowCols)
	if err != nil {
		return err
	}
	groupParts, err := divide(groups, o.groupCols)
	for i := 0; i < len(groupParts) && err == nil; i++ {
		err = o.match(rowParts[i], groupParts[i], account.Below())
	}
	return err
}

func (o *over) lookUp(rows, groups *exec.Rows, account *exec.Account) error {
	x := o.x
	loaded, err := x.Load(groups, o.groupCols, account)
	if err != nil {
		return err
	}
	results, err := x.Flatten(loaded, x.Types(o.groupCols), account)
	if err != nil {
		return err
	}
	newFind, err := join.NewLookup(x, account, exec.Columns(results, exec.Find(o.groupCols, o.partition)), results.Len(), rows.Len)
	if err != nil {
		return err
	}

	type giver struct {
		find  join.Find
		batch vector.Batch
	}
	givers, out := exec.NewLocal(x, func() *giver { return &giver{find: newFind()} }), o.phases.Next()
	keySlots := exec.Find(o.rowCols, o.partition)
	ownSlots := exec.Find(o.rowCols, o.given)
	groupSlots := exec.Find(o.groupCols, o.given)
	return x.Give(rows, func(worker int, seq int64, in *vector.Batch) error {
		g := givers.Get(worker)
		g.batch.Reset(in.Len(), len(ownSlots))
		g.batch.Take(results, groupSlots, g.find(exec.Columns(in, keySlots), in.Len()))
		g.batch.Take(in, ownSlots, nil)
		return out(worker, seq, &g.batch)
	})
}
