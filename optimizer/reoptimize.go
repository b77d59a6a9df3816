package optimizer

import (
	"context"

	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

const (
	// leastError is the factor by which a finished node must be off its estimate.
	leastError = 8
	// Planning takes about as long, for each input of the joins, as building on a quarter of rowsPerInput does.
	rowsPerInput = 60_000
	// A new plan copies the finished rows, and builds on them again.
	rebuilds = 2
)

// WorthReoptimizing is the default policy of re-optimization. It wants a new plan when a node is far from its estimate,
// and the rows that are still to be built on would take several times as long as the planning, and as building
// again on the finished ones. It reads no clock, so a query changes its plan at the same point on any machine.
func WorthReoptimizing(at physical.Checkpoint) bool {
	off := max(float64(at.Finished[at.Node]), 1) / max(at.Node.Rows, 1)
	if off < leastError && (at.Filtered || off > 1.0/leastError) {
		return false
	}
	price := rowsPerInput * inputsOf(at, at.Part)
	for _, rows := range at.Finished {
		price += rebuilds * float64(rows)
	}
	atStake, _ := stillToBuild(at, at.Part, max(off, 1))
	return atStake >= price
}

// stillToBuild returns the rows that the joins at and below a node are expected to build on, up to any aggregate. The pairs
// of a nested loop count too. Nodes above the checkpoint's are taken to be as far off as it is, and growth is this one's factor.
func stillToBuild(at physical.Checkpoint, node *operators.PlanNode, off float64) (rows, growth float64) {
	if node == at.Node {
		return 0, off
	}
	if _, finished := at.Finished[node]; finished || node.Op.Def() == physical.HashAggregateDef {
		return 0, 1
	}
	growth = 1
	sizes := make([]float64, len(node.Inputs))
	for i, input := range node.Inputs {
		below, factor := stillToBuild(at, input, off)
		rows, growth, sizes[i] = rows+below, max(growth, factor), input.Rows*factor
	}
	if _, build, isJoin := physical.JoinOf(node.Op); isJoin && len(node.Inputs) == 2 {
		const pairsPerRow = 16
		if _, finished := at.Finished[node.Inputs[build]]; !finished {
			rows += sizes[build]
		}
		if node.Op.Def() == physical.NestedLoopJoinDef && growth > 1 {
			rows += sizes[0] * sizes[1] / pairsPerRow
		}
	}
	return rows, growth
}

func inputsOf(at physical.Checkpoint, node *operators.PlanNode) (count float64) {
	if _, finished := at.Finished[node]; finished {
		return 1
	}
	for _, input := range node.Inputs {
		count += inputsOf(at, input)
	}
	return max(count, 1)
}

// reoptimizer implements physical.Reoptimizer.
type reoptimizer struct {
	optimizer *Optimizer
	settings  Settings
}

// newReoptimizer returns nil if the settings or the query hold the plan.
func (o *Optimizer) newReoptimizer(q *operators.Query, settings Settings) physical.Reoptimizer {
	steered := q.Hints != "" || settings.Hints != "" || len(settings.RowCounts) > 0 || settings.ReplayEstimates != nil
	// Whoever asks for other plans than the cheapest wants to see those run.
	compared := settings.RandomPlan != 0 || settings.RunnersUp > 0
	if settings.NoReoptimization || steered || compared || o.host != nil {
		return nil
	}
	switch settings.Estimator.(type) {
	case cardinality.Textbook, cardinality.Noisy:
	default:
		// Any other may be slow to ask, and knows nothing of the finished tables.
		settings.Estimator = nil
	}
	settings.Pins, settings.Trace, settings.RecordEstimates = false, false, false
	return &reoptimizer{o, settings}
}

// Wants implements physical.Reoptimizer.
func (r *reoptimizer) Wants(at physical.Checkpoint) bool { return r.optimizer.all.Reoptimize(at) }

// Replan implements physical.Reoptimizer. It turns the part back into a logical plan, and optimizes that as a query.
func (r *reoptimizer) Replan(
	ctx context.Context, q *operators.Query, part *operators.PlanNode, finished map[*operators.PlanNode]catalog.Table,
) (*operators.Plan, error) {
	ordering, others := operators.Extract[operators.Ordering](part.Required)
	if len(others) > 0 || !ordering.Cols().SubsetOf(part.Cols) {
		return nil, nil
	}
	rest, mover := q.Fork()
	input := raise(mover, part, finished)
	if input == nil {
		return nil, nil
	}
	output := &operators.Output{Cols: part.Cols.List(), Ordering: ordering}
	for _, col := range output.Cols {
		rest.Names = append(rest.Names, rest.Column(col).Name)
	}
	rest.Root = operators.NewNode(output, input)
	result, err := r.optimizer.Optimize(ctx, rest, r.settings)
	if err != nil {
		return nil, err
	}
	result.Release()
	return result.Plan, nil
}

// raise returns the logical plan that a node carries out, in mover's query. It returns nil if an operator has no logical
// form, or has requests of a connector still to make.
func raise(mover *operators.Rewriter, node *operators.PlanNode, finished map[*operators.PlanNode]catalog.Table) *operators.Node {
	if table, ok := finished[node]; ok {
		return scanAs(mover.Query, table, node.Cols.List())
	}
	shorthand, ok := node.Op.Rewrite(mover).(operators.Shorthand)
	if !ok || physical.SourceOf(node.Op) != nil {
		return nil
	}
	inputs := make([]*operators.Node, len(node.Inputs))
	for i, input := range node.Inputs {
		inputs[i] = raise(mover, input, finished)
		if inputs[i] == nil {
			return nil
		}
	}
	return shorthand.LogicalForm(mover.Query, inputs)
}

// scanAs returns a scan of a table that gives its columns as cols.
func scanAs(q *operators.Query, table catalog.Table, cols operators.ColList) *operators.Node {
	scan := &operators.Scan{Table: q.NewTable(table, table.Schema().Name)}
	renaming := &operators.Project{}
	for ordinal, col := range cols {
		own := scan.Table.Column(ordinal)
		scan.Cols = scan.Cols.Add(own)
		renaming.Items = append(renaming.Items, operators.Projection{Col: col, Expr: q.Col(own)})
	}
	return operators.NewNode(renaming, operators.NewNode(scan))
}
