package sorting

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// field is a key's part of a word.
type field struct {
	Key
	// code maps the rows from start on to numbers of width bits that ascend with the values.
	code  func(start int, out []uint64)
	width int
	// exact is set when different values have different codes.
	exact bool
	// kept is how many of the leading bits fit in the word.
	kept int
}

// normalize packs as much of the keys as fits into a word, and returns the keys that are left to compare.
func normalize(list []Key) (fields []field, rest []Key) {
	room := 64
	for i, key := range list {
		f := newField(key)
		room -= vector.Count(key.Values.Nulls() != nil)
		if room < 0 {
			return fields, list[i:]
		}
		f.kept = min(f.width, room)
		fields, room = append(fields, f), room-f.kept
		if !f.exact || f.kept < f.width {
			return fields, list[i:]
		}
	}
	return fields, nil
}

func newField(key Key) field {
	v := key.Values
	f := field{Key: key, width: 64, exact: true}
	each := func(code func(row int) uint64) {
		f.code = func(start int, out []uint64) {
			for i := range out {
				out[i] = code(start + i)
			}
		}
	}
	switch lo, hi := v.Bounds(); {
	case v.Type().Opaque != nil || v.Encoding() == vector.Spans:
		f.width, f.exact = 0, false
		f.code = func(_ int, out []uint64) { clear(out) }
	case v.Dictionary() != nil && hi < int64(v.Len()):
		ranks := rankEntries(v.Dictionary().Entries(), int(hi)+1)
		f.width = bits.Len64(uint64(hi))
		each(func(row int) uint64 { return ranks[v.Int(row)] })
	case vector.EncodingOf(v.Type()) == vector.Extents:
		shared := sharedPrefix(v)
		f.exact = false
		each(func(row int) uint64 {
			if text := v.Text(row); strings.HasPrefix(text, shared) {
				return leadingBytes(text[len(shared):])
			} else if text > shared {
				return math.MaxUint64
			}
			return 0
		})
	case v.Encoding() == vector.Float64:
		values := vector.Data[float64](v)
		each(func(row int) uint64 { return uint64(types.OrderedFloat(values[row])) ^ 1<<63 })
	case v.Encoding() == vector.Int128 || v.Encoding() == vector.Numbers:
		// Rounding keeps order, though it makes ties.
		f.exact = false
		each(func(row int) uint64 { return uint64(types.OrderedFloat(v.Number(row).Float64())) ^ 1<<63 })
	default:
		f.width = bits.Len64(uint64(hi - lo))
		each(func(row int) uint64 { return uint64(v.Int(row) - lo) })
	}
	return f
}

func rankEntries(entries *vector.Vector, n int) []uint64 {
	codes, ranks := make([]int, n), make([]uint64, n)
	for code := range codes {
		codes[code] = code
	}
	slices.SortFunc(codes, func(a, b int) int { return strings.Compare(entries.Text(a), entries.Text(b)) })
	for rank, code := range codes {
		ranks[code] = uint64(rank)
	}
	return ranks
}

// sharedPrefix returns what a sample of the strings all start with, which says little of their order.
func sharedPrefix(v *vector.Vector) string {
	const sampled = 1024
	prefix, started := "", false
	for row := 0; row < v.Len() && (prefix != "" || !started); row += 1 + v.Len()/sampled {
		if v.IsNull(row) {
			continue
		}
		text := v.Text(row)
		if !started {
			prefix, started = text, true
		}
		if !strings.HasPrefix(text, prefix) {
			n := 0
			for n < len(text) && text[n] == prefix[n] {
				n++
			}
			prefix = prefix[:n]
		}
	}
	return prefix
}

// encode fills entries for the rows from start on. Codes is scratch of the same length.
func encode(fields []field, start int, entries []entry, codes []uint64) {
	for i := range entries {
		entries[i] = entry{row: int32(start + i)}
	}
	for _, f := range fields {
		f.code(start, codes)
		var flip uint64
		if f.Descending {
			flip = 1<<f.kept - 1
		}
		dropped, nulls := f.width-f.kept, f.Values.Nulls()
		for i, code := range codes {
			word := entries[i].word
			code = code>>dropped ^ flip
			if nulls != nil {
				word = word<<1 | uint64(vector.Count(nulls[start+i] != f.NullsFirst))
				if nulls[start+i] {
					code = 0
				}
			}
			entries[i].word = word<<f.kept | code
		}
	}
}
