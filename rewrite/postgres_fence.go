package rewrite

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
)

const fenceName = "FenceSparseKeys"

var fencePass = optimizer.Pass{
	Name: fenceName,
	Doc: "PostgreSQL takes a filter on a table to fall evenly on the keys that a join asks for. Where those are a small part\n" +
		"of the table, as with a calendar, it expects far too few rows, and then sorts and hashes the wrong inputs.\n" +
		"Grouping the filtered rows by their key changes none of them, and makes it count only their keys.",
	Run: func(plan *operators.Plan) int { return fenceBelow(plan.Query, plan.Root) },
}

// misjudged is the factor by which PostgreSQL's estimate must fall short for a fence to be worth its work.
const misjudged = 4

func fenceBelow(q *operators.Query, node *operators.PlanNode) (fences int) {
	for _, input := range node.Inputs {
		fences += fenceBelow(q, input)
	}
	join, ok := node.Op.(*physical.HashJoin)
	if !ok || join.Join.Kind != operators.Inner || len(join.Keys) != 1 || join.Keys[0].Nulls != physical.NullsDiffer {
		return fences
	}
	for _, side := range []physical.Side{physical.Left, physical.Right} {
		table, other, key := node.Inputs[side], node.Inputs[1-side], join.Keys[0].Of(side).AsColumn()
		stored := keyedRows(q, table, key)
		if stored == 0 || node.Rows < misjudged*other.Rows*table.Rows/stored {
			continue
		}
		if fenced := fence(q, table, key); fenced != nil {
			node.Inputs[side] = fenced
			return fences + 1
		}
	}
	return fences
}

// keyedRows returns the size of the table that a node filters, or 0 unless it does and col is a key there.
func keyedRows(q *operators.Query, node *operators.PlanNode, col operators.ColID) float64 {
	table := physical.TableOf(node.Op)
	if table == nil || col == 0 || len(node.Inputs) > 0 || table.Table.Statistics() == nil {
		return 0
	}
	isKey := func(key catalog.Key) bool { return slices.Equal(key.Columns, []int{q.Column(col).Ordinal}) }
	stored := table.Table.Statistics().Rows
	if !slices.ContainsFunc(table.Table.Schema().Keys, isKey) || misjudged*node.Rows > stored {
		return 0
	}
	return stored
}

// fence groups a node's rows by their key, or returns nil if min does not take one of the other columns.
func fence(q *operators.Query, node *operators.PlanNode, key operators.ColID) *operators.PlanNode {
	group := &physical.HashAggregate{Keys: operators.Cols(key)}
	for col := range node.Cols.Remove(key).All() {
		if q.Column(col).Type.Kind == types.KindOpaque {
			return nil
		}
		group.Aggs = append(group.Aggs, operators.AggCall{Col: col, Func: builtin.Min, Args: operators.List[*operators.Scalar]{q.Col(col)}})
	}
	return &operators.PlanNode{Op: group, Inputs: []*operators.PlanNode{node}, Cols: node.Cols, Rows: node.Rows, Cost: node.Cost}
}
