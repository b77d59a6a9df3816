package join

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/vector"
)

// transferring calls build while the join's transfers are published.
func (j *join) transferring(build func() error) error {
	for _, transfer := range j.op.Transfers {
		account := j.x.NewAccount("a join")
		defer account.Close()
		filter, err := transferFilter(j.x, transfer, account)
		if err != nil {
			return err
		}
		if filter != nil {
			j.x.Publish(transfer.ID, filter)
			defer delete(j.x.Filters, transfer.ID)
		}
	}
	return build()
}

// transferFilter returns nil if the filter would drop too few rows.
func transferFilter(x *exec.Context, transfer physical.Transfer, account *exec.Account) (exec.RuntimeFilter, error) {
	isPublished := func(use physical.RuntimeFilter) bool { return x.Filters[use.ID] != nil }
	if scan := transfer.Scan; scan.Conds.Empty() && !scan.Filters.Empty() && !slices.ContainsFunc(scan.Filters, isPublished) {
		return nil, nil
	}
	collector := x.NewCollector(account)
	var rows atomic.Int64
	// The scan is a part of the join's own work, and no node of the plan.
	err := x.Dispatch(x, &operators.PlanNode{Op: transfer.Scan, Cols: operators.Cols(transfer.Col)}, func(worker int, seq int64, batch *vector.Batch) error {
		if rows.Add(int64(batch.Len())) > transfer.Most {
			return exec.ErrEnough
		}
		return collector.Add(worker, seq, batch)
	})
	if errors.Is(err, exec.ErrEnough) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	values, err := x.Flatten(collector.Finish(), x.Types(operators.ColList{transfer.Col}), account)
	if err != nil {
		return nil, err
	}
	return NewKeyFilter(x, account, values.Column(0))
}
