package eval

import (
	"math"
	"slices"

	"github.com/riffle/riffle/internal/sift"
	"github.com/riffle/riffle/internal/simd"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

const (
	// maxBitmapSpan is the widest range of integers that IN looks up in a bitmap.
	maxBitmapSpan = 1 << 18
	// maxScannedItems is the longest list of strings that IN compares one by one.
	maxScannedItems = 4
)

// membership returns the test for IN over constants.
func (sc *scope) membership(s *operators.Scalar, want bool) (test, bool) {
	arg, items := s.Args[0], make([]types.Value, 0, len(s.Args)-1)
	t := test{args: s.Args[:1], pace: &pacer{check: sc.in.Check}}
	for _, item := range s.Args[1:] {
		switch value, ok := sc.constantValue(item); {
		case !t.pace.spend(0):
			return t, true
		case !ok:
			return test{}, false
		case value.IsNull():
			t.nullUnlessPassed = true
		default:
			items = append(items, value)
		}
	}
	switch {
	case len(items) == 0, t.nullUnlessPassed && !want:
		t.pass = func(_ []*vector.Vector, rows, _ []int32) []int32 { return rows[:0] }
	case len(items) <= maxScannedItems && vector.EncodingOf(arg.Type) == vector.Extents && arg.Type.Kind != types.KindCollated:
		texts := make([]string, len(items))
		for i, item := range items {
			texts[i] = item.Text()
		}
		t.pass = textTest(arg, func(s string) bool { return slices.Contains(texts, s) }, want).pass
	default:
		t.pass = withBitmap(arg.Type, items, want, lookUpAll(newLookup(arg.Type, items, t.pace), want))
	}
	return t, true
}

func lookUpAll(set *lookup, want bool) passer {
	var positions []int32
	return func(args []*vector.Vector, rows, out []int32) []int32 {
		positions = set.find(args[0], rows, positions)
		n := 0
		for i, at := range positions {
			out[n] = rows[i]
			n += vector.Count((at >= 0) == want)
		}
		return out[:n]
	}
}

// withBitmap tests integers in a bitmap if they are close enough together, and leaves all else to general.
func withBitmap(t types.Type, items []types.Value, want bool, general passer) passer {
	lo, hi := int64(math.MaxInt64), int64(math.MinInt64)
	for _, item := range items {
		x, ok := asInt(item, t)
		if !ok {
			return general
		}
		lo, hi = min(lo, x), max(hi, x)
	}
	if uint64(hi-lo) >= maxBitmapSpan {
		return general
	}
	bitmap := simd.Bitmap{Words: make([]uint64, (hi-lo)/64+1), Lo: lo, Outside: !want}
	for _, item := range items {
		bitmap.Words[(item.Int()-lo)/64] |= 1 << ((item.Int() - lo) % 64)
	}
	return func(args []*vector.Vector, rows, out []int32) []int32 {
		if !args[0].Encoding().IsInt() {
			return general(args, rows, out)
		}
		return sift.Members(args[0], bitmap, hi, rows, out)
	}
}
