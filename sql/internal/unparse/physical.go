package unparse

import (
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

// raise returns the logical plan that a physical one carries out. Sorts and runtime filters are left to the system.
func (p *printer) raise(node *operators.PlanNode) *operators.Node {
	inputs := make([]*operators.Node, len(node.Inputs))
	for i, input := range node.Inputs {
		inputs[i] = p.raise(input)
	}
	switch op := node.Op.(type) {
	case *physical.Scan:
		return filteredScan(op.Table, op.Cols, op.Conds)
	case *physical.SourceScan:
		return filteredScan(op.Table, op.Cols, op.Sent.And(op.Conds))
	case *physical.Lookup:
		return filteredScan(op.Table, op.Cols, p.keysListed(op).And(op.Sent).And(op.Conds))
	case *physical.LookupJoin:
		on := p.equated(op.Key, op.Values).And(op.Gate).And(op.Residual)
		return operators.NewNode(op.Join.On(on), inputs[0], filteredScan(op.Table, op.Cols, op.Sent.And(op.Conds)))
	case *physical.Sort:
		return inputs[0]
	case *physical.PartitionTopN:
		ranked := operators.NewNode(&operators.Window{Partition: op.Partition, Ordering: op.Ordering, Calls: op.Calls}, inputs...)
		return operators.NewNode(&operators.Filter{Conds: op.Conds}, ranked)
	case *physical.GroupJoin:
		// The groups are the held rows, so a held column that is carried along is as good as a key.
		keys := op.Grouped
		for _, agg := range op.Aggs {
			if agg.Func == builtin.AnyValue && node.Inputs[op.Build].Cols.Contains(agg.Args[0].AsColumn()) {
				keys = keys.Add(agg.Args[0].AsColumn())
			}
		}
		return operators.NewNode(regrouped(keys, op.Aggs), p.raiseHashJoin(node, op.HashJoin(), inputs))
	case *physical.HashJoin:
		return p.raiseHashJoin(node, op, inputs)
	}
	return operators.NewNode(p.logical(node.Op), inputs...)
}

func (p *printer) raiseHashJoin(node *operators.PlanNode, op *physical.HashJoin, inputs []*operators.Node) *operators.Node {
	join, chosen := operators.NewNode(p.keyed(op.Join, op.Keys, op.Residual), inputs...), p.buildOn(node, op.Build)
	if chosen.onLeft && op.Join.Kind == operators.Inner {
		inputs[0], inputs[1], chosen.onLeft = inputs[1], inputs[0], false
	}
	p.builds[join] = chosen
	return join
}

func (p *printer) logical(op operators.Operator) operators.Operator {
	switch op := op.(type) {
	case *physical.Values:
		return &operators.Values{Cols: op.Cols, Rows: op.Rows}
	case *physical.Filter:
		return &operators.Filter{Conds: op.Conds}
	case *physical.Project:
		return &operators.Project{Items: op.Items}
	case *physical.MergeJoin:
		return p.keyed(op.Join, op.Keys, op.Residual)
	case *physical.NestedLoopJoin:
		return op.Join.On(op.On)
	case *physical.HashAggregate:
		return regrouped(op.Keys, op.Aggs)
	case *physical.StreamAggregate:
		return regrouped(op.Keys.Cols(), op.Aggs)
	case *physical.PartialAggregate:
		whole := regrouped(op.Keys, op.Aggs)
		return &operators.PartialAggregate{Keys: whole.Keys, Aggs: whole.Aggs}
	case *physical.GroupingSets:
		return &operators.GroupingSets{Grouping: op.Grouping, Aggs: op.Aggs}
	case *physical.Window:
		return &operators.Window{Partition: op.Partition, Ordering: op.Ordering, Calls: op.Calls}
	case *physical.UnionAll:
		return &operators.UnionAll{Cols: op.Cols, Sources: op.Sources}
	case *physical.TopN:
		return &operators.Limit{Ordering: op.Ordering, Count: op.Count, Offset: op.Offset}
	case *physical.Limit:
		return &operators.Limit{Ordering: op.Ordering, Count: op.Count, Offset: op.Offset}
	case *physical.CTEAnchor:
		return &operators.CTEAnchor{ID: op.ID}
	case *physical.CTEProducer:
		return &operators.CTEProducer{ID: op.ID}
	case *physical.CTEConsumer:
		return &operators.CTEConsumer{ID: op.ID, Cols: op.Cols, Sources: op.Sources}
	case *physical.Output:
		return &operators.Output{Cols: op.Cols, Ordering: op.Ordering}
	}
	panic(p.refuse("the operator %s", op.Def().Name))
}

// keyed puts a join's keys back among its conditions.
func (p *printer) keyed(join operators.JoinType, keys physical.JoinKeys, residual operators.Conds) operators.Operator {
	var on operators.Conds
	for _, key := range keys {
		switch key.Nulls {
		case physical.NullsDiffer:
			on = append(on, p.q.Compare(types.Equal, key.Left, key.Right))
		case physical.NullsMatch:
			on = append(on, p.q.Compare(types.NotDistinct, key.Left, key.Right))
		}
	}
	return join.On(append(on, residual...))
}

// regrouped makes keys again of the columns that an aggregate only carries along.
func regrouped(keys operators.ColSet, aggs operators.AggCalls) *operators.Aggregate {
	whole := &operators.Aggregate{Keys: keys}
	for _, agg := range aggs {
		if agg.Func == builtin.AnyValue && agg.Args[0].AsColumn() == agg.Col {
			whole.Keys = whole.Keys.Add(agg.Col)
		} else {
			whole.Aggs = append(whole.Aggs, agg)
		}
	}
	return whole
}
