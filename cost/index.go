package cost

import (
	"math"
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators/physical"
)

// indexScan prices a binary search for each range in each partition, a little more than a scan for
// each entry, and a search for each row whose columns the index lacks.
func (p Pricing) indexScan() float64 {
	op, g := p.expr.Op.(*physical.IndexScan), p.expr.Group()
	entries := float64(op.Entries)
	partitions, _ := op.Partitions.Expected()
	search := p.sortStep * math.Log2(max(storedRows(op.Table, g), entries)+1)
	lines := float64(op.Cols.Len()) * min(g.Rows(), entries/lineValues)
	each := p.compare
	if !op.Conds.Empty() {
		each += p.condsWork([]*memo.Group{g}, op.Conds, evenShare) + p.Width(g)*p.selectWord*min(g.Rows()/max(entries, 1), 1)
	}
	if slices.ContainsFunc(p.query.Ordinals(op.Cols.List()), func(ordinal int) bool { return !op.Index.Holds(ordinal) }) {
		each += search
	}
	return float64(len(op.Ranges))*partitions*search + lines*p.scanLine + entries*each
}

func (p Pricing) partitionScan() float64 {
	op, g := p.expr.Op.(*physical.PartitionScan), p.expr.Group()
	_, share := op.Partitions.Expected()
	given := g.Rows() * p.Width(g) * p.selectWord
	return given + share*max(p.scanning(&physical.Scan{Table: op.Table, Cols: op.Cols, Conds: op.Conds}, g, filters{})-given, 0)
}
