package cost

import "github.com/riffle/riffle/operators/physical"

// unknownRanks stands for a limit on ranks that is a parameter.
const unknownRanks = 10

// partitionTopN finds every row's partition, and sorts those that it cannot rule out.
func (p Pricing) partitionTopN() float64 {
	e, read := p.expr, p.read()
	op := e.Op.(*physical.PartitionTopN)
	input, ranks := e.Inputs[0], float64(unknownRanks)
	if most, ok := op.Most.AsConst(); ok && !most.IsNull() {
		ranks = max(float64(most.Int()), 0)
	}
	partitions := 1.0
	if !op.Partition.Empty() {
		partitions = min(distinct(input, op.Partition), read)
	}
	kept := min(partitions*ranks, read)
	return p.grouping(input, read, partitions, op.Partition, nil) + read*p.topNRow +
		p.sorting(e.Group(), kept, op.Partition.Union(op.Ordering.Cols())) + kept*(p.windowRow*float64(len(op.Calls))+p.condsWork(e.Inputs, op.Conds, evenShare))
}

// groupJoin is a hash join whose matches go to totals that are found without a second lookup.
func (p Pricing) groupJoin() float64 {
	op := p.expr.Op.(*physical.GroupJoin)
	j, s, residual := p.keyedSizes()
	build, groups := j.expr.Inputs[op.Build], s.rows
	built, fed := s.sides[op.Build].Rows, float64(op.Pairs)*j.above.share()
	carried, computed := split(op.Aggs)
	// Totals are cleared and merged for every build row, matched or not, and are as scattered as those rows.
	totals := built*p.newState*(1+computed) + fed*p.aggregatesWork(j.expr.Inputs, op.Aggs, p.updateRow)
	if !j.inOrder[0] || !j.inOrder[1] {
		totals += fed * uncached(built) * p.stateMiss * computed
	}
	return p.hash(j.keyedJoin, &s) + residual + totals + groups*p.copyWord*(p.words(build, op.Grouped)+carried+computed)
}
