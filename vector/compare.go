package vector

import (
	"cmp"
	"encoding/binary"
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
	switch {
	case a.dict != nil || b.dict != nil || a.typ.Opaque != nil, a.enc != b.enc && (!a.enc.IsInt() || !b.enc.IsInt()):
		return func(i, j int) int { return cmp.Compare(Compare(a, i, b, j), 0) }
	case a.enc == b.enc && (a.enc == Int64 || a.enc == Scaled && a.scale == b.scale):
		x, y := elements[int64](a), elements[int64](b)
		return func(i, j int) int { return Count(x[i] > y[j]) - Count(x[i] < y[j]) }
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
		if x, y := wordAt(a, 0), wordAt(b, 0); x != y {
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
	}
	least, greatest = types.Null, types.Null
	if lo, hi := v.ExtremeRows(); lo >= 0 {
		least, greatest = v.Value(lo), v.Value(hi)
	}
	return least, greatest
}

// ExtremeRows returns a row of the least value and one of the greatest, or -1 when every row is NULL. Of equal values
// that can be told apart, it takes the last.
// Opaque values are ordered by their bytes.
func (v *Vector) ExtremeRows() (least, greatest int) {
	first := 0
	for first < v.n && v.IsNull(first) {
		first++
	}
	switch {
	case first == v.n:
		return -1, -1
	case v.enc == Float64:
		return extremeRows(elements[float64](v), v.nulls, first)
	case v.enc == Scaled:
		return extremeRows(elements[int64](v), v.nulls, first)
	case v.enc == Extents:
		return v.extremeTexts(first)
	}
	compare := Comparer(v, v)
	least, greatest = first, first
	for i := first + 1; i < v.n; i++ {
		if v.IsNull(i) {
			continue
		}
		if compare(i, least) <= 0 {
			least = i
		}
		if compare(i, greatest) >= 0 {
			greatest = i
		}
	}
	return least, greatest
}

func extremeRows[T int64 | float64](values []T, nulls []bool, first int) (least, greatest int) {
	lo, hi := values[first], values[first]
	for i, x := range values {
		if x > lo && x < hi || nulls != nil && nulls[i] {
			continue
		}
		// A NaN is equal to itself, and greater than any number.
		if x <= lo || lo != lo { //nolint:gocritic // true of NaN alone
			lo, least = x, i
		}
		if x >= hi || x != x { //nolint:gocritic // true of NaN alone
			hi, greatest = x, i
		}
	}
	return least, greatest
}

// extremeTexts settles most strings by one word: the first after those that the extremes so far share.
func (v *Vector) extremeTexts(first int) (least, greatest int) {
	extents := elements[Extent](v)
	lo, hi := extents[first].In(v.bytes), extents[first].In(v.bytes)
	at, loWord, hiWord := 0, uint64(0), uint64(0)
	least, greatest = first, first
	for i, e := range extents {
		text := e.In(v.bytes)
		if i > first && (e == extents[least] || e == extents[greatest]) {
			continue
		} else if len(text) >= at+8 {
			if word := wordAt(text, at); word > loWord && word < hiWord && (at == 0 || text[:at] == lo[:at]) {
				continue
			}
		}
		if v.IsNull(i) || text > lo && text < hi {
			continue
		}
		if text <= lo {
			lo, least = text, i
		}
		if text >= hi {
			hi, greatest = text, i
		}
		at, loWord, hiWord = 0, 0, 0
		for ; at+8 <= min(len(lo), len(hi)); at += 8 {
			loWord, hiWord = wordAt(lo, at), wordAt(hi, at)
			if loWord != hiWord {
				break
			}
		}
	}
	return least, greatest
}

func wordAt(text string, at int) uint64 { return binary.BigEndian.Uint64([]byte(text[at : at+8])) }

func (v *Vector) usedEntries() *Vector {
	seen := make([]bool, v.hi+1)
	switch v.enc {
	case Int8:
		markCodes(seen, elements[int8](v), v.nulls)
	case Int16:
		markCodes(seen, elements[int16](v), v.nulls)
	default:
		markCodes(seen, new(Buffer).Ints(v), v.nulls)
	}
	var codes []int32
	for code, isUsed := range seen {
		if isUsed {
			codes = append(codes, int32(code))
		}
	}
	return v.dict.Entries().Gather(codes)
}

func markCodes[T Integer](seen []bool, codes []T, nulls []bool) {
	for row, code := range codes {
		if nulls == nil || !nulls[row] {
			seen[code] = true
		}
	}
}
