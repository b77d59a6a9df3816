package statistics

import (
	"math"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/vector"
)

// These bound the work on one domain. Columns beyond them are joined by their common values alone.
const (
	widestRange, widestSkewedRange       = 1 << 20, 1 << 24
	mostHashedKeys, mostSkewedHashedKeys = 1 << 18, 1 << 21
	// sparsestRange is the most positions of a range for each key in it.
	sparsestRange = 16
)

// keyDomain is a catalog.KeyDomain, with the means to find the cell of any key.
type keyDomain struct {
	*catalog.KeyDomain
	columns []*column
	// counts has an entry for each of the columns, without the sample's part.
	counts []catalog.KeyCounts
	index  *keyIndex
	// cells has the cell of each position of the index.
	cells []uint16
}

// newIndex returns an empty index for the keys of some columns, or nil if they are too many.
func newIndex(members []*candidate) *keyIndex {
	lo, hi, keys := int64(math.MaxInt64), int64(math.MinInt64), 0.0
	widest, most := uint64(widestRange), float64(mostHashedKeys)
	for _, c := range members {
		lo, hi, keys = min(lo, c.stats.Min.Int()), max(hi, c.stats.Max.Int()), max(keys, c.stats.Distinct)
		if len(c.stats.Common) > 0 {
			widest, most = widestSkewedRange, mostSkewedHashedKeys
		}
	}
	switch span := uint64(hi - lo); {
	case !members[0].isText() && span < widest && float64(span) <= sparsestRange*keys+blockRows:
		return &keyIndex{lo: lo, size: int(span) + 2}
	case keys <= most:
		return newHashIndex(keys)
	}
	return nil
}

// newDomain counts the keys of some columns and cuts them into cells. It returns nil if they are too many.
func newDomain(members []*candidate) *keyDomain {
	d := &keyDomain{index: newIndex(members)}
	if d.index == nil {
		return nil
	}
	counts := make([][]uint32, len(members))
	for i, c := range members {
		d.columns, counts[i] = append(d.columns, c.column), c.count(d.index)
	}
	for i := range counts {
		counts[i] = append(counts[i], make([]uint32, d.index.size-len(counts[i]))...)
	}
	d.cells, d.KeyDomain = cutIntoCells(counts)
	for i, c := range members {
		// The sums are interleaved, so that neighbours in one cell do not wait for each other.
		const lanes = 4
		sums := make([][lanes]struct{ rows, distinct uint64 }, len(d.Keys))
		for position, count := range counts[i] {
			sum := &sums[d.cells[position]][position%lanes]
			sum.rows, sum.distinct = sum.rows+uint64(count), sum.distinct+uint64(min(count, 1))
		}
		k := catalog.KeyCounts{Domain: d.KeyDomain, Rows: make([]float32, len(d.Keys)), Distinct: make([]float32, len(d.Keys))}
		for cell := range sums {
			for _, sum := range sums[cell] {
				k.Rows[cell], k.Distinct[cell] = k.Rows[cell]+float32(sum.rows), k.Distinct[cell]+float32(sum.distinct)
			}
		}
		k.Rows[0] = float32(c.stats.Nulls)
		d.counts = append(d.counts, k)
	}
	return d
}

// cellsOf returns the cell of each row of a vector.
func (d *keyDomain) cellsOf(v *vector.Vector) []uint16 {
	cells := make([]uint16, 0, v.Len())
	d.index.each([]*vector.Vector{v}, false, func(positions []int32) {
		for _, position := range positions {
			cells = append(cells, d.cells[position])
		}
	})
	return cells
}
