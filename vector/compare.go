package vector

import (
	"cmp"
	"encoding/binary"
	"math"
	"strings"

	"github.com/riffle/riffle/types"
)

// Compare orders row i of a and row j of b, neither of which is NULL. Their types are comparable.
func Compare(a *Vector, i int, b *Vector, j int) int {
	switch storage := a.typ.Storage(); {
	case storage == types.AsInt:
		return cmp.Compare(a.Int(i), b.Int(j))
	case storage == types.AsDigits:
		return a.Digits(i).Cmp(b.Digits(j))
	case storage == types.AsNumber:
		return a.Number(i).Cmp(b.Number(j))
	case storage == types.AsFloat:
		return types.CompareFloats(elements[float64](a)[i], elements[float64](b)[j])
	case storage == types.AsBytes && a.typ.Opaque == nil:
		return strings.Compare(a.Text(i), b.Text(j))
	}
	return a.typ.Compare(a.Value(i), b.Value(j))
}

// Comparer returns Compare for many rows of two vectors. Its results are -1, 0 and 1.
func Comparer(a, b *Vector) func(i, j int) int {
	if a.enc != b.enc || a.dict != nil || b.dict != nil || a.typ.Opaque != nil {
		return func(i, j int) int { return cmp.Compare(Compare(a, i, b, j), 0) }
	}
	switch a.enc {
	case Float64:
		x, y := elements[float64](a), elements[float64](b)
		return func(i, j int) int {
			if order := Count(x[i] > y[j]) - Count(x[i] < y[j]); order != 0 {
				return order
			}
			return types.CompareFloats(x[i], y[j])
		}
	case Extents:
		x, y := elements[Extent](a), elements[Extent](b)
		return func(i, j int) int { return compareTexts(x[i].In(a.bytes), y[j].In(b.bytes)) }
	case Spans:
		x, y := elements[types.Span](a), elements[types.Span](b)
		return func(i, j int) int { return x[i].Length().Cmp(y[j].Length()) }
	case Int128:
		x, y := elements[types.Int128](a), elements[types.Int128](b)
		return func(i, j int) int { return x[i].Cmp(y[j]) }
	case Numbers, Scaled:
		return func(i, j int) int { return a.Number(i).Cmp(b.Number(j)) }
	default:
		return func(i, j int) int { return cmp.Compare(a.Int(i), b.Int(j)) }
	}
}

// compareTexts settles most pairs by their first word, without a call or a branch on the outcome.
func compareTexts(a, b string) int {
	if len(a) >= 8 && len(b) >= 8 {
		if x, y := binary.BigEndian.Uint64([]byte(a[:8])), binary.BigEndian.Uint64([]byte(b[:8])); x != y {
			return 2*Count(x > y) - 1
		}
	}
	return strings.Compare(a, b)
}

// MinMax returns the least and greatest values, or two NULLs when every row is NULL.
// Opaque values are ordered by their bytes.
func (v *Vector) MinMax() (least, greatest types.Value) {
	switch {
	case v.dict != nil:
		return v.usedEntries().MinMax()
	case v.enc.IsInt():
		lo, hi := v.IntRange()
		if lo > hi {
			return types.Null, types.Null
		}
		return v.typ.FromInt(lo), v.typ.FromInt(hi)
	case v.enc == Float64:
		// A NaN is equal to itself, and greater than any number.
		floats := elements[float64](v)
		return v.extremes(func(i, j int) bool { return floats[i] < floats[j] || math.IsNaN(floats[j]) && !math.IsNaN(floats[i]) })
	case v.enc == Extents:
		extents := elements[Extent](v)
		return v.extremes(func(i, j int) bool { return extents[i].In(v.bytes) < extents[j].In(v.bytes) })
	}
	compare := Comparer(v, v)
	return v.extremes(func(i, j int) bool { return compare(i, j) < 0 })
}

func (v *Vector) extremes(less func(i, j int) bool) (least, greatest types.Value) {
	lo, hi := -1, -1
	for i := range v.n {
		switch {
		case v.IsNull(i):
		case lo < 0:
			lo, hi = i, i
		case less(i, lo):
			lo = i
		case less(hi, i):
			hi = i
		}
	}
	if lo < 0 {
		return types.Null, types.Null
	}
	return v.Value(lo), v.Value(hi)
}

func (v *Vector) usedEntries() *Vector {
	seen := make([]bool, v.hi+1)
	var codes []int32
	for i := range v.n {
		if code := v.Int(i); !seen[code] && !v.IsNull(i) {
			seen[code] = true
			codes = append(codes, int32(code))
		}
	}
	return v.dict.Entries().Gather(codes)
}
