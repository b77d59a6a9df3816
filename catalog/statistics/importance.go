package statistics

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/vector"
)

const (
	// uniformShare is the part of a weighted sample that is drawn without regard to joins.
	uniformShare = 0.4
	// A join is worth weighting for when a uniform sample would be this many times less precise for it.
	// A row of a parent table stands for its key alone, so the bar is lower there.
	leastUnevenness, leastParentUnevenness = 3, 1.5
	// poolRows is how many rows of a large table are considered, unless it is a parent.
	poolRows = 1 << 17
)

// resample draws the sample again if the table's joins come mostly from a few of its rows, and favours those.
func (s *Summary) resample(stats *catalog.Statistics, links []link) {
	rows, isParent := int(stats.Rows), false
	if rows <= sampleRows {
		return
	}
	var uneven []link
	var shares [][]float32
	for _, l := range links {
		if share := l.joinShares(); share != nil {
			uneven, shares, isParent = append(uneven, l), append(shares, share), isParent || l.isParent()
		}
	}
	if len(uneven) == 0 {
		return
	}
	var pool []int
	var pooled drawnRows
	size := rows
	if rows > 2*poolRows && !isParent {
		pool = drawEvenly(0, rows, poolRows)
		pooled, size = locate(s.sizes, pool), poolRows
	}
	importance := slices.Repeat([]float32{float32(uniformShare / (1 - uniformShare) * float64(len(uneven)) / stats.Rows)}, size)
	for i, l := range uneven {
		c, rest := s.columns[l.ordinal], importance
		parts := c.parts
		if pool != nil {
			parts = []*vector.Vector{pooled.from(c.typ, parts)}
		}
		l.domain.index.each(parts, false, func(positions []int32) {
			for row, position := range positions {
				rest[row] += shares[i][l.domain.cells[position]]
			}
			rest = rest[len(positions):]
		})
	}
	drawn, weights := drawByImportance(importance, sampleRows)
	for i := 0; pool != nil && i < len(drawn); i++ {
		drawn[i], weights[i] = pool[drawn[i]], weights[i]*float32(rows)/poolRows
	}
	located := locate(s.sizes, drawn)
	stats.Sample, stats.Weights = make([]*vector.Vector, len(s.columns)), weights
	for ordinal, c := range s.columns {
		stats.Sample[ordinal] = located.from(c.typ, c.parts)
	}
}

// isParent reports whether each of the column's values is in one row.
func (l link) isParent() bool {
	own := l.domain.counts[l.member]
	return slices.Equal(own.Rows[1:], own.Distinct[1:])
}

// joinShares returns, for a row in each cell, the largest share that it has of any join on the
// column, scaled so that all the rows add up to one. It returns nil if no join is uneven.
func (l link) joinShares() []float32 {
	d, own, least := l.domain, l.domain.counts[l.member].Rows, float64(leastUnevenness)
	if l.isParent() {
		least = leastParentUnevenness
	}
	var largest []float32
	partners := make([]float64, len(own))
	consider := func() {
		var rows, sum, squares float64
		for cell, n := range own {
			rows, sum, squares = rows+float64(n), sum+float64(n)*partners[cell], squares+float64(n)*partners[cell]*partners[cell]
		}
		if sum == 0 || rows*squares < least*sum*sum {
			return
		}
		if largest == nil {
			largest = make([]float32, len(own))
		}
		for cell := range own {
			largest[cell] = max(largest[cell], float32(partners[cell]/sum))
		}
	}
	for member, other := range d.counts {
		if member == l.member {
			continue
		}
		for cell := 1; cell < len(own); cell++ {
			partners[cell] = float64(other.Rows[cell] / d.Keys[cell])
		}
		consider()
		if l.isParent() && largest != nil {
			// The square stands for a join with two tables at once, whose common keys tend to be the same.
			for cell := range partners {
				partners[cell] *= partners[cell]
			}
			consider()
		}
	}
	total := float32(0)
	for cell, share := range largest {
		total += own[cell] * share
	}
	for cell := range largest {
		largest[cell] /= total
	}
	return largest
}
