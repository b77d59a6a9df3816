package cost

import (
	"cmp"
	"math"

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

// longRun is the rows for each value from which a sorted column is taken to be a time, and zoneRows
// the least that a scan reads when zones rule out the rest.
const longRun, zoneRows = 1 << 10, 1 << 17

// scan prices the tests in the order that the engine comes to: a runtime filter goes before the
// conjuncts that drop fewer rows.
func (p *prices) scan(op *physical.Scan, g *memo.Group, above filters) float64 {
	stored, rows := max(storedRows(op.Table, g), 1), above.rows(g)
	work := float64(op.Cols.Len()) * min(rows, stored/lineValues) * p.scanLine
	if op.Conds.Empty() && above[0] == 0 {
		return work
	}
	passed := min(g.Rows()/stored, 1)
	each := passed
	if len(op.Conds) > 1 {
		each = math.Pow(passed, 1/float64(len(op.Conds)))
	}
	for _, f := range above {
		if f == 0 {
			break
		}
		// A table in the order of a column with few values is in the order of time, and the keys that a
		// join keeps of those are mostly a range. Zones then skip the rest.
		if c := p.column(g, f.col()); c.clustered && stored >= longRun*c.span {
			stored = min(stored, max(stored*shareOf(f.strength()), zoneRows))
		}
	}
	left, tested := stored, stored
	for _, f := range above {
		if f == 0 {
			break
		}
		share, test := shareOf(f.strength()), p.sieveRow
		if c := p.column(g, f.col()); c.text {
			test = p.bloomRow + p.textKey
		} else if c.span > packedSpan {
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

// condsWork is for each row, where each conjunct passes a share of them on to the next.
func (p *prices) condsWork(inputs []*memo.Group, conds operators.Conds, share float64) (work float64) {
	for i := len(conds) - 1; i >= 0; i-- {
		work = work*share + p.scalarWork(inputs, conds[i])
	}
	return work
}

// largestWalked is the size above which a scalar is priced by its size alone.
const largestWalked = 64

// scalarWork is for each row. The scalar reads columns of inputs.
func (p *prices) scalarWork(inputs []*memo.Group, s *operators.Scalar) float64 {
	if len(s.Args) == 0 {
		return 0
	}
	if s.ID() >= len(p.scalars) {
		p.scalars = append(p.scalars, make([]float64, s.ID()+32-len(p.scalars))...)
	}
	if p.scalars[s.ID()] == 0 {
		work := p.walk(inputs, s)
		p.scalars[s.ID()] = work
	}
	return p.scalars[s.ID()]
}

func (p *prices) walk(inputs []*memo.Group, s *operators.Scalar) float64 {
	for _, input := range inputs {
		if s.Cols().SubsetOf(input.Cols()) && !s.Volatile() && p.coded(input, s) {
			// The outcome is looked up by the code, as a key is in a bitmap.
			return p.sieveRow
		}
	}
	work, compare := p.compute, p.compare
	if isString(s.Args[0].Type) {
		work, compare = p.compareText, p.compareText
	}
	switch op := s.Op.(type) {
	case *operators.Compare, *operators.IsNull:
		work = compare
	case *operators.In:
		return work + compare + p.scalarWork(inputs, s.Args[0])
	case *operators.Or:
		work = p.orBranch * float64(len(s.Args))
	case *operators.And, *operators.Not:
		work = 0
	case *operators.Like:
		work = p.likeRow
	case *operators.Call:
		work = p.callRow * cmp.Or(op.Fn.Cost, 1)
	}
	if s.Size() > largestWalked {
		return p.compute * float64(s.Size()) / 2
	}
	for _, arg := range s.Args {
		work += p.scalarWork(inputs, arg)
	}
	return work
}
