package sorting

import (
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// Sort implements physical.Sort.
func Sort(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	account := x.NewAccount("a sort")
	defer account.Close()
	held, err := x.Collect(node.Inputs[0], account)
	if err != nil {
		return err
	}
	return Emit(x, held, node.Op.(*physical.Sort).Ordering, 0, held.Rows, node.Cols.List(), account, out)
}

// Emit sorts a relation, which it empties, and gives some columns of the rows from one position up to another.
func Emit(x *exec.Context, held *exec.Relation, ordering operators.Ordering, from, to int, cols operators.ColList,
	account *exec.Account, out exec.Sink,
) error {
	if to = min(to, held.Rows); from >= to {
		return nil
	}
	all, err := x.Flatten(held, x.Types(held.Cols), account)
	if err != nil {
		return err
	}
	rows, err := Rows(x, KeysOf(x, all, held.Cols, ordering), all.Len(), account)
	if err != nil {
		return err
	}
	return x.EmitRows(all, x.Slots(held.Cols, cols), rows[from:to], out)
}
