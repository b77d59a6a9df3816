package engine

import (
	"context"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/vector"
)

// Stream executes a plan, and gives its rows to consume as they are made, one call at a time though
// not on one goroutine. The plan waits for consume, and stops with its error. Chunks may be kept.
func Stream(ctx context.Context, plan *operators.Plan, options Options, consume func(Chunk) error) error {
	return execute(ctx, plan, options, func(r *run) error {
		inTurn := func() exec.Sink {
			return r.TakeTurns(func(batch *vector.Batch) error { return consume(chunkOf(batch)) })
		}
		if len(r.output.Ordering) == 0 || emitsInOrder(plan.Root) {
			return r.push(inTurn())
		}
		account := r.NewAccount("the result")
		defer account.Close()
		store := r.NewStore(account)
		if err := r.push(store.Add); err != nil {
			return err
		}
		rows, err := store.Finish()
		if err != nil {
			return err
		}
		return r.Give(rows, inTurn())
	})
}

// emitsInOrder reports whether a node's tasks run in the order of their rows. Other operators,
// such as a streaming aggregate, may give an early row last and rely on its sequence number.
func emitsInOrder(node *operators.PlanNode) bool {
	switch node.Op.Def() {
	case physical.ScanDef, physical.ValuesDef, physical.SeriesDef, physical.SortDef, physical.TopNDef, physical.LimitDef:
		return true
	case physical.OutputDef, physical.FilterDef, physical.ProjectDef:
		return emitsInOrder(node.Inputs[0])
	}
	return false
}
