package operators

import "slices"

// deriveWorkingTable keeps nothing but the columns, since later iterations put other rows in it.
func deriveWorkingTable(_ Operator, inputs []*Props, _ PropsEnv) Props {
	return Props{Cols: inputs[0].Cols, MaxRows: Unbounded}
}

func deriveRecursiveUnion(op Operator, inputs []*Props, _ PropsEnv) Props {
	union := op.(*RecursiveUnion)
	p := Props{Cols: union.Cols.Set(), MaxRows: Unbounded}
	if union.Distinct {
		p.AddKey(p.Cols)
	}
	// It might never end for outer values that the query does not ask about.
	p.CanFail = !inputs[0].Outer.Empty() || !inputs[1].Outer.Empty()
	return p
}

// SourceUsage implements Source.
func (op *RecursiveUnion) SourceUsage(fields Usage) Usage { return fields.Defining(op.Cols.Set()) }

// Narrow implements Narrower. A column that nothing above reads may still steer the next iteration.
func (op *RecursiveUnion) Narrow(ColSet) Operator { return op }

// Narrow implements Narrower.
func (op *WorkingTable) Narrow(ColSet) Operator { return op }

// Repeats implements Repeater.
func (*RecursiveUnion) Repeats() Repetition { return Same }

// Repeats implements Repeater.
func (*WorkingTable) Repeats() Repetition { return Same }

// PerDomain implements Partitioner. Each row carries its domain value through the iterations.
func (op *RecursiveUnion) PerDomain(q *Query, domains []ColList) (Operator, ColList) {
	each, domain := *op, q.Twins(domains[0])
	each.Cols = slices.Concat(op.Cols, domain)
	each.Seed = slices.Concat(op.Seed, domains[0])
	each.Step = slices.Concat(op.Step, domains[1])
	if op.Enough != NoLimit {
		each.Partition = slices.Concat(op.Partition, domains[0])
	}
	return &each, domain
}
