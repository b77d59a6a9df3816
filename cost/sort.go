package cost

import (
	"math"

	"github.com/riffle/riffle/internal/tuning"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// sorting prices a sort of some of g's rows. Keys that fit in one word together are sorted as that.
// Otherwise rows that tie on it are compared key by key.
func (p *prices) sorting(g *memo.Group, rows float64, keys operators.ColSet) float64 {
	span, step := 1.0, p.sortStep
	for id := range keys.All() {
		c := p.column(g, id)
		span *= c.span
		if c.plain || span > tuning.WordSpan && keys.Len() > 1 {
			step = p.sortStep + p.tieStep
		}
	}
	words := float64(keys.Len()) + p.Width(g)
	return rows*(step*math.Log2(rows+1)+p.extraKey*float64(keys.Len())+p.Width(g)*(2*p.copyWord+uncached(rows)*p.gatherMiss)) +
		p.spilling(rows*(words+sortRowWords), rows*words)
}

func (p Pricing) sort() float64 {
	return p.sorting(p.expr.Group(), p.read(), p.expr.Op.(*physical.Sort).Ordering.Cols())
}

func (p Pricing) topN() float64 {
	op, g, read := p.expr.Op.(*physical.TopN), p.expr.Group(), p.read()
	test := p.topNRow
	if len(op.Ordering) > 0 && p.column(g, op.Ordering[0].Col).plain {
		test += p.compareText
	}
	return read*test + p.sorting(g, min(float64(op.Count)+float64(op.Offset), read), op.Ordering.Cols())
}

// window sorts its input, unless its calls need no order and can be totalled by hashing.
func (p Pricing) window() float64 {
	e, read := p.expr, p.read()
	op := e.Op.(*physical.Window)
	input, calls := e.Inputs[0], float64(len(op.Calls))
	if op.Ordering.Empty() {
		return p.grouping(input, read, distinct(input, op.Partition), op.Partition, nil) + read*(calls*p.updateRow+p.copyWord*p.Width(e.Group()))
	}
	return p.sorting(e.Group(), read, op.Partition.Union(op.Ordering.Cols())) + read*calls*p.windowRow
}
