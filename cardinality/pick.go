package cardinality

import (
	"cmp"
	"math"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// pick is a join that keeps a few values of a table's column, where no counts say which. If only
// a narrow range of that column has partners in another join, as with a calendar and its sales,
// the values are likely to have been picked from that range.
type pick struct {
	of *column
	// by is the column that has the values, or nil. Share is their part of all that the column has.
	by    *column
	share float64
	// class is the one that it comes from, or is empty for a join that makes none.
	class operators.ColSet
}

// mostPicked is the largest share of a column's values that counts as a few.
const mostPicked = 0.1

func appendPick(picks []pick, p pick, counted bool) []pick {
	// Counts say which keys a table refers to, but not which of them it shares with itself.
	if p.by == p.of || counted && p.by.stats != p.of.stats {
		return picks
	}
	if _, _, ordered := p.of.span(); ordered && p.of.fromTable() && p.share < mostPicked {
		return append(picks, p)
	}
	return picks
}

// innerPicks returns those of an inner join and its inputs.
func (m *matching) innerPicks() []pick {
	picks := slices.Concat(m.left.picks, m.right.picks)
	for _, cols := range m.classes {
		picks = slices.DeleteFunc(picks, func(p pick) bool { return p.class.Intersects(cols) })
		k := m.classOf(cols)
		by := slices.MinFunc(k.columns, func(a, b *column) int { return cmp.Compare(a.distinct, b.distinct) })
		for _, c := range k.columns {
			picks = appendPick(picks, pick{c, by, by.distinct / c.domain, cols}, k.domain != nil)
		}
	}
	// A comparison with a scalar subquery picks values too.
	for _, cond := range m.others {
		for i, input := range m.inputs {
			if own := cond.Cols().Intersect(input.props.Cols); own.Len() == 1 && m.inputs[1-i].props.MaxRows <= 1 {
				picks = appendPick(picks, pick{of: m.column(own.First()), share: m.Selectivity(operators.Conds{cond})}, false)
			}
		}
	}
	return picks
}

// semiPicks returns those of a semi join that keeps a share of its left input.
func (m *matching) semiPicks(share float64) []pick {
	if len(m.classes) != 1 {
		return m.left.picks
	}
	of := m.classes[0].Intersect(m.leftCols).First()
	by := m.classes[0].Intersect(m.rightCols).First()
	return appendPick(slices.Clip(m.left.picks), pick{of: m.column(of), by: m.column(by), share: share}, m.counted)
}

// pickLift returns by what factor a relation's picks raise its rows.
func (r *relation) pickLift() float64 {
	lift := 1.0
	for _, f := range r.fanouts {
		most := 1.0
		for _, p := range r.picks {
			if p.of.source == f.of.source && p.of != f.of {
				most = max(most, p.lift(f))
			}
		}
		lift *= most
	}
	return lift
}

func (p pick) lift(f *fanout) float64 {
	if f.joined() == f.of.sample {
		return 1
	}
	from, to := f.of.sample.bounds(p.of.ordinal)
	lo, hi := f.joined().bounds(p.of.ordinal)
	part := (hi - lo + 1) / (to - from + 1)
	if !(part > 0 && part < narrowOverlap) {
		return 1
	}
	inside := 1.0
	if by := p.by; by != nil && by.fromTable() && by.sample.size() >= leastPaired && by.sample != by.sample.all {
		inside = by.sample.within(by.ordinal, lo, hi)
	}
	return min(inside/part, 1/p.share)
}

// confined returns a table's column with the narrow range to which the relation's joins keep it, if they do.
func (r *relation) confined(c *column) *column {
	if _, _, ordered := c.span(); !ordered || !c.fromTable() || c.stats.Min.Kind() != types.KindInt64 {
		return c
	}
	for _, f := range r.fanouts {
		if f.of.source != c.source || f.of == c || f.joined() == c.sample {
			continue
		}
		from, to := c.sample.bounds(c.ordinal)
		lo, hi := f.joined().bounds(c.ordinal)
		if part := (hi - lo + 1) / (to - from + 1); part > 0 && part < narrowOverlap {
			narrow := *c
			narrow.domain = max(c.domain*part, 1)
			narrow.stats = &catalog.ColumnStatistics{Distinct: narrow.domain, Min: types.NewInt(int64(lo)), Max: types.NewInt(int64(hi))}
			return &narrow
		}
	}
	return c
}

// bounds returns the least and greatest numbers that a column has in the rows that pass.
func (s *sample) bounds(ordinal int) (lo, hi float64) {
	known, ok := s.ranges[ordinal]
	if !ok {
		known = [2]float64{math.Inf(1), math.Inf(-1)}
		values := s.stats.Sample[ordinal]
		if s != s.all {
			values = values.Gather(s.passing)
		}
		least, greatest := values.MinMax()
		if lo, ok := least.AsFloat(); ok {
			hi, _ := greatest.AsFloat()
			known = [2]float64{lo, hi}
		}
		if s.ranges == nil {
			s.ranges = map[int][2]float64{}
		}
		s.ranges[ordinal] = known
	}
	return known[0], known[1]
}
