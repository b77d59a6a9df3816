package rewrite

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// loopPair is the nanoseconds that PostgreSQL takes to test one pair of rows in a nested loop.
const loopPair = 40

// invitesLoop reports whether a plan has a hash join that PostgreSQL, if allowed, may do by testing every
// pair, at more than the cost of the whole plan. It does so when it takes one input for a single row.
func invitesLoop(plan *operators.Plan) bool {
	return anyNode(plan.Root, func(node *operators.PlanNode) bool {
		join, ok := node.Op.(*physical.HashJoin)
		if !ok {
			return false
		}
		low := [2]bool{anyNode(node.Inputs[0], isUnderestimated), anyNode(node.Inputs[1], isUnderestimated)}
		// Riffle's own estimates are weakest in the same places, so they cannot clear a join of two such inputs.
		if low[0] && low[1] {
			return true
		}
		costly := node.Inputs[0].Rows*node.Inputs[1].Rows*loopPair > float64(plan.Root.Cost)
		return costly && slices.ContainsFunc([]physical.Side{physical.Left, physical.Right}, func(outer physical.Side) bool {
			return low[outer] && !isSearchable(plan.Query, node.Inputs[1-outer], join.Keys, 1-outer)
		})
	})
}

// isUnderestimated is true of a WITH query and of a filter on computed rows, for which PostgreSQL has no
// statistics, and of a join on several columns, which it takes to be independent.
func isUnderestimated(node *operators.PlanNode) bool {
	switch op := node.Op.(type) {
	case *physical.Filter, *physical.CTEConsumer:
		return true
	case *physical.HashJoin:
		return len(op.Keys) > 1
	case *physical.IndexJoin:
		return slices.ContainsFunc(op.Ranges, func(r physical.KeyRange) bool { return len(r.Prefix) > 1 })
	}
	return false
}

// isSearchable reports whether one side of a join is a table with an index that begins with one of the keys.
func isSearchable(q *operators.Query, node *operators.PlanNode, keys physical.JoinKeys, side physical.Side) bool {
	table := physical.TableOf(node.Op)
	if table == nil || len(node.Inputs) > 0 {
		return false
	}
	indexed, ok := table.Table.(catalog.Indexed)
	return ok && slices.ContainsFunc(keys, func(key physical.JoinKey) bool {
		col := key.Of(side).AsColumn()
		return col != 0 && slices.ContainsFunc(indexed.Indexes(), func(index *catalog.Index) bool { return index.Columns[0].Column == q.Column(col).Ordinal })
	})
}

// joinsUnderestimated reports whether a plan joins rows that PostgreSQL takes for far fewer than they are.
func joinsUnderestimated(root *operators.PlanNode) bool {
	return anyNode(root, func(node *operators.PlanNode) bool {
		_, _, isJoin := physical.JoinOf(node.Op)
		return isJoin && slices.ContainsFunc(node.Inputs, func(input *operators.PlanNode) bool { return anyNode(input, isUnderestimated) })
	})
}
