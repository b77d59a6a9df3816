package operators

import "slices"

// Derivations returns the PropsFunc of each logical operator declared here.
func Derivations() map[*Def]PropsFunc {
	derivations := map[*Def]PropsFunc{
		ScanDef:             deriveScan,
		ValuesDef:           deriveValues,
		SeriesDef:           deriveSeries,
		FilterDef:           deriveFilter,
		ProjectDef:          deriveProject,
		TrimDef:             deriveTrim,
		DependentJoinDef:    deriveDependentJoin,
		LimitJoinDef:        deriveLimitJoin,
		AggregateDef:        deriveAggregate,
		PartialAggregateDef: derivePartialAggregate,
		GroupingSetsDef:     deriveGroupingSets,
		WindowDef:           deriveWindow,
		UnionAllDef:         deriveUnionAll,
		LimitDef:            deriveLimit,
		CTEAnchorDef:        deriveFromLast,
		CTEProducerDef:      deriveFromLast,
		CTEConsumerDef:      deriveConsumer,
		RecursiveUnionDef:   deriveRecursiveUnion,
		WorkingTableDef:     deriveWorkingTable,
		OpaqueDef:           deriveOpaque,
		OutputDef:           deriveFromLast,
	}
	for kind := Inner; kind <= Single; kind++ {
		derivations[JoinType{Kind: kind}.On(nil).Def()] = deriveJoin
	}
	return derivations
}

func deriveFromLast(_ Operator, inputs []*Props, _ PropsEnv) Props { return *inputs[len(inputs)-1] }

func deriveScan(op Operator, _ []*Props, _ PropsEnv) Props {
	scan := op.(*Scan)
	schema := scan.Table.Table.Schema()
	p := Props{Cols: scan.Cols, MaxRows: Unbounded}
	for col := range scan.Cols.All() {
		if schema.Columns[scan.Table.query.columns[col].Ordinal].NotNull {
			p.NotNull = p.NotNull.Add(col)
		}
	}
	for _, key := range schema.Keys {
		if cols, ok := scan.Table.Columns(key.Columns); ok && cols.SubsetOf(scan.Cols) {
			p.LaxKeys = append(p.LaxKeys, cols)
			if key.Primary {
				p.NotNull = p.NotNull.Union(cols)
			}
		}
	}
	p.promoteLaxKeys()
	return p
}

// promoteLaxKeys makes keys of the lax ones whose columns are known not to be NULL.
func (p *Props) promoteLaxKeys() {
	lax := p.LaxKeys
	p.LaxKeys = nil
	for _, key := range lax {
		if key.SubsetOf(p.NotNull) {
			p.AddKey(key)
		} else {
			p.LaxKeys = append(p.LaxKeys, key)
		}
	}
}

func deriveValues(op Operator, _ []*Props, _ PropsEnv) Props {
	values := op.(*Values)
	rows := int64(len(values.Rows))
	p := Props{Cols: values.Cols.Set(), MinRows: rows, MaxRows: rows}
	for i, col := range values.Cols {
		if !slices.ContainsFunc(values.Rows, func(row List[*Scalar]) bool { return !row[i].NeverNull(ColSet{}) }) {
			p.NotNull = p.NotNull.Add(col)
		}
	}
	return p
}

func deriveFilter(op Operator, inputs []*Props, _ PropsEnv) Props {
	p := *inputs[0]
	p.restrict(op.(*Filter).Conds)
	return p
}

// restrict adds what is known of the rows that pass conds.
func (p *Props) restrict(conds Conds) {
	if conds.Empty() {
		return
	}
	p.MinRows = 0
	p.NotNull = p.NotNull.Union(conds.NotNullCols().Intersect(p.Cols))
	p.Equal = p.Equal.With(conds, p.Cols)
	if pinned := conds.Pinned(p.Cols); !pinned.Empty() {
		p.Constant = p.fixedBy(pinned)
	}
	p.promoteLaxKeys()
	if anyWithin(p.Keys, p.Constant) {
		p.MaxRows = min(p.MaxRows, 1)
	}
}

func deriveProject(op Operator, inputs []*Props, _ PropsEnv) Props {
	in := inputs[0]
	p := *in
	var deps []dependency
	var defined, notNull ColList
	for _, item := range op.(*Project).Items {
		defined = append(defined, item.Col)
		if item.Expr.NeverNull(in.NotNull) {
			notNull = append(notNull, item.Col)
		}
		reads := item.Expr.cols.Intersect(in.Cols)
		switch {
		case item.Expr.volatile:
		case reads.Empty():
			p.Constant = p.Constant.Add(item.Col)
		case item.Expr.AsColumn() != 0:
			deps = append(deps, dependency{reads, Cols(item.Col)}, dependency{Cols(item.Col), reads})
		case !item.Expr.tellsApart:
			deps = append(deps, dependency{reads, Cols(item.Col)})
		}
	}
	p.Cols, p.NotNull = p.Cols.Union(defined.Set()), p.NotNull.Union(notNull.Set())
	p.deps = &dependencies{own: deps, left: p.deps}
	return p
}

func deriveTrim(op Operator, inputs []*Props, _ PropsEnv) Props {
	return inputs[0].within(op.(*Trim).Cols)
}

// within returns the properties of the same rows with fewer columns. Dependencies may go on
// mentioning dropped columns, since they still link the ones that remain.
func (p *Props) within(cols ColSet) Props {
	outside := func(key ColSet) bool { return !key.SubsetOf(cols) }
	return Props{
		Cols: cols, NotNull: p.NotNull.Intersect(cols), Constant: p.Constant.Intersect(cols), Padded: p.Padded.Intersect(cols),
		MinRows: p.MinRows, MaxRows: p.MaxRows, Equal: p.Equal.Within(cols), deps: p.deps,
		Keys: slices.DeleteFunc(slices.Clone(p.Keys), outside), LaxKeys: slices.DeleteFunc(slices.Clone(p.LaxKeys), outside),
	}
}

// grouped returns what holds of any grouping of in by keys, with the aggregates' columns.
func grouped(in *Props, keys ColSet, aggs AggCalls) Props {
	p := in.within(keys)
	p.MinRows = min(p.MinRows, 1)
	for _, agg := range aggs {
		p.Cols = p.Cols.Add(agg.Col)
		if !agg.Func.Empty.IsNull() {
			p.NotNull = p.NotNull.Add(agg.Col)
		}
	}
	return p
}

func deriveAggregate(op Operator, inputs []*Props, _ PropsEnv) Props {
	aggregate := op.(*Aggregate)
	p := grouped(inputs[0], aggregate.Keys, aggregate.Aggs)
	switch {
	case aggregate.Keys.Empty():
		p.MinRows, p.MaxRows = 1, 1
	case aggregate.Keys.SubsetOf(p.Constant):
		p.MaxRows = min(p.MaxRows, 1)
	}
	p.AddKey(aggregate.Keys)
	return p
}

func derivePartialAggregate(op Operator, inputs []*Props, _ PropsEnv) Props {
	partial := op.(*PartialAggregate)
	return grouped(inputs[0], partial.Keys, partial.Aggs)
}

func deriveGroupingSets(op Operator, _ []*Props, _ PropsEnv) Props {
	sets := op.(*GroupingSets)
	key := sets.Grouping.Keys.Set().Add(sets.Grouping.SetIndex)
	p := Props{Cols: key.Union(sets.Aggs.Usage().Defines), NotNull: Cols(sets.Grouping.SetIndex), MaxRows: Unbounded}
	p.AddKey(key)
	return p
}

func deriveWindow(op Operator, inputs []*Props, _ PropsEnv) Props {
	window := op.(*Window)
	p := *inputs[0]
	p.Cols, p.Padded = p.Cols.Union(window.Calls.Usage().Defines), ColSet{}
	for _, call := range window.Calls {
		if call.Func >= RowNumber && call.Func <= CumeDist {
			p.NotNull = p.NotNull.Add(call.Call.Col)
		}
		if call.Func == RowNumber {
			p.AddKey(window.Partition.Add(call.Call.Col))
		}
	}
	return p
}

func deriveUnionAll(op Operator, inputs []*Props, _ PropsEnv) Props {
	union := op.(*UnionAll)
	p := Props{Cols: union.Cols.Set(), NotNull: union.Cols.Set()}
	for i, in := range inputs {
		p.MinRows, p.MaxRows = addRows(p.MinRows, in.MinRows), addRows(p.MaxRows, in.MaxRows)
		for j, source := range union.Sources[i] {
			if !in.NotNull.Contains(source) && p.NotNull.Contains(union.Cols[j]) {
				p.NotNull = p.NotNull.Remove(union.Cols[j])
			}
		}
	}
	return p
}

func deriveLimit(op Operator, inputs []*Props, _ PropsEnv) Props {
	limit := op.(*Limit)
	p := *inputs[0]
	p.MinRows, p.Padded = max(p.MinRows-limit.Offset, 0), ColSet{}
	if p.MaxRows != Unbounded {
		p.MaxRows = max(p.MaxRows-limit.Offset, 0)
	}
	if limit.Count != NoLimit {
		p.MinRows = min(p.MinRows, limit.Count)
		p.MaxRows = min(p.MaxRows, limit.Count)
	}
	return p
}

func deriveConsumer(op Operator, _ []*Props, env PropsEnv) Props {
	consumer := op.(*CTEConsumer)
	producer := env.ProducerProps(consumer.ID)
	rename := func(sources ColSet) (cols ColSet) {
		for i, source := range consumer.Sources {
			if sources.Contains(source) {
				cols = cols.Add(consumer.Cols[i])
			}
		}
		return cols
	}
	p := Props{
		Cols: consumer.Cols.Set(), NotNull: rename(producer.NotNull), Outer: producer.Outer,
		MinRows: producer.MinRows, MaxRows: producer.MaxRows,
	}
	for _, key := range producer.Keys {
		if key.SubsetOf(consumer.Sources.Set()) {
			p.AddKey(rename(key))
		}
	}
	return p
}

func addRows(a, b int64) int64 {
	if a > Unbounded-b {
		return Unbounded
	}
	return a + b
}

func multiplyRows(a, b int64) int64 {
	if b != 0 && a > Unbounded/b {
		return Unbounded
	}
	return a * b
}
