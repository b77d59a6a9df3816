package physical

import (
	"context"
	"time"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
)

// Checkpoint is a moment in a run at which a build side or an aggregate has finished, and none of its rows has gone on.
type Checkpoint struct {
	// Node has finished. Filtered is set if runtime filters dropped some of its rows, which its estimate does not allow for.
	Node     *operators.PlanNode
	Filtered bool
	// Part is the top of the joins around Node. It has given no row, so another plan can take its place.
	Part *operators.PlanNode
	// Finished has the rows of each node below Part that would not run again, Node included.
	Finished map[*operators.PlanNode]int
}

// Reoptimizer plans a part of a running query again. One serves many runs at once.
type Reoptimizer interface {
	// Wants reports whether to do so now. It must not keep the checkpoint.
	Wants(at Checkpoint) bool
	// Replan returns a plan that gives the part's Cols in ascending order, or nil if it has none. Each finished node
	// is a table with a column for each of its Cols. The plan's query must come from q's Fork.
	Replan(ctx context.Context, q *operators.Query, part *operators.PlanNode, finished map[*operators.PlanNode]catalog.Table) (*operators.Plan, error)
}

// Reoptimization is a change of plan during a run.
type Reoptimization struct {
	// Node finished with that many Rows, and Plan then took the place of Part.
	Node, Part *operators.PlanNode
	Rows       int
	Plan       *operators.Plan
	// Time is what planning took.
	Time time.Duration
}
