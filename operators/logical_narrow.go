package operators

// Narrow implements Narrower.
func (op *Scan) Narrow(needed ColSet) Operator {
	if op.Cols.SubsetOf(needed) {
		return op
	}
	return &Scan{Table: op.Table, Cols: op.Cols.Intersect(needed)}
}

// Narrow implements Narrower.
func (op *Values) Narrow(needed ColSet) Operator {
	if op.Cols.Set().SubsetOf(needed) {
		return op
	}
	return &Values{Cols: pick(op.Cols, op.Cols, needed), Rows: pickEach(op.Rows, op.Cols, needed)}
}

// Narrow implements Narrower.
func (op *Project) Narrow(needed ColSet) Operator {
	items, fewer := KeepNeeded(op.Items, needed, func(item Projection) ColID { return item.Col })
	if !fewer {
		return op
	}
	return &Project{Items: items}
}

// Narrow implements Narrower.
func (op *Aggregate) Narrow(needed ColSet) Operator {
	aggs, fewer := KeepNeeded(op.Aggs, needed, aggColumn)
	if !fewer {
		return op
	}
	return &Aggregate{Keys: op.Keys, Aggs: aggs}
}

// Narrow implements Narrower.
func (op *GroupingSets) Narrow(needed ColSet) Operator {
	aggs, fewer := KeepNeeded(op.Aggs, needed, aggColumn)
	if !fewer {
		return op
	}
	return &GroupingSets{Grouping: op.Grouping, Aggs: aggs}
}

// Narrow implements Narrower.
func (op *Window) Narrow(needed ColSet) Operator {
	calls, fewer := KeepNeeded(op.Calls, needed, func(call WindowCall) ColID { return call.Call.Col })
	if !fewer {
		return op
	}
	return &Window{Partition: op.Partition, Ordering: op.Ordering, Calls: calls}
}

// Narrow implements Narrower.
func (op *UnionAll) Narrow(needed ColSet) Operator {
	if op.Cols.Set().SubsetOf(needed) {
		return op
	}
	return &UnionAll{Cols: pick(op.Cols, op.Cols, needed), Sources: pickEach(op.Sources, op.Cols, needed)}
}

// Narrow implements Narrower.
func (op *CTEConsumer) Narrow(needed ColSet) Operator {
	if op.Cols.Set().SubsetOf(needed) {
		return op
	}
	return &CTEConsumer{ID: op.ID, Cols: pick(op.Cols, op.Cols, needed), Sources: pick(op.Sources, op.Cols, needed)}
}

// Narrow implements Narrower.
func (op *Trim) Narrow(ColSet) Operator { return nil }

// Narrow implements Narrower.
func (op *Filter) Narrow(ColSet) Operator { return op }

// Narrow implements Narrower.
func (op *PartialAggregate) Narrow(ColSet) Operator { return op }

// Narrow implements Narrower.
func (op *Limit) Narrow(ColSet) Operator { return op }

// Narrow implements Narrower.
func (op *CTEAnchor) Narrow(ColSet) Operator { return op }

// Narrow implements Narrower.
func (op *CTEProducer) Narrow(ColSet) Operator { return op }

func aggColumn(agg AggCall) ColID { return agg.Col }

// pick returns the items whose column, in the same position of cols, is needed.
func pick[S ~[]T, T any](items S, cols ColList, needed ColSet) S {
	var kept S
	for i, item := range items {
		if needed.Contains(cols[i]) {
			kept = append(kept, item)
		}
	}
	return kept
}

func pickEach[L ~[]S, S ~[]T, T any](lists L, cols ColList, needed ColSet) L {
	kept := make(L, len(lists))
	for i, items := range lists {
		kept[i] = pick(items, cols, needed)
	}
	return kept
}
