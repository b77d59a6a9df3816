package operators

import "github.com/riffle/riffle/types"

func deriveLimitJoin(op Operator, inputs []*Props, _ PropsEnv) Props {
	limited := op.(*LimitJoin)
	left, right := inputs[0], inputs[1]
	// The limit drops matches, so only what holds of any subset of them is kept.
	varying := &Props{Cols: right.Cols, NotNull: right.NotNull, MaxRows: Unbounded}
	p := joined(limited.Join, left, varying, limited.On.And(limited.Residual))
	if limited.Count == 1 {
		p.Keys = left.Keys
	}
	p.MaxRows = min(p.MaxRows, multiplyRows(left.MaxRows, limited.Count))
	return p
}

// Narrow implements Narrower.
func (op *LimitJoin) Narrow(ColSet) Operator { return op }

// PassFilter implements FilterPasser.
func (op *LimitJoin) PassFilter(filter ColumnFilter, input int) ColSet {
	if input == 0 {
		return filter.Cols
	}
	return ColSet{}
}

// PerDomain implements Partitioner.
func (op *LimitJoin) PerDomain(q *Query, domains []ColList) (Operator, ColList) {
	within := *op
	for i, col := range domains[0] {
		within.On = within.On.With(q.Compare(types.NotDistinct, q.Col(col), q.Col(domains[1][i])))
	}
	return &within, domains[0]
}

// LogicalForm implements Shorthand.
func (op *LimitJoin) LogicalForm(_ *Query, inputs []*Node) *Node {
	matches := NewNode(&Filter{Conds: op.On}, inputs[1])
	first := NewNode(&Limit{Ordering: op.Ordering, Count: op.Count, Offset: op.Offset}, matches)
	return NewNode(&DependentJoin{On: op.Residual, Join: op.Join}, inputs[0], first)
}
