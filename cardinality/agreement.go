package cardinality

import (
	"cmp"
	"math"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// class is what is known of a set of columns that a join makes equal.
type class struct {
	columns []*column
	// share is the part of their tables' cross product in which they are.
	share float64
	// counted are those of the columns that have counts in one domain, and spreads their spreads there.
	domain  *catalog.KeyDomain
	counted []*column
	spreads [][]float64
	// uneven is set once it has been asked for.
	uneven []*fanout
}

// allEqual returns the share of their tables' cross product in which some columns are all equal.
func (r *relation) allEqual(cols operators.ColSet) float64 {
	if cols.Len() < 2 {
		return 1
	}
	return r.classOf(cols).share
}

func (r *relation) classOf(cols operators.ColSet) *class {
	known := r.classes[cols]
	// A join order asks one relation again and again, and other relations mostly have the same columns.
	if known.class != nil && known.asker == r {
		return known.class
	}
	columns := make([]*column, 0, cols.Len())
	for id := range cols.All() {
		// Two columns of one row are made equal by a filter, not by the join.
		if c := r.column(id); !slices.ContainsFunc(columns, c.sameRow) {
			columns = append(columns, c)
		}
	}
	if known.class == nil || !slices.Equal(known.columns, columns) {
		known.class = newClass(columns)
		known.share = min(max(known.share*known.parentLift(r.estimation), tiniest), 1)
	}
	if r.classes == nil {
		r.classes = map[operators.ColSet]askedClass{}
	}
	r.classes[cols] = askedClass{known.class, r}
	return known.class
}

type askedClass struct {
	*class
	asker *relation
}

func (c *column) sameRow(other *column) bool {
	return c.sample != nil && c.sample == other.sample && c.source == other.source
}

// leastOverlap is the least share of the matches of evenly spread keys that counts are trusted to
// leave, since rows may have come after them.
const leastOverlap = 1e-3

func newClass(columns []*column) *class {
	k := &class{columns: columns, share: 1}
	if len(columns) < 2 {
		return k
	}
	k.chooseDomain()
	if k.domain == nil {
		// Common values say better than ranges do where the columns meet.
		skew := commonSkew(columns)
		k.share = evenShare(columns, skew == 1) * skew
	} else {
		even := evenShare(k.counted, false)
		k.share = max(k.cellShare(), even*leastOverlap)
		if len(k.counted) < len(columns) {
			k.share *= evenShare(columns, false) / even
		}
	}
	k.share = min(max(k.share, tiniest), 1)
	return k
}

// tiniest keeps a share far enough from 0 to be divided by.
const tiniest = 1e-220

// fewKeys is the number of values below which those of two filtered columns are too few to follow cells.
const fewKeys = 64

// chooseDomain picks the domain that most of the columns are in.
func (k *class) chooseDomain() {
	narrowed, fewest := 0, math.Inf(1)
	for _, c := range k.columns {
		if c.narrowed {
			narrowed, fewest = narrowed+1, min(fewest, c.domain)
		}
	}
	if narrowed > 1 && fewest < fewKeys {
		return
	}
	for _, c := range k.columns {
		for _, counts := range c.keyCounts() {
			if counts.Domain == k.domain {
				continue
			}
			members := slices.DeleteFunc(slices.Clone(k.columns), func(other *column) bool { return other.countsIn(counts.Domain) == nil })
			if len(members) > max(len(k.counted), 1) {
				k.domain, k.counted = counts.Domain, members
			}
		}
	}
	slices.SortStableFunc(k.counted, func(a, b *column) int { return cmp.Compare(a.narrowing(), b.narrowing()) })
	for _, c := range k.counted {
		k.spreads = append(k.spreads, c.spreadIn(k.domain))
	}
}

// narrowing returns the share of the column's values that filters on the column itself leave.
func (c *column) narrowing() float64 {
	if !c.narrowed || c.stats == nil || c.stats.Distinct == 0 {
		return 1
	}
	return min(c.domain/c.stats.Distinct, 1)
}

// cellShare takes each column's rows to be even over the keys of a cell. Filters on the columns
// themselves are taken to leave the same keys of each, as they do when one is inferred from another.
func (k *class) cellShare() (share float64) {
	products := slices.Clone(k.spreads[0])
	for i, shares := range k.spreads[1:] {
		narrowing := k.counted[i+1].narrowing()
		for cell, keys := range k.domain.Keys {
			products[cell] *= shares[cell] / max(float64(keys)*narrowing, 1)
		}
	}
	for _, product := range products[1:] {
		share += product
	}
	return share
}

// evenShare takes keys to be evenly spread, and each column's values to be among those of any that
// has more. With inRange set, that holds only within the range that they have in common.
func evenShare(columns []*column, inRange bool) float64 {
	lo, hi := math.Inf(-1), math.Inf(1)
	for _, c := range columns {
		if from, to, ok := c.span(); ok && inRange {
			lo, hi = max(lo, from), min(hi, to)
		}
	}
	share, fewest := 1.0, math.Inf(1)
	for _, c := range columns {
		rows, values := c.overlap(lo, hi)
		share, fewest = share*(1-c.nulls)*rows/values, min(fewest, values)
	}
	return max(share*fewest, tiniest)
}

// narrowOverlap is the share of a column's range below which it matters where its rows lie.
const narrowOverlap = 0.5

// overlap returns the share of the column's rows that lie in a range, and its domain there.
func (c *column) overlap(lo, hi float64) (rows, values float64) {
	from, to, ok := c.span()
	part := (hi - lo + 1) / (to - from + 1)
	if !ok || !(part < narrowOverlap) || lo > hi {
		return 1, c.domain
	}
	values = max(c.domain*part, 1)
	if c.source.conds.Empty() {
		return part, values
	}
	// A filter on a dimension, such as a year, usually aims at the part that the facts refer to.
	rows = 1.0
	if c.sample != nil && c.sample != c.sample.all {
		rows = c.sample.within(c.ordinal, lo, hi)
	}
	return min(rows, part*c.source.unfiltered/c.source.rows), values
}

// commonSkew returns how many times as often columns agree as evenly spread ones would, going by their common values.
func commonSkew(columns []*column) float64 {
	skewed := slices.DeleteFunc(slices.Clone(columns), func(c *column) bool {
		return c.sample == nil || c.narrowed || c.mostRepeats > 0 || len(c.stats.Common) == 0
	})
	if len(skewed) < 2 {
		return 1
	}
	// The values that count are those of the column that has fewest.
	slices.SortStableFunc(skewed, func(a, b *column) int { return cmp.Compare(a.stats.Distinct, b.stats.Distinct) })
	listed := float64(len(skewed[0].stats.Common))
	fewest := skewed[0].stats.Distinct

	// Each entry is the product, over the columns so far, of a value's share over the average value's.
	products, others := map[types.Value]float64{}, 1.0
	for _, c := range skewed {
		average := (1 - c.stats.Nulls/c.sample.stats.Rows) / c.stats.Distinct
		rest := c.uncommon(1 - c.stats.Nulls/c.sample.stats.Rows)
		next := make(map[types.Value]float64, len(products)+len(c.stats.Common))
		for value, product := range products {
			next[value] = product * rest / average
		}
		for _, common := range c.stats.Common {
			before, known := products[common.Value]
			if !known {
				before = others
			}
			next[common.Value] = before * common.Fraction / average
		}
		products = next
		others = others * rest / average
	}
	// The sums are taken in the columns' order, not the map's, so that they are the same every time.
	var sum, possible, candidates float64
	for i, c := range skewed {
		for _, common := range c.stats.Common {
			product, first := products[common.Value]
			delete(products, common.Value)
			switch {
			case i == 0:
				sum += product
			case first && skewed[0].inRange(common.Value):
				possible, candidates = possible+product, candidates+1
			}
		}
	}
	// That column has room for only so many of the others' common values.
	room := max(fewest-listed, 0)
	sum += possible*min(room/max(candidates, 1), 1) + others*max(room-candidates, 0)
	if skew := sum / fewest; skew > 0 {
		return skew
	}
	return 1
}
