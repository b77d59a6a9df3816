package cardinality

import (
	"math"
	"slices"

	"github.com/riffle/riffle/catalog"
)

// spread says how the rows of a filtered table are spread over the cells of one of its join keys.
type spread struct {
	counts *catalog.KeyCounts
	// shares has each cell's share of the rows that pass. They add up to about one.
	shares []float64
}

// spreadIn returns each cell's share of the column's rows, or nil if it is not known to be in that domain.
func (c *column) spreadIn(domain *catalog.KeyDomain) []float64 {
	counts := c.countsIn(domain)
	if counts == nil {
		return nil
	}
	shares := c.sample.spread(counts)
	if c.mostRepeats == 0 {
		return shares
	}
	// Grouping has cut the common keys down to size.
	capped, total := c.keysPresent(counts, 1, noRuns), 0.0
	for cell, keys := range capped {
		capped[cell] = min(shares[cell]*c.sample.rows, keys*c.mostRepeats)
		total += capped[cell]
	}
	for cell := range capped {
		capped[cell] /= max(total, fewestRows)
	}
	return capped
}

func (c *column) countsIn(domain *catalog.KeyDomain) *catalog.KeyCounts {
	for _, counts := range c.keyCounts() {
		if counts.Domain == domain {
			return counts
		}
	}
	return nil
}

// keyCounts returns none for a column whose values have been picked in a way that its sample does not show.
func (c *column) keyCounts() []*catalog.KeyCounts {
	if c.sample == nil || c.unsampled {
		return nil
	}
	return c.stats.Keys
}

// keysPresent returns the column's different keys in each cell, when a share of its rows is kept.
func (c *column) keysPresent(counts *catalog.KeyCounts, kept float64, runs runs) []float64 {
	keys := make([]float64, len(counts.Rows))
	for cell, share := range c.sample.spread(counts) {
		rows := float64(counts.Rows[cell])
		distinct := float64(counts.Distinct[cell])
		if cell == 0 {
			distinct = min(rows, 1)
		}
		if rate := share * c.sample.rows * kept / rows * runs.length / runs.together; rate >= 1 {
			keys[cell] = distinct
		} else if distinct > 0 && rate > 0 {
			keys[cell] = -distinct * math.Expm1(max(rows/distinct/runs.length, 1)*math.Log1p(-rate))
		}
	}
	return keys
}

func (s *sample) spread(counts *catalog.KeyCounts) []float64 {
	if i := slices.IndexFunc(s.spreads, func(known *spread) bool { return known.counts == counts }); i >= 0 {
		return s.spreads[i].shares
	}
	shares, total := make([]float64, len(counts.Rows)), 0.0
	for _, rows := range counts.Rows {
		total += float64(rows)
	}
	// Rows that the sample does not speak for are taken to be spread as the whole table is.
	unseen := 1.0
	if s != s.all && counts.Cells != nil && s.rows > s.recent {
		s.estimateCells(counts, shares)
		unseen = s.recent / s.rows
	}
	for cell, rows := range counts.Rows {
		shares[cell] = shares[cell]/max(s.rows, fewestRows) + unseen*float64(rows)/max(total, 1)
	}
	s.spreads = append(s.spreads, &spread{counts, shares})
	return shares
}

// A prior pass rate counts in each cell for between these many passing rows.
const weakestPrior, strongestPrior = 0.2, 30

// estimateCells sets the rows that pass in each cell. Sampled rows are known. The others pass at the
// cell's sampled rate, drawn towards that of similar cells by as much as cells resemble each other.
func (s *sample) estimateCells(counts *catalog.KeyCounts, rows []float64) {
	passed, weights := make([]float64, len(rows)), s.stats.Weights
	for _, row := range s.passing {
		passed[counts.Cells[row]]++
		if weights != nil {
			rows[counts.Cells[row]] += float64(weights[row])
		}
	}
	rates := s.priorRates(counts, passed)
	// The variance of the cells' rates, relative to their priors and less what chance explains.
	var excess, scale float64
	for cell, sampled := range counts.SampledRows {
		expected := float64(sampled) * rates[cell]
		off := passed[cell] - expected
		excess = excess + (off*off-expected*(1-rates[cell]))/(1+expected)
		scale = scale + expected*expected/(1+expected)
	}
	strength := float64(strongestPrior)
	if excess*strongestPrior > scale {
		strength = max(scale/excess, weakestPrior)
	}
	for cell, sampled := range counts.SampledRows {
		n, hits := float64(sampled), passed[cell]
		if weights != nil && sampled > 0 {
			hits = n * rows[cell] / float64(counts.SampledWeight[cell])
		}
		rows[cell] = passed[cell] + max(float64(counts.Rows[cell])-n, 0)*plausible((hits+strength)/(n+strength/rates[cell]), hits, n)
	}
}

const (
	// favouredRatio is how many times as densely as an even sample's a favoured cell's rows are drawn.
	favouredRatio = 2
	// neighbours is how many cells on either side of one are like it.
	neighbours = 6
	// refutingDeviations is how far a count must be from what a rate predicts for the rate to be dropped.
	refutingDeviations = 3
)

// priorRates returns a pass rate for each cell: that of the cells which the sample favours, or that of
// the rest, unless its neighbours differ. A filter often aims at the rows that are joined, or avoids them.
func (s *sample) priorRates(counts *catalog.KeyCounts, passed []float64) []float64 {
	rates := slices.Repeat([]float64{(s.rows - s.recent) / (s.stats.Rows - s.stats.RecentRows)}, len(passed))
	even := s.evenWeight()
	favoured := func(cell int) bool {
		return s.stats.Weights != nil && float64(counts.SampledRows[cell])*even > favouredRatio*float64(counts.Rows[cell])
	}
	var hits, sampled float64
	for cell := range rates {
		if favoured(cell) {
			hits = hits + passed[cell]
			sampled = sampled + float64(counts.SampledRows[cell])
		}
	}
	rate := min(tally{count: hits, rows: hits, variance: hits, heaviest: 2}.estimate(rates[0]*sampled)/max(sampled, 1), 1)
	before := runningTotals(counts, passed)
	for cell := range rates {
		if favoured(cell) {
			rates[cell] = rate
		}
		if cell > 0 {
			hits, sampled := likeNeighbours(before, cell)
			rates[cell] = plausible(rates[cell], hits, sampled)
		}
	}
	return rates
}

// sampledCells counts the passing and the sampled rows of some cells.
type sampledCells struct{ hits, sampled int32 }

// runningTotals returns, for each cell and for the end, the total of the cells before.
func runningTotals(counts *catalog.KeyCounts, passed []float64) []sampledCells {
	before := make([]sampledCells, len(passed)+1)
	for cell, hits := range passed {
		before[cell+1] = sampledCells{before[cell].hits + int32(hits), before[cell].sampled + int32(counts.SampledRows[cell])}
	}
	return before
}

// likeNeighbours sums a cell's passing and sampled rows with those on the side that agrees with it more.
func likeNeighbours(before []sampledCells, cell int) (hits, sampled float64) {
	within := func(first, last int) (hits, sampled float64) {
		from, to := before[max(first, 1)], before[min(last+1, len(before)-1)]
		return float64(to.hits - from.hits), float64(to.sampled - from.sampled)
	}
	ownHits, ownSampled := within(cell, cell)
	own, nearest := ownHits/max(ownSampled, 1), math.Inf(1)
	for _, from := range [...]int{cell - neighbours, cell} {
		sideHits, sideSampled := within(from, from+neighbours)
		if off := math.Abs(sideHits/sideSampled - own); off < nearest || off == nearest && sideSampled > sampled {
			hits, sampled, nearest = sideHits, sideSampled, off
		}
	}
	return hits, sampled
}

// plausible returns a pass rate, unless so many hits among so many sampled rows refute it. Then it
// goes by those.
func plausible(rate, hits, sampled float64) float64 {
	expected := rate * sampled
	if off := hits - expected; off*off > refutingDeviations*refutingDeviations*max(expected, hits) {
		return (hits + weakestPrior) / (sampled + weakestPrior)
	}
	return rate
}
