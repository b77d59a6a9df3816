package physical

import (
	"fmt"
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// Check returns an error if a plan is malformed: a node reads or gives a column that it cannot have, or a
// consumer or a runtime filter lacks its other end. Builds with the tag "invariants" check every plan.
func Check(plan *operators.Plan) error {
	if plan.Root.Op.Def() != OutputDef {
		return types.Errorf(types.InternalError, "the root of the plan is %s, not Output", plan.Root.Op.Def().Name)
	}
	return checkNode(plan.Query, plan.Root, nil, nil)
}

// checkNode is given the producers that are in scope, and the operators above that could publish a filter.
func checkNode(q *operators.Query, node *operators.PlanNode, producers []*operators.PlanNode, sources []FilterSource) error {
	if problem := problemWith(q, node, producers, sources); problem != "" {
		return types.Errorf(types.InternalError, "the plan's %s %s", node.Op.Def().Name, problem)
	}
	if source, ok := node.Op.(FilterSource); ok {
		sources = append(slices.Clip(sources), source)
	}
	for i, input := range node.Inputs {
		if _, ok := node.Op.(operators.Anchor); ok && i == 1 {
			producers = append(slices.Clip(producers), node.Inputs[0])
		}
		if err := checkNode(q, input, producers, sources); err != nil {
			return err
		}
	}
	return nil
}

func problemWith(q *operators.Query, node *operators.PlanNode, producers []*operators.PlanNode, sources []FilterSource) string {
	usage := operators.UsageOf(node.Op)
	available := usage.Defines
	for _, input := range node.Inputs {
		available = available.Union(input.Cols)
	}
	if missing := usage.Reads.Union(node.Cols).Minus(available); !missing.Empty() {
		return "needs " + missing.Describe(q) + ", which no input gives"
	}
	if !(node.Rows >= 0 && node.Cost >= 0) {
		return fmt.Sprintf("has %v rows and costs %v", node.Rows, node.Cost)
	}

	switch op := node.Op.(type) {
	case operators.Consumer:
		id, _, read := op.ConsumerFields()
		if !slices.ContainsFunc(producers, func(above *operators.PlanNode) bool {
			producer, ok := above.Op.(operators.Producer)
			return ok && producer.ProducerFields() == id && read.Set().SubsetOf(above.Cols)
		}) {
			return "has no anchor above it whose producer gives its columns"
		}
	case *Scan:
		if len(op.Filters) > 0 && len(sources) == 0 {
			return "applies a runtime filter that nothing above it publishes"
		}
	}
	return ""
}
