package cost

import (
	"math"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators/physical"
)

// unknownRanks stands for a limit on ranks that is a parameter.
const unknownRanks = 10

// partitionTopN finds every row's partition, and sorts those that it cannot rule out.
func (p *prices) partitionTopN(op *physical.PartitionTopN, e *memo.Expr) float64 {
	input, ranks := e.Inputs[0], float64(unknownRanks)
	if most, ok := op.Most.AsConst(); ok && !most.IsNull() {
		ranks = max(float64(most.Int()), 0)
	}
	read, partitions := input.Rows(), 1.0
	if detail := input.Estimate().Detail; detail != nil && !op.Partition.Empty() {
		partitions = min(detail.Distinct(op.Partition), read)
	}
	kept := min(partitions*ranks, read)
	return p.grouping(read, partitions, op.Partition, nil) + read*p.topNRow +
		kept*(p.sortStep*math.Log2(kept+1)+4*p.copyWord*p.Width(e.Group())+p.scanRow+p.condsWork(op.Conds))
}

// groupJoin is a hash join whose matches go to totals that are found without a second lookup.
func (p *prices) groupJoin(op *physical.GroupJoin, e *memo.Expr) float64 {
	j := &joinSizes{kind: op.Join.Kind, left: p.size(e.Inputs[0]), right: p.size(e.Inputs[1]), rows: float64(op.Pairs)}
	held, aggs := e.Inputs[op.Build].Rows(), float64(len(op.Aggs))
	// Totals are cleared and merged for every held row, matched or not, and are as scattered as those rows.
	totals := held*p.copyWord*(1+aggs) + j.rows*(p.aggregatesWork(op.Aggs)+p.dense.slowdown(held)/2)
	return p.hash(j, p.joinTable(op.Keys), op.Build) + p.residual(j, op.Residual) + totals +
		e.Group().Rows()*p.copyWord*(p.words(op.Grouped)+aggs)
}
