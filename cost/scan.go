package cost

import (
	"math"

	"github.com/riffle/riffle/internal/tuning"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

func storedRows(table *operators.TableRef, g *memo.Group) float64 {
	if stats := table.Table.Statistics(); stats != nil {
		return stats.Rows
	}
	return g.Rows()
}

// lineValues is about how many of a column's values share a cache line.
const lineValues = 16

func (p Pricing) scan() float64 {
	return p.Demand() * p.scanning(p.expr.Op.(*physical.Scan), p.expr.Group(), p.above)
}

// scanning prices the tests in the order that the engine comes to: a runtime filter goes before the
// conjuncts that drop fewer rows.
func (p *prices) scanning(op *physical.Scan, g *memo.Group, above filters) float64 {
	stored := max(storedRows(op.Table, g), 1)
	// An estimator may expect more rows of a filter than it is given.
	rows := above.rows(g) * min(stored/max(g.Rows(), 1), 1)
	work := stored*p.scanRow + float64(op.Cols.Len())*min(rows, stored/lineValues)*p.scanLine
	if op.Conds.Empty() && above[0] == 0 {
		return work
	}
	passed := min(g.Rows()/stored, 1)
	each := passed
	if len(op.Conds) > 1 {
		each = math.Pow(passed, 1/float64(len(op.Conds)))
	}
	left, tested := stored, stored
	for _, f := range above {
		if f == 0 {
			break
		}
		share, test := shareOf(f.strength()), p.sieveRow
		if c := p.column(g, f.col()); c.text {
			test = p.bloomRow + p.textKey
		} else if c.span > tuning.MaxJoinSpan {
			test = p.bloomRow
		}
		if share < each {
			tested *= share
		} else {
			left, passed = left*passed, 1
		}
		work, left = work+left*test, left*share
	}
	return work + tested*p.condsWork([]*memo.Group{g}, op.Conds, each) + rows*p.Width(g)*p.selectWord
}
