package keyset

import (
	"math"
	"math/bits"

	"github.com/riffle/riffle/vector"
)

// noKey stands for a key that has a NULL, or lies outside the packing's ranges.
const noKey = math.MaxUint64

// packing numbers the keys of integer columns from 0 to size - 1, each column being one digit.
type packing struct {
	lo    []int64
	radix []uint64
	size  uint64
}

func newPacking(parts []Keys) (packing, bool) {
	if len(parts) == 0 {
		return packing{}, false
	}
	p := packing{size: 1}
	for ordinal := range parts[0] {
		lo, hi := int64(math.MaxInt64), int64(math.MinInt64)
		for _, part := range parts {
			column := part[ordinal]
			if !column.Encoding().IsInt() || column.Dictionary() != nil {
				return packing{}, false
			}
			partLo, partHi := column.Bounds()
			lo, hi = min(lo, partLo), max(hi, partHi)
		}
		radix := uint64(hi-lo) + 1
		overflow, size := bits.Mul64(p.size, radix)
		if overflow != 0 || size == 0 {
			return packing{}, false
		}
		p.lo, p.radix, p.size = append(p.lo, lo), append(p.radix, radix), size
	}
	return p, true
}

// each passes on the numbers of the keys a block at a time, with the row at which the block starts.
func (p packing) each(keys Keys, visit func(start int, packed []uint64)) {
	var window vector.Buffer
	size := min(blockRows, keys.Len())
	block, values := make([]uint64, size), make([]int64, size)
	for start := 0; start < keys.Len(); start += blockRows {
		packed := block[:min(blockRows, keys.Len()-start)]
		clear(packed)
		for ordinal, column := range keys {
			column = window.Slice(column, start, start+len(packed))
			if column.Encoding().IsInt() {
				column.CopyInts(values)
			} else {
				narrow(column, values, packed)
			}
			lo, radix := p.lo[ordinal], p.radix[ordinal]
			for i, key := range packed {
				digit := uint64(values[i] - lo)
				packed[i] = key*radix + digit
				if digit >= radix || key == noKey {
					packed[i] = noKey
				}
			}
			for i, null := range column.Nulls() {
				if null {
					packed[i] = noKey
				}
			}
		}
		visit(start, packed)
	}
}

// narrow copies 128-bit decimals. Those that do not fit cannot be in a packed set.
func narrow(column *vector.Vector, values []int64, packed []uint64) {
	for i := range packed {
		digits := column.Digits(i)
		values[i] = digits.Int64()
		if !digits.IsInt64() {
			packed[i] = noKey
		}
	}
}
