package cardinality

import (
	"math"
	"slices"

	"github.com/riffle/riffle/operators"
)

// fewestUnmatched is the share of rows that an anti join is taken to keep at least. Estimates of
// matches assume that one side's keys are among the other's, which anti joins are written to refute.
const fewestUnmatched = 0.05

func (r *relation) join(join operators.JoinType, on operators.Conds) {
	left, right := r.inputs[0], r.inputs[1]
	r.joined = true
	if join.Kind == operators.NullAwareAnti {
		on = on.With(join.Test)
	}
	switch join.Kind {
	case operators.Inner:
		r.rows = left.rows * right.rows * r.pairs(on, left, right)
	case operators.Left:
		r.rows = left.rows * max(right.rows*r.Selectivity(on), 1)
	case operators.Full:
		r.rows = max(left.rows*right.rows*r.Selectivity(on), left.rows, right.rows)
	case operators.Semi:
		r.rows = left.rows * r.matched(on, right)
	case operators.Anti, operators.NullAwareAnti:
		r.rows = left.rows * max(1-r.matched(on, right), fewestUnmatched)
	case operators.Mark, operators.Single:
	}
}

// pairs returns the share of pairs that an inner join keeps.
func (r *relation) pairs(on operators.Conds, left, right *relation) float64 {
	equalities, others := on.Split(func(cond *operators.Scalar) bool {
		_, _, ok := cond.AsEquality()
		return ok && cond.Cols().Intersects(left.props.Cols) && cond.Cols().Intersects(right.props.Cols)
	})
	var classes operators.Classes
	for _, class := range r.props.Equal.With(equalities, r.props.Cols) {
		if class.Intersects(equalities.Cols()) {
			classes = append(classes, class)
		}
	}
	return r.Agreement(classes, left.props.Cols, right.props.Cols) * r.Selectivity(others)
}

// Agreement implements operators.EstimateDetail.
func (r *relation) Agreement(classes operators.Classes, left, right operators.ColSet) float64 {
	share := 1.0
	for _, class := range classes {
		a, b := class.Intersect(left), class.Intersect(right)
		share *= r.allEqual(a.Union(b)) / r.allEqual(a) / r.allEqual(b)
	}
	if len(classes) > 1 {
		share *= r.correlation(classes, left, right)
	}
	return min(share, 1)
}

// narrowOverlap is the share of a column's range below which it matters where its rows lie.
const narrowOverlap = 0.5

// allEqual returns the share of their tables' cross product in which some columns are all equal.
// Within the range that they have in common, each one's values are taken to be among those of
// any that has more.
func (r *relation) allEqual(cols operators.ColSet) float64 {
	if cols.Len() < 2 {
		return 1
	}
	if share, ok := r.agreements[cols]; ok {
		return share
	}
	columns := make([]*column, 0, 8)
	lo, hi := math.Inf(-1), math.Inf(1)
	for id := range cols.All() {
		c := r.column(id)
		if from, to, ok := c.span(); ok {
			lo, hi = max(lo, from), min(hi, to)
		}
		columns = append(columns, c)
	}
	share, fewest := 1.0, math.Inf(1)
	for _, c := range columns {
		rows, values := c.overlap(lo, hi)
		share, fewest = share*(1-c.nulls)*rows/values, min(fewest, values)
	}
	share = max(share*fewest, math.SmallestNonzeroFloat64*1e100)
	if r.agreements == nil {
		r.agreements = map[operators.ColSet]float64{}
	}
	r.agreements[cols] = share
	return share
}

// overlap returns the share of the column's rows that lie in a range, and its domain there.
func (c *column) overlap(lo, hi float64) (rows, values float64) {
	from, to, ok := c.span()
	part := (hi - lo + 1) / (to - from + 1)
	if !ok || part >= narrowOverlap || lo > hi {
		return 1, c.domain
	}
	values = max(c.domain*part, 1)
	if c.source.conds.Empty() {
		return part, values
	}
	// A filter on a dimension, such as a year, usually aims at the part that the facts refer to.
	rows = 1.0
	if s := c.source.sample; s != nil && c.source.props.Cols.Contains(c.id) {
		inside, passing := s.within(c.id, lo, hi)
		rows = (inside + 1) / (passing + 1)
	}
	return min(rows, part*c.source.unfiltered/c.source.rows), values
}

// correlation corrects for two tables that are joined on several columns. Those are not
// independent: they have no more combinations than the table that they are a key of has rows.
func (r *relation) correlation(classes operators.Classes, left, right operators.ColSet) float64 {
	type link struct {
		sources      [2]*source
		cols         [2]operators.ColSet
		combinations float64
	}
	links := make([]link, 0, 8)
	for _, class := range classes {
		for a := range class.Intersect(left).All() {
			for b := range class.Intersect(right).All() {
				x, y := r.column(a), r.column(b)
				sources := [2]*source{x.source, y.source}
				i := slices.IndexFunc(links, func(l link) bool { return l.sources == sources })
				if i < 0 {
					i, links = len(links), append(links, link{sources: sources, combinations: 1})
				}
				if l := &links[i]; !l.cols[0].Intersects(class) {
					l.cols, l.combinations = [2]operators.ColSet{l.cols[0].Add(a), l.cols[1].Add(b)}, l.combinations*max(x.domain, y.domain)
				}
			}
		}
	}
	correction := 1.0
	for _, l := range links {
		if l.cols[0].Len() > 1 {
			correction = max(correction, l.combinations/jointDomain(l.sources, l.cols))
		}
	}
	return correction
}

func jointDomain(sources [2]*source, cols [2]operators.ColSet) float64 {
	a, b := sources[0], sources[1]
	switch keyA, keyB := a.props.IsKey(cols[0]), b.props.IsKey(cols[1]); {
	case keyA && keyB && a.derived != b.derived:
		// A table knows its number of keys, where an aggregate only has a bound.
		if a.derived {
			return b.unfiltered
		}
		return a.unfiltered
	case keyA && !keyB:
		return a.unfiltered
	case keyB && !keyA:
		return b.unfiltered
	}
	return max(a.unfiltered, b.unfiltered)
}

// matched returns the share of left rows that have a match.
func (r *relation) matched(on operators.Conds, right *relation) float64 {
	keys := on.Pinned(right.props.Cols)
	equalities, others := on.Split(func(cond *operators.Scalar) bool {
		return !operators.Conds{cond}.Pinned(right.props.Cols).Empty()
	})
	values := min(right.Distinct(keys), right.rows)
	found := min(values*r.Selectivity(equalities), 1)
	if others.Empty() {
		return found
	}
	return found * (1 - math.Pow(1-r.Selectivity(others), max(right.rows/values, 1)))
}
