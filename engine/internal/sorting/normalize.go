package sorting

import (
	"math"
	"math/bits"
	"slices"
	"strings"
	"unsafe"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// field is a key's part of a word.
type field struct {
	Key
	// code maps the rows from start on to numbers of width bits that ascend with the values.
	code  func(start int, out []uint64)
	width int
	// more, if set, is the code for the next 64 bits of a string, and isSequel marks the field that has it.
	more     func(start int, out []uint64)
	isSequel bool
	// exact is set when different values have different codes.
	exact bool
	// kept is how many of the leading bits fit in the word.
	kept int
}

// normalize packs as much of the keys as fits into an entry, and returns the order that is left to compare.
func normalize(list []Key) (fields []field, _ *order) {
	room := 64 + tailBits
	var ends []uint8
	done := func(rest []Key) *order { return &order{rest: rest, hasTails: room < tailBits, ends: ends} }
	for i, key := range list {
		room -= vector.Count(key.Values.Nulls() != nil)
		if room < 0 {
			return fields, done(list[i:])
		}
		f := newField(key)
		f.kept = min(f.width, room)
		fields, room = append(fields, f), room-f.kept
		if f.more != nil && room > 0 {
			fields, room = append(fields, field{Key: key, code: f.more, width: 64, kept: room, isSequel: true}), 0
		}
		if !f.exact || f.kept < f.width {
			return fields, done(list[i:])
		}
		ends = append(ends, uint8(64+tailBits-room))
	}
	return fields, done(nil)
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
		f.fromText()
	case v.Encoding() == vector.Float64:
		values := vector.Data[float64](v)
		each(func(row int) uint64 { return uint64(types.OrderedFloat(values[row])) ^ 1<<63 })
	case v.Encoding() == vector.Int128 || v.Encoding() == vector.Numbers:
		// Rounding keeps order, though it makes ties.
		f.exact = false
		each(func(row int) uint64 { return uint64(types.OrderedFloat(v.Number(row).Float64())) ^ 1<<63 })
	default:
		f.width = bits.Len64(uint64(hi - lo))
		f.code = func(start int, out []uint64) {
			var part, view vector.Buffer
			ints := unsafe.Slice((*int64)(unsafe.Pointer(unsafe.SliceData(out))), len(out))
			view.AsDecimal(part.Slice(v, start, start+len(out))).CopyInts(ints)
			for i := range ints {
				ints[i] -= lo
			}
		}
	}
	return f
}

// fromText codes the bytes after those that the strings share. If a word holds them all and their number, it is exact.
func (f *field) fromText() {
	const mostBytes, lengthBits = 7, 3
	v, shared := f.Values, sharedPrefix(f.Values)
	from := func(offset int) func(int, []uint64) {
		return func(start int, out []uint64) {
			for i := range out {
				if text := v.Text(start + i); strings.HasPrefix(text, shared) {
					out[i] = leadingBytes(text[min(offset, len(text)):])
				} else {
					out[i] = -uint64(vector.Count(text > shared))
				}
			}
		}
	}
	longest := 0
	for row := 0; row < v.Len() && longest <= mostBytes; row++ {
		if text := v.Text(row); strings.HasPrefix(text, shared) {
			longest = max(longest, len(text)-len(shared))
		} else if !v.IsNull(row) {
			longest = math.MaxInt
		}
	}
	if longest > mostBytes {
		f.code, f.more, f.exact = from(len(shared)), from(len(shared)+8), false
		return
	}
	f.width = 8*longest + lengthBits
	f.code = func(start int, out []uint64) {
		for i := range out {
			text := v.Text(start + i)
			text = text[min(len(shared), len(text)):]
			out[i] = leadingBytes(text)>>(64-8*longest)<<lengthBits | uint64(len(text))
		}
	}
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
	used := 0
	for _, f := range fields {
		nulls := f.Values.Nulls()
		if nulls != nil {
			nulls = nulls[start:][:len(codes)]
		}
		if nulls != nil && !f.isSequel {
			for i, null := range nulls {
				codes[i] = uint64(vector.Count(null != f.NullsFirst)) << 63
			}
			used = place(entries, codes, used, 1)
		}
		f.code(start, codes)
		flip, kept := -uint64(vector.Count(f.Descending)), ^(uint64(math.MaxUint64) >> f.kept)
		for i, code := range codes {
			codes[i] = (code<<(64-f.width) ^ flip) & kept
		}
		for i, null := range nulls {
			codes[i] &= uint64(vector.Count(null)) - 1
		}
		used = place(entries, codes, used, f.kept)
	}
}

// place puts the leading bits of codes after those that entries have used, and returns how many they then have.
func place(entries []entry, codes []uint64, used, width int) int {
	entries = entries[:len(codes)]
	switch {
	case used+width <= 64:
		for i, code := range codes {
			entries[i].word |= code >> (used & 63)
		}
	case used < 64:
		for i, code := range codes {
			entries[i].word |= code >> (used & 63)
			entries[i].tail |= uint32(code << (64 - used) >> tailBits)
		}
	default:
		for i, code := range codes {
			entries[i].tail |= uint32(code >> (used - tailBits))
		}
	}
	return used + width
}
