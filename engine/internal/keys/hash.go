// Package keys hashes, compares, packs and numbers combinations of key columns. Its results depend
// on the values alone, whatever their encodings, and it treats NULL as equal to NULL.
package keys

import (
	"math/bits"
	"unsafe"

	"github.com/riffle/riffle/internal/simd"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

const (
	multiplier = 0x9e3779b97f4a7c15
	nullWord   = 0x5bd1e9955bd1e995
)

// Mix spreads a word's bits over the whole of the result.
func Mix(x uint64) uint64 {
	hi, lo := bits.Mul64(x^0x2d358dccaa6c78a5, multiplier)
	return hi ^ lo
}

// Hasher hashes rows. The zero value is ready, and serves one goroutine.
type Hasher struct {
	hashes, words []uint64
	wide          vector.Buffer
}

// Hash returns a hash for each of n rows, valid until the next call.
func (h *Hasher) Hash(columns []*vector.Vector, n int) []uint64 {
	h.hashes, h.words = vector.Resize(h.hashes, n), vector.Resize(h.words, n)
	hashes, words := h.hashes, h.words[:len(h.hashes)]
	clear(hashes)
	for _, v := range columns {
		h.reduce(v, words)
		for i, null := range v.Nulls() {
			if null {
				words[i] = nullWord
			}
		}
		simd.Mix(hashes, words)
	}
	return hashes
}

// reduce makes a word of each value.
func (h *Hasher) reduce(v *vector.Vector, words []uint64) {
	if collation := v.Type().Collation(); collation != nil {
		for i := range words {
			if !v.IsNull(i) {
				words[i] = vector.HashText(collation.Key(v.Text(i)))
			}
		}
		return
	}
	switch v.Encoding() {
	case vector.Int128:
		for i, x := range vector.Data[types.Int128](v) {
			words[i] = foldWide(x)
		}
	case vector.Scaled, vector.Numbers:
		for i, n := range h.wide.Numbers(v) {
			if n.Scale > 0 {
				n = n.Trim()
			}
			words[i] = foldWide(n.Digits) + uint64(n.Scale)*multiplier
		}
	case vector.Spans:
		for i, x := range vector.Data[types.Span](v) {
			words[i] = foldWide(x.Length())
		}
	case vector.Float64:
		for i, x := range vector.Data[float64](v) {
			words[i] = uint64(types.OrderedFloat(x))
		}
	case vector.Extents:
		v.PrefetchTexts()
		for i, e := range vector.Data[vector.Extent](v) {
			words[i] = vector.HashText(e.In(v.Bytes()))
		}
	default:
		if dict := v.Dictionary(); dict != nil {
			byCode := dict.Hashes()
			for i, code := range h.wide.Ints(v) {
				words[i] = byCode[code]
			}
			return
		}
		v.CopyInts(unsafe.Slice((*int64)(unsafe.Pointer(unsafe.SliceData(words))), len(words)))
	}
}

// foldWide gives a value that fits in 64 bits the same word as it has in a narrower encoding.
func foldWide(x types.Int128) uint64 { return x.Lo + uint64(x.Hi-x.Int64()>>63)*multiplier }
