package sorting

import (
	"encoding/binary"
	"math"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Coarse fills out with a number for each row, such that a row with a smaller one sorts first. Rows
// that differ may share a number. Unlike a sort's words, they can be compared between any two vectors.
func (k *Key) Coarse(out []int64) {
	switch v := k.Values; {
	case v.Type().Opaque != nil || v.Encoding() == vector.Spans:
		clear(out)
	case vector.EncodingOf(v.Type()) == vector.Extents:
		for row := range out {
			out[row] = int64(leadingBytes(v.Text(row)) ^ 1<<63)
		}
	case v.Encoding() == vector.Float64 || v.Type() == types.Numeric:
		for row, x := range new(vector.Buffer).Floats(v) {
			out[row] = types.OrderedFloat(x)
		}
	case v.Encoding() == vector.Int128:
		for row := range out {
			if x := v.Digits(row); x.IsInt64() {
				out[row] = x.Int64()
			} else {
				out[row] = math.MaxInt64 ^ x.Hi>>63
			}
		}
	default:
		v.CopyInts(out)
	}
	for row := 0; row < len(out) && k.Descending; row++ {
		out[row] = ^out[row]
	}
	for row, null := range k.Values.Nulls() {
		if null {
			out[row] = math.MaxInt64 ^ -int64(vector.Count(k.NullsFirst))
		}
	}
}

// leadingBytes returns the first eight bytes of text as a number, with zeros for any that it lacks.
func leadingBytes(text string) uint64 {
	if len(text) >= 8 {
		return binary.BigEndian.Uint64([]byte(text[:8]))
	}
	var word [8]byte
	copy(word[:], text)
	return binary.BigEndian.Uint64(word[:])
}
