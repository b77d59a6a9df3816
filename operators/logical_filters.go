package operators

// Folded returns the columns that the filter can test below an operator which folds the rows that
// agree on keys, as an aggregate or a window does.
func (f ColumnFilter) Folded(keys ColSet) ColSet {
	if f.Fragile {
		return ColSet{}
	}
	return f.Cols.Intersect(keys)
}

// Projected returns the columns that the filter can test below a projection.
func (f ColumnFilter) Projected(items Projections) ColSet {
	cols := f.Cols
	for _, item := range items {
		if source := item.Expr.AsColumn(); source != 0 && f.Cols.Contains(item.Col) {
			cols = cols.Add(source)
		}
	}
	return cols
}

// Renamed returns the columns that the filter can test below an operator whose cols[i] is sources[i].
func (f ColumnFilter) Renamed(cols, sources ColList) (renamed ColSet) {
	for i, col := range cols {
		if f.Cols.Contains(col) {
			renamed = renamed.Add(sources[i])
		}
	}
	return renamed
}

// PassesFilter reports whether a filter on the columns of one input of a join can go to that input.
// Dropping a right row may turn a match into a padded row, whose NULL the filter must then reject.
func (k JoinKind) PassesFilter(filter ColumnFilter, input int) bool {
	if input == 0 {
		return k != Full
	}
	return k == Inner || k == Left && !filter.KeepsNulls && !filter.Fragile
}

// PassFilter implements FilterPasser.
func (op *Filter) PassFilter(filter ColumnFilter, _ int) ColSet { return filter.Cols }

// PassFilter implements FilterPasser.
func (op *Trim) PassFilter(filter ColumnFilter, _ int) ColSet { return filter.Cols }

// PassFilter implements FilterPasser.
func (op *Project) PassFilter(filter ColumnFilter, _ int) ColSet { return filter.Projected(op.Items) }

// PassFilter implements FilterPasser.
func (op *Aggregate) PassFilter(filter ColumnFilter, _ int) ColSet { return filter.Folded(op.Keys) }

// PassFilter implements FilterPasser.
func (op *PartialAggregate) PassFilter(filter ColumnFilter, _ int) ColSet {
	return filter.Folded(op.Keys)
}

// PassFilter implements FilterPasser.
func (op *Window) PassFilter(filter ColumnFilter, _ int) ColSet { return filter.Folded(op.Partition) }

// PassFilter implements FilterPasser.
func (op *UnionAll) PassFilter(filter ColumnFilter, input int) ColSet {
	return filter.Renamed(op.Cols, op.Sources[input])
}

// PassFilter implements FilterPasser. The producer has other readers.
func (op *CTEAnchor) PassFilter(filter ColumnFilter, input int) ColSet {
	if input == 0 {
		return ColSet{}
	}
	return filter.Cols
}
