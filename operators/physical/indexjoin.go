package physical

import "github.com/riffle/riffle/operators"

// Scan returns what the join does for each input row. Its Request takes an Evaluator that knows the row.
func (op *IndexJoin) Scan() *IndexScan {
	return &IndexScan{
		Table: op.Table, Cols: op.Cols, Index: op.Index, Ranges: op.Ranges, Partitions: op.Partitions, Direction: op.Direction,
		Conds: op.Conds, Limit: op.Limit, Entries: op.Entries,
	}
}

// SourceUsage implements operators.Source.
func (op *IndexJoin) SourceUsage(fields operators.Usage) operators.Usage {
	return fields.Defining(op.Cols)
}

// PassFilter implements operators.FilterPasser.
func (op *IndexJoin) PassFilter(filter operators.ColumnFilter, _ int) operators.ColSet {
	return filter.Cols
}

// PipelinedInput implements Pipeliner.
func (*IndexJoin) PipelinedInput() int { return 0 }
