package statistics

import (
	"context"
	"math"
	"math/bits"

	"github.com/axiomhq/hyperloglog"

	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// maxBitsPerRow is the most memory that an exact count of distinct integers may take.
const maxBitsPerRow = 64

func (c *column) distinctInts(ctx context.Context, d domain) float64 {
	seen := make([]uint64, d.span/64+1)
	c.eachInts(ctx, func(values []int64) {
		for _, value := range values {
			at := uint64(value - d.lo)
			seen[at/64] |= 1 << (at % 64)
		}
	})
	count := 0
	for _, word := range seen {
		count += bits.OnesCount64(word)
	}
	return float64(count)
}

// sketchDistinct is within about 1%. Its hashes are unseeded, so that every run gives the same plans.
func (c *column) sketchDistinct(ctx context.Context) float64 {
	sketch := hyperloglog.NewNoSparse()
	var decoded, widened vector.Buffer
	collation := c.typ.Collation()
	for _, part := range c.parts {
		parallel.StopIfCanceled(ctx)
		part = decoded.Decode(part)
		if part.Nulls() == nil && part.Encoding() == vector.Float64 {
			for _, x := range vector.Data[float64](part) {
				sketch.InsertHash(mix(math.Float64bits(x)))
			}
			continue
		}
		if part.Nulls() == nil && part.Encoding().IsInt() && part.Type().Storage() == types.AsInt {
			for _, x := range widened.Ints(part) {
				sketch.InsertHash(mix(uint64(x) ^ mix(uint64(x>>63))))
			}
			continue
		}
		for i := range part.Len() {
			if part.IsNull(i) {
				continue
			}
			switch part.Encoding() {
			case vector.Extents:
				text := part.Text(i)
				if collation != nil {
					text = collation.Key(text)
				}
				sketch.InsertHash(mix(uint64(hashText(text))))
			case vector.Float64:
				sketch.InsertHash(mix(math.Float64bits(vector.Data[float64](part)[i])))
			case vector.Scaled, vector.Numbers:
				n := part.Number(i).Trim()
				sketch.InsertHash(mix(n.Digits.Lo ^ mix(uint64(n.Digits.Hi)+uint64(n.Scale))))
			case vector.Spans:
				sketch.InsertHash(mix(part.Value(i).Span().Length().Lo))
			default:
				digits := part.Digits(i)
				sketch.InsertHash(mix(digits.Lo ^ mix(uint64(digits.Hi))))
			}
		}
	}
	return float64(sketch.Estimate())
}

// mix is SplitMix64's finalizer.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
