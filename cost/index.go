package cost

import (
	"math"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

func (p Pricing) indexScan() float64 {
	op, g := p.expr.Op.(*physical.IndexScan), p.expr.Group()
	return p.searching(op, g, float64(op.Entries)*p.Demand(), g.Rows()*p.Demand())
}

func (p Pricing) indexJoin() float64 {
	op, g := p.expr.Op.(*physical.IndexJoin), p.expr.Group()
	entries := float64(op.Entries)
	if !op.Join.Kind.GivesRight() {
		entries = min(entries, triesPerRow)
	}
	pairs := p.read() * entries
	return p.read()*p.searching(op.Scan(), g, entries, entries) + pairs*p.condsWork([]*memo.Group{g}, op.Residual, evenShare) + p.Rows()*(p.matchRow+p.joinRow)
}

// searching prices one request of an index, which reads some entries and gives some rows of g: a binary search for
// each range in each partition, a little more than a scan for each entry, and a fetch if the index lacks a column.
func (p *prices) searching(op *physical.IndexScan, g *memo.Group, entries, rows float64) float64 {
	partitions, _ := op.Partitions.Expected()
	depth := math.Log2(max(storedRows(op.Table, g), entries) + 1)
	lines := float64(op.Cols.Len()) * min(rows, entries/lineValues)
	each := p.indexEntry
	if !op.Conds.Empty() {
		each += p.condsWork([]*memo.Group{g}, op.Conds, evenShare) + p.Width(g)*p.selectWord*min(rows/max(entries, 1), 1)
	}
	for col := range op.Cols.All() {
		if !op.Index.Holds(p.query.Column(col).Ordinal) {
			each += p.indexFetch * depth
			break
		}
	}
	return p.indexProbe + float64(len(op.Ranges))*partitions*p.indexStep*depth + lines*p.scanLine + entries*each
}

// Indexes returns the Default model's prices for reading tables with ordered indexes, in nanoseconds.
func Indexes(q *operators.Query, setup Setup) memo.IndexCosts { return indexCosts{newPrices(q, setup)} }

type indexCosts struct{ *prices }

// Scan implements memo.IndexCosts.
func (p indexCosts) Scan(op *physical.Scan, g *memo.Group) float64 {
	return p.scanning(op, g, filters{})
}

// Search implements memo.IndexCosts.
func (p indexCosts) Search(op *physical.IndexScan, g *memo.Group) float64 {
	entries := float64(op.Entries)
	return p.searching(op, g, entries, min(entries, g.Rows()))
}

func (p Pricing) partitionScan() float64 {
	op, g := p.expr.Op.(*physical.PartitionScan), p.expr.Group()
	_, share := op.Partitions.Expected()
	given := g.Rows() * p.Width(g) * p.selectWord
	whole := p.scanning(&physical.Scan{Table: op.Table, Cols: op.Cols, Conds: op.Conds}, g, filters{})
	return p.Demand() * (given + share*max(whole-given, 0))
}
