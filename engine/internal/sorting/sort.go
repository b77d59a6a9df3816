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
	input, err := x.Collect(node.Inputs[0], account)
	if err != nil {
		return err
	}
	return Emit(x, input, node.Op.(*physical.Sort).Ordering, 0, input.Rows, node.Cols.List(), account, out)
}

// Emit sorts a relation, which it empties, and gives some columns of the rows from one position up to another.
func Emit(x *exec.Context, input *exec.Relation, ordering operators.Ordering, from, to int, cols operators.ColList,
	account *exec.Account, out exec.Sink,
) error {
	to = min(to, input.Rows)
	if from >= to {
		return nil
	}
	all, err := x.Flatten(input, x.Types(input.Cols), account)
	if err != nil {
		return err
	}
	rows, err := Rows(x, KeysOf(x, all, input.Cols, ordering), all.Len(), account)
	if err != nil {
		return err
	}
	return x.EmitRows(all, x.Slots(input.Cols, cols), rows[from:to], out)
}
