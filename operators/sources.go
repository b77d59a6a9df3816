package operators

// SourceUsage implements Source.
func (op *Scan) SourceUsage(fields Usage) Usage { return fields.Defining(op.Cols) }

// SourceUsage implements Source.
func (op *Values) SourceUsage(fields Usage) Usage { return fields.Defining(op.Cols.Set()) }

// SourceUsage implements Source.
func (op *UnionAll) SourceUsage(fields Usage) Usage { return fields.Defining(op.Cols.Set()) }

// SourceUsage implements Source. The producer's columns are not those of an input, so they do not count as read.
func (op *CTEConsumer) SourceUsage(Usage) Usage { return Usage{Defines: op.Cols.Set()} }

// SourceUsage implements Source.
func (op *MarkJoin) SourceUsage(fields Usage) Usage { return fields.Defining(ColList{op.Mark}.Set()) }
