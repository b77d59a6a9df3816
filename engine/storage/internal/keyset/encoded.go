package keyset

import (
	"encoding/binary"
	"math"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// encodedSet holds keys of any types, as bytes that are equal when SQL says that the keys are.
type encodedSet map[string]struct{}

func (s encodedSet) add(keys Keys) int {
	duplicate := -1
	var key []byte
	for row := range keys.Len() {
		if keys.HasNull(row) {
			continue
		}
		key = encode(key[:0], keys, row)
		before := len(s)
		if s[string(key)] = struct{}{}; len(s) == before && duplicate < 0 {
			duplicate = row
		}
	}
	return duplicate
}

func (s encodedSet) finish() Set { return s }

func (s encodedSet) Mark(keys Keys, found []bool) {
	var key []byte
	for row := range keys.Len() {
		if found[row] || keys.HasNull(row) {
			continue
		}
		key = encode(key[:0], keys, row)
		_, found[row] = s[string(key)]
	}
}

func encode(key []byte, keys Keys, row int) []byte {
	for _, column := range keys {
		switch vector.EncodingOf(column.Type()) {
		case vector.Extents:
			text := column.Text(row)
			key = append(binary.AppendUvarint(key, uint64(len(text))), text...)
		case vector.Float64:
			key = binary.LittleEndian.AppendUint64(key, floatBits(column.Value(row).Float()))
		case vector.Spans:
			key = appendDigits(key, column.Value(row).Span().Length())
		default:
			key = appendDigits(key, column.Digits(row))
		}
	}
	return key
}

func appendDigits(key []byte, digits types.Int128) []byte {
	return binary.AppendVarint(binary.AppendVarint(key, int64(digits.Lo)), digits.Hi)
}

// floatBits gives both zeros the same bits, and all NaNs.
func floatBits(f float64) uint64 {
	switch {
	case f == 0:
		return 0
	case math.IsNaN(f):
		return math.MaxUint64
	}
	return math.Float64bits(f)
}
