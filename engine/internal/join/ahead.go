package join

import (
	"slices"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// mostAhead bounds how far down a pipeline its joins are looked for.
const mostAhead = 32

// independentBuilds returns the build sides of a pipeline's hash joins, from one down, that wait for no runtime filter.
func independentBuilds(x *exec.Context, node *operators.PlanNode) (builds []*operators.PlanNode) {
	for step := 0; step < mostAhead && x.Threads > 1; step++ {
		switch op := node.Op.(type) {
		case *physical.Filter, *physical.Project:
			node = node.Inputs[0]
		case *physical.HashJoin:
			if build := node.Inputs[op.Build]; !awaitsFilter(x, build) {
				builds = append(builds, build)
			}
			node = node.Inputs[1-op.Build]
		default:
			return builds
		}
	}
	return builds
}

func awaitsFilter(x *exec.Context, node *operators.PlanNode) bool {
	if scan, ok := node.Op.(*physical.Scan); ok {
		return slices.ContainsFunc(scan.Filters, func(use physical.RuntimeFilter) bool { return x.Filters[use.ID] == nil })
	}
	return slices.ContainsFunc(node.Inputs, func(input *operators.PlanNode) bool { return awaitsFilter(x, input) })
}
