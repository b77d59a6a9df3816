package vector

import (
	"bytes"
	"math"
	"slices"
	"unsafe"

	"github.com/riffle/riffle/types"
)

// In every constructor, nulls is nil or has a flag for each row, and the value given for a NULL row is ignored.

// FromInts copies booleans (0 or 1), integers, days, microseconds or a decimal's digits, at the
// narrowest width that holds them. It keeps neither slice.
func FromInts[T Integer](t types.Type, values []T, nulls []bool) *Vector {
	v := &Vector{typ: t, n: len(values), nulls: copyNulls(nulls)}
	v.lo, v.hi = boundsOf(values, v.nulls)
	if v.lo > v.hi {
		return Repeat(t, types.Null, len(values))
	}
	v.allocate(narrowest(v.lo, v.hi))
	storeInts(v, 0, values)
	for i, null := range v.nulls {
		if null {
			v.setInt(i, v.lo)
		}
	}
	return v
}

// FromDecimals copies a decimal's digits, at the narrowest width that holds them. It keeps neither slice.
func FromDecimals(t types.Type, digits []types.Int128, nulls []bool) *Vector {
	narrow := make([]int64, len(digits))
	for i, d := range digits {
		narrow[i] = int64(d.Lo)
		if d.Hi != narrow[i]>>63 && (nulls == nil || !nulls[i]) {
			return wrap(t, Int128, slices.Clone(digits), nulls)
		}
	}
	return FromInts(t, narrow, nulls)
}

// FromFloats returns a vector of reals or doubles. It keeps values.
func FromFloats(t types.Type, values []float64, nulls []bool) *Vector {
	return wrap(t, Float64, values, nulls)
}

// FromSpans returns a vector of intervals. It keeps values.
func FromSpans(values []types.Span, nulls []bool) *Vector {
	return wrap(types.Interval, Spans, values, nulls)
}

// FromOffsets returns the strings text[offsets[i]:offsets[i+1]]. It keeps text, which must not change.
func FromOffsets[T int | int32 | uint32 | int64](t types.Type, offsets []T, text []byte, nulls []bool) *Vector {
	extents := make([]Extent, max(len(offsets)-1, 0))
	for i := range extents {
		extents[i] = NewExtent(int(offsets[i]), int(offsets[i+1]-offsets[i]))
	}
	v := wrap(t, Extents, extents, nulls)
	v.bytes = text
	return v
}

// FromStrings copies values of a type that is stored as bytes.
func FromStrings(t types.Type, values []string, nulls []bool) *Vector {
	offsets := make([]int, len(values)+1)
	for i, s := range values {
		offsets[i+1] = offsets[i] + len(s)
	}
	text := make([]byte, 0, offsets[len(values)])
	for _, s := range values {
		text = append(text, s...)
	}
	return FromOffsets(t, offsets, text, nulls)
}

// FromCodes copies codes that d has given out, at the narrowest width. It keeps neither slice.
func FromCodes[T Integer](d *Dictionary, codes []T, nulls []bool) *Vector {
	v := FromInts(d.typ, codes, nulls)
	if !v.blank {
		v.dict = d
	}
	return v
}

// FromValues copies values of type t.
func FromValues(t types.Type, values ...types.Value) *Vector {
	b := NewBuilder(t)
	for _, value := range values {
		b.Append(value)
	}
	return b.Finish()
}

// Repeat returns n copies of a value of type t.
func Repeat(t types.Type, value types.Value, n int) *Vector {
	v := &Vector{typ: t, n: n}
	digits, _ := value.Decimal()
	switch enc := EncodingOf(t); {
	case value.IsNull():
		if enc == Int64 {
			enc = Int8
		}
		v.allocate(enc)
		v.nulls, v.blank = make([]bool, n), true
		fill(v.nulls, true)
	case enc == Float64:
		v.allocate(enc)
		fill(elements[float64](v), value.Float())
	case enc == Spans:
		v.allocate(enc)
		fill(elements[types.Span](v), value.Span())
	case enc == Extents:
		v.allocate(enc)
		// Neither a string's bytes nor a vector's ever change.
		v.bytes = unsafe.Slice(unsafe.StringData(value.Text()), len(value.Text()))
		fill(elements[Extent](v), NewExtent(0, len(v.bytes)))
	case enc == Scaled && !fitsScaled(value.Number()):
		v.allocate(Numbers)
		fill(elements[types.Number](v), value.Number())
	case t.Kind == types.KindDecimal && digits != types.Int128From(value.Int()):
		v.allocate(Int128)
		fill(elements[types.Int128](v), digits)
	default:
		v.allocate(enc)
		v.lo, v.hi = value.Int(), value.Int()
		if enc == Scaled {
			v.scale = uint8(value.Number().Scale)
		}
		fill(elements[int64](v), value.Int())
	}
	return v
}

func wrap[T Element](t types.Type, enc Encoding, values []T, nulls []bool) *Vector {
	return &Vector{typ: t, enc: enc, n: len(values), data: pointer(values), nulls: copyNulls(nulls)}
}

func (v *Vector) allocate(enc Encoding) {
	v.enc, v.data = enc, pointer(make([]uint64, (v.n*enc.Width()+7)/8))
}

func anySet(flags []bool) bool {
	return bytes.IndexByte(unsafe.Slice((*byte)(pointer(flags)), len(flags)), 1) >= 0
}

func copyNulls(nulls []bool) []bool {
	if !anySet(nulls) {
		return nil
	}
	return slices.Clone(nulls)
}

func fill[T any](s []T, value T) {
	const seed = 16
	for i := range s[:min(len(s), seed)] {
		s[i] = value
	}
	for done := seed; done < len(s); done *= 2 {
		copy(s[done:], s[:done])
	}
}

func narrowest(lo, hi int64) Encoding {
	switch {
	case lo >= math.MinInt8 && hi <= math.MaxInt8:
		return Int8
	case lo >= math.MinInt16 && hi <= math.MaxInt16:
		return Int16
	case lo >= math.MinInt32 && hi <= math.MaxInt32:
		return Int32
	}
	return Int64
}
