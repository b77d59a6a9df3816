package stream

import (
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/vector"
)

// UnionAll implements physical.UnionAll. No order is promised, but users expect the inputs one after another.
// A large input runs on all the workers, and neighbouring small ones run at once.
func UnionAll(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	op, phases := node.Op.(*physical.UnionAll), x.NewPhases(out)
	run := func(x *exec.Context, i int, out exec.Sink) error {
		slots := x.Slots(node.Inputs[i].Cols.List(), sources(x, node, op.Cols, op.Sources[i]))
		return x.Run(node.Inputs[i], x.Rearrange(slots, out))
	}
	for first := 0; first < len(node.Inputs); {
		small, rows := smallRun(x, node.Inputs[first:])
		if small < 2 || !x.WorthSharing(rows) {
			for end := first + max(small, 1); first < end; first++ {
				if err := run(x, first, phases.Next()); err != nil {
					return err
				}
			}
			continue
		}
		phase := phases.Next()
		err := x.Beside(small, func(fork *exec.Context, worker, task int) error {
			return run(fork, first+task, func(_ int, _ int64, batch *vector.Batch) error { return phase(worker, int64(task), batch) })
		})
		if err != nil {
			return err
		}
		first += small
	}
	return nil
}

// smallRun counts the first inputs that are small, and their rows.
func smallRun(x *exec.Context, inputs []*operators.PlanNode) (count int, total float64) {
	for _, input := range inputs {
		rows, small := x.Small(input)
		if !small {
			break
		}
		count++
		total += rows
	}
	return count, total
}
