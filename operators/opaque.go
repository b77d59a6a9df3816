package operators

// Step is what an Opaque operator does, in a type of the host's. Two are the same if they are ==,
// so it is usually a pointer.
type Step interface {
	// String names it in plans.
	String() string
	// Rows estimates how many rows it gives, from how many each input has.
	Rows(inputs []float64) float64
}

func deriveOpaque(op Operator, _ []*Props, _ PropsEnv) Props {
	return Props{Cols: op.(*Opaque).Cols.Set(), MaxRows: Unbounded}
}

// SourceUsage implements Source. Nothing is known of the step, so it is taken to be volatile.
func (op *Opaque) SourceUsage(fields Usage) Usage {
	fields.Volatile = true
	return fields.Defining(op.Cols.Set())
}

// Narrow implements Narrower.
func (op *Opaque) Narrow(ColSet) Operator { return op }
