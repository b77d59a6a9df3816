package trial

import (
	"context"
	"time"

	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/internal/access"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

// patience is how long the engine may take over a few rows.
const patience = 20 * time.Second

func (x *comparison) execute(plan *operators.Plan) outcome {
	if table := scannedInVain(plan.Root); table != nil {
		return outcome{err: types.Errorf(types.InternalError, "the engine cannot scan %s", table.Describe(x.q))}
	}
	ctx, cancel := context.WithTimeout(x.ctx, patience)
	defer cancel()
	options := x.execution
	options.VectorSize = x.batchSize()
	result, err := engine.Run(ctx, plan, options)
	if err != nil {
		return outcome{err: err}
	}
	return outcome{&reference.Result{Rows: result.Values()}, nil, 1 << mostDraws}
}

// scannedInVain returns a table that a plan has the engine scan, though only its tiny stand-in allows that.
func scannedInVain(node *operators.PlanNode) *operators.TableRef {
	if scan, ok := node.Op.(*physical.Scan); ok && !access.ScannedByEngine(scan.Table) {
		return scan.Table
	}
	for _, input := range node.Inputs {
		if table := scannedInVain(input); table != nil {
			return table
		}
	}
	return nil
}
