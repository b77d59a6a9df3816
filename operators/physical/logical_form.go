package physical

import (
	"slices"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// LogicalForm implements operators.Shorthand.
func (op *Scan) LogicalForm(_ *operators.Query, _ []*operators.Node) *operators.Node {
	return filteredScan(op.Table, op.Cols, op.Conds)
}

// LogicalForm implements operators.Shorthand.
func (op *SourceScan) LogicalForm(_ *operators.Query, _ []*operators.Node) *operators.Node {
	return filteredScan(op.Table, op.Cols, op.Sent.And(op.Conds))
}

// LogicalForm implements operators.Shorthand.
func (op *Lookup) LogicalForm(q *operators.Query, _ []*operators.Node) *operators.Node {
	// Its keys are all the combinations of some values for each column.
	var listed operators.Conds
	for i, col := range op.Key {
		var items []*operators.Scalar
		for _, row := range op.Values {
			items = append(items, row[i])
		}
		slices.SortFunc(items, func(a, b *operators.Scalar) int { return a.ID() - b.ID() })
		listed = listed.With(q.Scalar(&operators.In{}, slices.Insert(slices.Compact(items), 0, q.Col(col))...))
	}
	return filteredScan(op.Table, op.Cols, listed.And(op.Sent).And(op.Conds))
}

// LogicalForm implements operators.Shorthand.
func (op *LookupJoin) LogicalForm(q *operators.Query, inputs []*operators.Node) *operators.Node {
	keys := make([]*operators.Scalar, len(op.Key))
	for i, col := range op.Key {
		keys[i] = q.Compare(types.Equal, op.Values[i], q.Col(col))
	}
	on := operators.NewConds(keys...).And(op.Gate).And(op.Residual)
	return operators.NewNode(op.Join.On(on), inputs[0], filteredScan(op.Table, op.Cols, op.Sent.And(op.Conds)))
}

// LogicalForm implements operators.Shorthand.
func (op *PartitionScan) LogicalForm(_ *operators.Query, _ []*operators.Node) *operators.Node {
	return filteredScan(op.Table, op.Cols, op.Conds)
}

// LogicalForm implements operators.Shorthand.
func (op *IndexScan) LogicalForm(q *operators.Query, _ []*operators.Node) *operators.Node {
	rows := filteredScan(op.Table, op.Cols, op.Ranges.conds(q, op.Table, op.Index).And(op.Conds))
	if op.Limit.Count == 0 {
		return rows
	}
	return operators.NewNode(&operators.Limit{Ordering: op.Ordering(), Count: op.Limit.Count, Offset: op.Limit.Offset}, rows)
}

// LogicalForm implements operators.Shorthand.
func (op *IndexJoin) LogicalForm(q *operators.Query, inputs []*operators.Node) *operators.Node {
	if op.Limit.Count > 0 {
		return operators.NewNode(&operators.DependentJoin{On: op.Residual, Join: op.Join}, inputs[0], op.Scan().LogicalForm(q, nil))
	}
	own, linked := op.Ranges.conds(q, op.Table, op.Index).And(op.Conds).Split(func(cond *operators.Scalar) bool { return cond.Cols().SubsetOf(op.Cols) })
	return operators.NewNode(op.Join.On(linked.And(op.Residual)), inputs[0], filteredScan(op.Table, op.Cols, own))
}

// LogicalForm implements operators.Shorthand.
func (op *Sort) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	return inputs[0]
}

// LogicalForm implements operators.Shorthand.
func (op *PartitionTopN) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	ranked := operators.NewNode(&operators.Window{Partition: op.Partition, Ordering: op.Ordering, Calls: op.Calls}, inputs...)
	return operators.NewNode(&operators.Filter{Conds: op.Conds}, ranked)
}

// LogicalForm implements operators.Shorthand.
func (op *GroupJoin) LogicalForm(q *operators.Query, inputs []*operators.Node) *operators.Node {
	// The groups are the build side's rows, so a column of it that is carried along is as good as a key.
	keys, built, probed := op.Grouped, definedIn(inputs[op.Build]), definedIn(inputs[1-op.Build])
	var aggs operators.AggCalls
	for _, agg := range op.Aggs {
		if agg.Func == builtin.AnyValue && built.Contains(agg.Args[0].AsColumn()) {
			keys = keys.Add(agg.Args[0].AsColumn())
		}
		// A probing column is given as the build column that it equals. As an aggregate it would be defined twice.
		if probed.Contains(agg.Col) {
			keys = keys.Add(agg.Col)
		} else {
			aggs = append(aggs, agg)
		}
	}
	return operators.NewNode(regrouped(keys, aggs), op.HashJoin().LogicalForm(q, inputs))
}

// LogicalForm implements operators.Shorthand.
func (op *HashJoin) LogicalForm(q *operators.Query, inputs []*operators.Node) *operators.Node {
	return operators.NewNode(op.Join.On(conditions(q, op.Keys, op.Residual)), inputs...)
}

// LogicalForm implements operators.Shorthand.
func (op *MergeJoin) LogicalForm(q *operators.Query, inputs []*operators.Node) *operators.Node {
	return operators.NewNode(op.Join.On(conditions(q, op.Keys, op.Residual)), inputs...)
}

// LogicalForm implements operators.Shorthand.
func (op *NestedLoopJoin) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	return operators.NewNode(op.Join.On(op.On), inputs...)
}

// LogicalForm implements operators.Shorthand.
func (op *Values) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	return operators.NewNode(&operators.Values{Cols: op.Cols, Rows: op.Rows}, inputs...)
}

// LogicalForm implements operators.Shorthand.
func (op *Filter) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	return operators.NewNode(&operators.Filter{Conds: op.Conds}, inputs...)
}

// LogicalForm implements operators.Shorthand.
func (op *Project) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	return operators.NewNode(&operators.Project{Items: op.Items}, inputs...)
}

// LogicalForm implements operators.Shorthand.
func (op *HashAggregate) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	return operators.NewNode(regrouped(op.Keys, op.Aggs), inputs...)
}

// LogicalForm implements operators.Shorthand.
func (op *StreamAggregate) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	return operators.NewNode(regrouped(op.Keys.Cols(), op.Aggs), inputs...)
}

// LogicalForm implements operators.Shorthand.
func (op *GroupingSets) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	return operators.NewNode(&operators.GroupingSets{Grouping: op.Grouping, Aggs: op.Aggs}, inputs...)
}

// LogicalForm implements operators.Shorthand.
func (op *Window) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	return operators.NewNode(&operators.Window{Partition: op.Partition, Ordering: op.Ordering, Calls: op.Calls}, inputs...)
}

// LogicalForm implements operators.Shorthand.
func (op *UnionAll) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	return operators.NewNode(&operators.UnionAll{Cols: op.Cols, Sources: op.Sources}, inputs...)
}

// LogicalForm implements operators.Shorthand.
func (op *TopN) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	return operators.NewNode(&operators.Limit{Ordering: op.Ordering, Count: op.Count, Offset: op.Offset}, inputs...)
}

// LogicalForm implements operators.Shorthand.
func (op *Limit) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	return operators.NewNode(&operators.Limit{Ordering: op.Ordering, Count: op.Count, Offset: op.Offset}, inputs...)
}

// LogicalForm implements operators.Shorthand.
func (op *CTEAnchor) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	return operators.NewNode(&operators.CTEAnchor{ID: op.ID}, inputs...)
}

// LogicalForm implements operators.Shorthand.
func (op *CTEProducer) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	return operators.NewNode(&operators.CTEProducer{ID: op.ID}, inputs...)
}

// LogicalForm implements operators.Shorthand.
func (op *CTEConsumer) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	return operators.NewNode(&operators.CTEConsumer{ID: op.ID, Cols: op.Cols, Sources: op.Sources}, inputs...)
}

// LogicalForm implements operators.Shorthand.
func (op *Output) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	return operators.NewNode(&operators.Output{Cols: op.Cols, Ordering: op.Ordering}, inputs...)
}

// LogicalForm implements operators.Shorthand.
func (op *PartialAggregate) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	whole := regrouped(op.Keys, op.Aggs)
	return operators.NewNode(&operators.PartialAggregate{Keys: whole.Keys, Aggs: whole.Aggs}, inputs...)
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

func filteredScan(table *operators.TableRef, cols operators.ColSet, conds operators.Conds) *operators.Node {
	return operators.NewNode(&operators.Filter{Conds: conds}, operators.NewNode(&operators.Scan{Table: table, Cols: cols}))
}

// conditions puts a join's keys back among its other conditions.
func conditions(q *operators.Query, keys JoinKeys, residual operators.Conds) (on operators.Conds) {
	for _, key := range keys {
		switch key.Nulls {
		case NullsDiffer:
			on = append(on, q.Compare(types.Equal, key.Left, key.Right))
		case NullsMatch:
			on = append(on, q.Compare(types.NotDistinct, key.Left, key.Right))
		case NullsUnknown: // the join's type has it as its test
		}
	}
	return append(on, residual...)
}

// definedIn returns the columns that the operators of a plan define.
func definedIn(node *operators.Node) operators.ColSet {
	cols := operators.UsageOf(node.Op).Defines
	for _, input := range node.Inputs {
		cols = cols.Union(definedIn(input))
	}
	return cols
}

// LogicalForm implements operators.Shorthand.
func (op *Series) LogicalForm(*operators.Query, []*operators.Node) *operators.Node {
	return operators.NewNode(&operators.Series{Cols: op.Cols, Start: op.Start, Step: op.Step, Count: op.Count})
}
