package vector

import (
	"math"

	"github.com/riffle/riffle/internal/simd"
	"github.com/riffle/riffle/types"
)

// IntRange returns the least and greatest elements of an integer encoding among the rows that are
// not NULL. With no such row, lo > hi.
func (v *Vector) IntRange() (lo, hi int64) { return v.intRange(v.nulls) }

func (v *Vector) intRange(skip []bool) (lo, hi int64) {
	switch v.enc {
	case Int8:
		return boundsOf(elements[int8](v), skip)
	case Int16:
		return boundsOf(elements[int16](v), skip)
	case Int32:
		return boundsOf(elements[int32](v), skip)
	default:
		return boundsOf(Data[int64](v), skip)
	}
}

func boundsOf[T Integer](values []T, skip []bool) (lo, hi int64) {
	if skip == nil {
		return simd.Bounds(values)
	}
	lo, hi = math.MaxInt64, math.MinInt64
	for i, x := range values {
		if !skip[i] {
			lo, hi = min(lo, int64(x)), max(hi, int64(x))
		}
	}
	return lo, hi
}

// CopyInts widens the elements of an integer encoding into out, which has room for them.
func (v *Vector) CopyInts(out []int64) { loadInts(out, v) }

// copyDigits widens the elements of an integer encoding or of Int128 into out, which has room for them.
func (v *Vector) copyDigits(out []types.Int128) {
	if v.enc == Int128 {
		copy(out, elements[types.Int128](v))
		return
	}
	for i := range v.n {
		out[i] = types.Int128From(v.Int(i))
	}
}

func loadInts[T Integer](out []T, v *Vector) {
	switch v.enc {
	case Int8:
		convert(out, elements[int8](v))
	case Int16:
		convert(out, elements[int16](v))
	case Int32:
		convert(out, elements[int32](v))
	default:
		convert(out, Data[int64](v))
	}
}

func storeInts[T Integer](v *Vector, at int, values []T) {
	switch v.enc {
	case Int8:
		convert(elements[int8](v)[at:], values)
	case Int16:
		convert(elements[int16](v)[at:], values)
	case Int32:
		convert(elements[int32](v)[at:], values)
	default:
		convert(elements[int64](v)[at:], values)
	}
}

func convert[To, From Integer](out []To, in []From) {
	if same, ok := any(out).([]From); ok {
		copy(same[:len(in)], in)
		return
	}
	if wide, ok := any(out).([]int64); ok {
		simd.Widen(wide, in)
		return
	}
	out = out[:len(in)]
	for i, x := range in {
		out[i] = To(x)
	}
}

func (v *Vector) setInt(i int, x int64) {
	switch v.enc {
	case Int8:
		elements[int8](v)[i] = int8(x)
	case Int16:
		elements[int16](v)[i] = int16(x)
	case Int32:
		elements[int32](v)[i] = int32(x)
	default:
		elements[int64](v)[i] = x
	}
}
