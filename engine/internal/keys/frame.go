package keys

import (
	"bytes"
	"math"
	"math/bits"
	"unsafe"

	"github.com/riffle/riffle/internal/simd"
	"github.com/riffle/riffle/vector"
)

// Frame packs keys that are integers or dictionary codes within known bounds into one number, a digit
// for each column. Packed keys need no comparison of columns, and small ones need no hashing.
type Frame struct {
	digits []digit
	// Size is greater than every packed key.
	Size uint64
}

// digit numbers the values from lo to hi, and then NULL and any other value, where those can occur.
type digit struct {
	lo, hi   int64
	dict     *vector.Dictionary
	nullable bool
	// scale is that of numerics, whose digits stand for them as long as all have it.
	scale   int32
	stride  uint64
	widened uint8
}

func (d *digit) values() uint64 { return uint64(d.hi-d.lo) + 1 }

// takes reports whether v's elements mean what the digit's values do.
func (d *digit) takes(v *vector.Vector) bool {
	if v.Encoding() == vector.Scaled {
		return scaleOf(v) == d.scale
	}
	return sameInts(v, v) && v.Dictionary() == d.dict
}

func scaleOf(v *vector.Vector) int32 {
	if v.Encoding() != vector.Scaled || v.Len() == 0 {
		return 0
	}
	return v.Number(0).Scale
}

// maxFrameSize leaves room to add to a packed key or a digit without overflow.
const maxFrameSize = 1 << 62

// NewProbeFrame returns the frame that holds every row of columns of integers, and in which any other
// key packs to a number that none of those rows has. It returns nil if there is none.
func NewProbeFrame(columns []*vector.Vector) *Frame {
	f := &Frame{digits: make([]digit, len(columns))}
	for i, v := range columns {
		if !v.Encoding().IsInt() || v.Dictionary() != nil {
			return nil
		}
		lo, hi := v.IntRange()
		f.digits[i] = digit{lo: min(lo, hi), hi: hi, nullable: true}
	}
	return f.layOut(1)
}

// layOut sets the strides, with some spare numbers in each digit. It returns nil if they overflow.
func (f *Frame) layOut(spare uint64) *Frame {
	f.Size = 1
	for i := len(f.digits) - 1; i >= 0; i-- {
		d := &f.digits[i]
		d.stride = f.Size
		over, size := bits.Mul64(f.Size, d.values()+uint64(vector.Count(d.nullable))+spare)
		f.Size = size
		if over != 0 || size > maxFrameSize || d.values()-1 > maxFrameSize {
			return nil
		}
	}
	return f
}

// Range returns the least and greatest values of a column.
func (f *Frame) Range(column int) (lo, hi int64) { return f.digits[column].lo, f.digits[column].hi }

func (f *Frame) covers(columns []*vector.Vector) bool {
	for i, v := range columns {
		d := &f.digits[i]
		lo, hi := v.Bounds()
		if !d.takes(v) || lo < d.lo || hi > d.hi || v.Nulls() != nil && !d.nullable {
			return false
		}
	}
	return true
}

// widen returns a frame that covers columns as well as what f, which may be nil, does. It returns nil if there is none.
func (f *Frame) widen(columns []*vector.Vector) *Frame {
	wider := &Frame{digits: make([]digit, len(columns))}
	for i, v := range columns {
		d := &wider.digits[i]
		lo, hi := v.Bounds()
		*d = (digit{lo: lo, hi: hi, dict: v.Dictionary(), scale: scaleOf(v)})
		if f != nil {
			*d = f.digits[i]
		}
		if !d.takes(v) {
			return nil
		}
		d.nullable = d.nullable || v.Nulls() != nil
		d.stretch(lo, hi)
	}
	return wider.layOut(0)
}

// firstSlackShift makes the first slack 1/32 of a digit's range.
const firstSlackShift = 5

// stretch takes in a range. Each time it leaves more slack, up to doubling, so that ascending keys
// cause few repackings while keys that barely exceed the first bounds waste little.
func (d *digit) stretch(lo, hi int64) {
	if lo >= d.lo && hi <= d.hi {
		return
	}
	below, above := lo < d.lo, hi > d.hi
	d.lo, d.hi = min(d.lo, lo), max(d.hi, hi)
	slack := int64(min(d.values(), maxFrameSize) >> (firstSlackShift - d.widened))
	d.widened = min(d.widened+2, firstSlackShift)
	if below && d.lo >= math.MinInt64+slack {
		d.lo -= slack
	}
	if above && d.hi <= math.MaxInt64-slack {
		d.hi += slack
	}
}

// Pack writes the packed key of each row to out, which has their number.
func (f *Frame) Pack(columns []*vector.Vector, out []uint64) {
	clear(out)
	for i, v := range columns {
		switch d := &f.digits[i]; {
		case v.Encoding() == vector.Int128:
			d.addWide(v, out)
		case v.Encoding() == vector.Int8:
			addDigits(d, vector.Data[int8](v), v, out)
		case v.Encoding() == vector.Int16:
			addDigits(d, vector.Data[int16](v), v, out)
		case v.Encoding() == vector.Int32:
			addDigits(d, vector.Data[int32](v), v, out)
		default:
			addDigits(d, vector.Data[int64](v), v, out)
		}
	}
}

func addDigits[T vector.Integer](d *digit, values []T, v *vector.Vector, out []uint64) {
	values = values[:len(out)]
	lo, count, stride := d.lo, d.values(), d.stride
	nulls := v.Nulls()
	if least, greatest := v.Bounds(); least >= lo && greatest <= d.hi {
		simd.AddScaled(out, values, lo, stride)
		for row := nextNull(nulls, 0); row >= 0; row = nextNull(nulls, row+1) {
			out[row] += (count - uint64(int64(values[row])-lo)) * stride
		}
		return
	}
	for i, x := range values {
		number := uint64(int64(x) - lo)
		if number >= count {
			number = count + 1
		}
		if nulls != nil && nulls[i] {
			number = count
		}
		out[i] += number * stride
	}
}

func (d *digit) addWide(v *vector.Vector, out []uint64) {
	for i := range out {
		x := v.Digits(i)
		number := uint64(x.Int64() - d.lo)
		if v.IsNull(i) {
			number = d.values()
		} else if !x.IsInt64() || number >= d.values() {
			number = d.values() + 1
		}
		out[i] += number * d.stride
	}
}

// nextNull returns the first flagged row from one on, or -1.
func nextNull(nulls []bool, from int) int {
	rest := nulls[from:]
	if at := bytes.IndexByte(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(rest))), len(rest)), 1); at >= 0 {
		return from + at
	}
	return -1
}
