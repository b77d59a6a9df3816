package engine

import (
	"context"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/vector"
)

// Stream executes a plan, and gives its rows to consume as they are made, one call at a time though
// not on one goroutine. The plan waits for consume, and stops with its error. Chunks may be kept.
func Stream(ctx context.Context, plan *operators.Plan, options Options, consume func(Chunk) error) error {
	ctx, end := catalog.BeginQuery(ctx)
	defer end()
	x, output, err := start(ctx, plan, options)
	if err != nil {
		return err
	}
	give := func(batch *vector.Batch) error { return consume(chunkOf(batch)) }
	return parallel.Catch(func() error {
		if len(output.Ordering) == 0 || emitsInOrder(plan.Root) {
			return x.push(x.TakeTurns(give))
		}
		rows, err := x.collect()
		for i := 0; err == nil && i < len(rows.Chunks); i++ {
			err = give(rows.Chunks[i])
		}
		return err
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
