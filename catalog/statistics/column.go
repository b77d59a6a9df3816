package statistics

import (
	"bytes"
	"context"
	"math"
	"sync"
	"unsafe"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

const (
	// maxCountedRange is the widest range of integers or codes whose every value is counted.
	maxCountedRange = 1 << 17
	// maxCountsPerRow keeps a small table from paying for a wide range.
	maxCountsPerRow = 16
	// blockRows is how many values are widened at a time, so that they stay in the cache.
	blockRows = 2048
)

type column struct {
	typ             types.Type
	parts           []*vector.Vector
	rows            int
	unique          bool
	least, greatest types.Value
	// counted is set when every value of an integer column was counted.
	counted  *keyCounts
	distinct float64

	tallying sync.Once
	tallied  tally
}

// summarize takes common values and the histogram from the sample, where values are too many to count.
func (c *column) summarize(ctx context.Context, sample *vector.Vector) catalog.ColumnStatistics {
	nulls := 0
	for _, part := range c.parts {
		nulls += countTrue(part.Nulls())
	}
	stats := catalog.ColumnStatistics{Nulls: float64(nulls), Min: c.least, Max: c.greatest}
	present := float64(c.rows - nulls)
	if present == 0 {
		return stats
	}
	var seen frequencies
	domain, isInt := c.intDomain()
	if isInt && domain.span < min(maxCountedRange, maxCountsPerRow*uint64(c.rows)) {
		seen = c.countAll(ctx, domain)
	} else {
		seen = countSample(sample)
	}
	exact := float64(seen.total) == present
	switch {
	case c.unique:
		stats.Distinct = present
	case exact:
		stats.Distinct = float64(len(seen.counts))
	case isInt && domain.span/maxBitsPerRow < uint64(c.rows):
		stats.Distinct = c.distinctInts(ctx, domain)
	default:
		stats.Distinct = min(max(c.sketchDistinct(ctx), float64(len(seen.counts))), present)
	}
	c.distinct = stats.Distinct
	stats.Common = seen.common(stats.Distinct, present/float64(c.rows), exact)
	stats.Histogram = seen.histogram()
	if last := len(stats.Histogram) - 1; last > 0 && !c.least.IsNull() {
		stats.Histogram[0], stats.Histogram[last] = c.least, c.greatest
	}
	return stats
}

func countTrue(flags []bool) int {
	return bytes.Count(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(flags))), len(flags)), []byte{1})
}

// domain is the range lo to lo + span that holds a column's integers, or its codes in one dictionary.
type domain struct {
	lo   int64
	span uint64
	dict *vector.Dictionary
}

func (c *column) intDomain() (domain, bool) {
	var dict *vector.Dictionary
	lo, hi := int64(math.MaxInt64), int64(math.MinInt64)
	for _, part := range c.parts {
		if allNull(part) {
			continue
		}
		if !part.Encoding().IsInt() || dict != nil && part.Dictionary() != dict {
			return domain{}, false
		}
		partLo, partHi := part.Bounds()
		lo, hi, dict = min(lo, partLo), max(hi, partHi), part.Dictionary()
	}
	return domain{lo: lo, span: uint64(hi - lo), dict: dict}, true
}

func allNull(v *vector.Vector) bool {
	for i := range v.Len() {
		if !v.IsNull(i) {
			return false
		}
	}
	return true
}

// eachInts passes on the column's integers or codes, without NULLs, a block at a time.
func (c *column) eachInts(ctx context.Context, visit func([]int64)) {
	var window vector.Buffer
	block := make([]int64, blockRows)
	for _, part := range c.parts {
		parallel.StopIfCanceled(ctx)
		for from := 0; from < part.Len() && part.Encoding().IsInt(); from += blockRows {
			v := window.Slice(part, from, min(from+blockRows, part.Len()))
			v.CopyInts(block)
			kept := v.Len()
			if v.Nulls() != nil {
				kept = 0
				for i, null := range v.Nulls() {
					block[kept] = block[i]
					kept += vector.Count(!null)
				}
			}
			visit(block[:kept])
		}
	}
}
