package types

import (
	"cmp"
	"encoding/binary"
	"math"
	"strings"
)

// Compare returns a negative number, zero or a positive number as a sorts before, with or after b.
// Neither may be NULL. Any two numbers compare, and other values must be of one kind. NaN equals
// NaN and is greatest, and -0 equals 0. Opaque values compare by their bytes; see Type.Compare.
func Compare(a, b Value) int {
	// Of two numbers, the later storage holds both.
	switch max(kinds[a.kind].storage, kinds[b.kind].storage) {
	case AsDigits, AsNumber:
		return a.Number().Cmp(b.Number())
	case AsFloat:
		x, _ := a.AsFloat()
		y, _ := b.AsFloat()
		return CompareFloats(x, y)
	case AsBytes:
		return strings.Compare(a.text, b.text)
	case AsSpan:
		return a.Span().Length().Cmp(b.Span().Length())
	}
	return cmp.Compare(a.lo, b.lo)
}

// Compare orders two values of type t as the function Compare does, and an opaque type as its host does.
func (t Type) Compare(a, b Value) int {
	if t.Opaque != nil && t.Opaque.Compare != nil {
		return t.Opaque.Compare(a.text, b.text)
	}
	return Compare(a, b)
}

// CompareFloats orders floating-point numbers with NaN greatest.
func CompareFloats(a, b float64) int {
	if math.IsNaN(a) || math.IsNaN(b) {
		return cmp.Compare(b, a) // cmp puts NaN first
	}
	return cmp.Compare(a, b)
}

// OrderedFloat maps floats to integers that compare as SQL compares the floats.
func OrderedFloat(f float64) int64 {
	if math.IsNaN(f) {
		return math.MaxInt64
	}
	x := int64(math.Float64bits(f))
	if x < 0 {
		return math.MinInt64 - x
	}
	return x
}

// AppendKey appends bytes that are the same exactly for equal values of one type. V is not NULL,
// and is Canonical.
// No key starts with another, so those of several columns can follow each other.
func (v Value) AppendKey(key []byte) []byte {
	switch kinds[v.kind].storage {
	case AsDigits, AsNumber:
		n := v.Number().Trim()
		return binary.AppendVarint(n.Digits.appendKey(key), int64(n.Scale))
	case AsFloat:
		return binary.AppendVarint(key, OrderedFloat(v.Float()))
	case AsBytes:
		return append(binary.AppendUvarint(key, uint64(len(v.text))), v.text...)
	case AsSpan:
		return v.Span().Length().appendKey(key)
	}
	return binary.AppendVarint(key, v.lo)
}

func (a Int128) appendKey(key []byte) []byte {
	return binary.AppendVarint(binary.AppendVarint(key, int64(a.Lo)), a.Hi)
}

// AsFloat places a number, a date (in days) or a time (in microseconds) on the number line.
// It reports false for any other value.
func (v Value) AsFloat() (float64, bool) {
	switch kinds[v.kind].storage {
	case AsInt:
		if v.kind > KindBool {
			return float64(v.lo), true
		}
	case AsDigits, AsFloat:
		return v.Float(), true
	}
	return 0, false
}
