package sorting

import (
	"math"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// Sort implements physical.Sort.
func Sort(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	return Input(x, node.Inputs[0], node.Op.(*physical.Sort).Ordering, 0, math.MaxInt, node.Cols.List(), out)
}

// Input sorts a node's rows, and gives some columns of those from one position up to another.
func Input(x *exec.Context, node *operators.PlanNode, ordering operators.Ordering, from, to int, cols operators.ColList, out exec.Sink) error {
	account := x.NewAccount("a sort")
	defer account.Close()
	division := Division{Layout: node.Cols.List(), Ordering: ordering, Need: need}
	held, ranges, err := division.Hold(x, account, func(in exec.Sink) error { return x.Run(node, in) })
	if err != nil {
		return err
	} else if held != nil {
		return emit(x, held, ordering, from, to, cols, account, out)
	}

	phases := x.NewPhases(out)
	return ranges.Each(func(rows *exec.Rows, account *exec.Account, fits bool) error {
		start, end := max(from, 0), min(to, rows.Len)
		from, to = from-rows.Len, to-rows.Len
		if start >= end {
			return nil
		} else if !fits {
			return x.Give(rows.Slice(start, end), x.Rearrange(x.Slots(division.Layout, cols), phases.Next()))
		}
		loaded, err := x.Load(rows, division.Layout, account)
		if err != nil {
			return err
		}
		return emit(x, loaded, ordering, start, end, cols, account, phases.Next())
	})
}

// need is the exec.Need of a sort, which first flattens its rows.
func need(rows, bytes int) int { return bytes + max(bytes, rows*bytesPerRow) }

// emit sorts a relation, which it empties, and gives some columns of the rows from one position up to another.
func emit(x *exec.Context, input *exec.Relation, ordering operators.Ordering, from, to int, cols operators.ColList,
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
