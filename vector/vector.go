// Package vector holds columns of SQL values in memory, in forms that contain no pointers per row.
//
// A Vector is immutable. One that comes from a Buffer or a Batch is valid only until that is used
// again, unless it is retained. The bytes of strings are never overwritten.
package vector

import (
	"unsafe"

	"github.com/riffle/riffle/types"
)

// Encoding is the Go type of a vector's elements.
type Encoding uint8

// The encodings. Booleans, integers, dates, times, dictionary codes and decimals whose digits fit
// use any of the first four. Both kinds of float use Float64.
const (
	Int8 Encoding = iota
	Int16
	Int32
	Int64
	Int128
	Float64
	Extents
	Spans
	// Scaled is for numerics that share one scale. Their digits are int64, but are not comparable
	// between vectors, so IsInt is false. Buffer.AsDecimal gives them to the kernels for integers.
	Scaled
	// Numbers is for any numerics.
	Numbers
)

// Width returns the bytes that one element takes.
func (e Encoding) Width() int { return int([16]uint8{1, 2, 4, 8, 16, 8, 8, 16, 8, 24}[e&15]) }

// IsInt reports whether the elements are integers of up to 64 bits.
func (e Encoding) IsInt() bool { return e <= Int64 }

func (e Encoding) hasBounds() bool { return e <= Int64 || e == Scaled }

// Integer is the element of an encoding for which IsInt holds.
type Integer interface {
	int8 | int16 | int32 | int64
}

// Element is the element of any encoding.
type Element interface {
	Integer | types.Int128 | float64 | Extent | types.Span | types.Number
}

// Vector is a column of values of one type. The element of a NULL row is arbitrary but valid: it is
// within the bounds, and may be used as a code or an extent.
type Vector struct {
	typ    types.Type
	data   unsafe.Pointer
	n      int
	nulls  []bool
	lo, hi int64
	dict   *Dictionary
	bytes  []byte
	enc    Encoding
	// scale is that of the Scaled encoding.
	scale uint8
	// borrowed is set when the elements belong to a Buffer, and transient when at least this header does.
	borrowed, transient bool
	// blank is set when every row is known to be NULL, so that the encoding says nothing of the column.
	blank bool
	// resident is set when the bytes of its strings are a table's, which stay in memory whoever else holds them.
	resident bool
}

// Len returns the number of rows.
func (v *Vector) Len() int { return v.n }

// Type returns the values' type.
func (v *Vector) Type() types.Type { return v.typ }

// Encoding returns the type of the elements.
func (v *Vector) Encoding() Encoding { return v.enc }

// Nulls returns a flag for each row, or nil, in which case no row is NULL.
func (v *Vector) Nulls() []bool { return v.nulls }

// IsNull reports whether a row is NULL.
func (v *Vector) IsNull(i int) bool { return v.nulls != nil && v.nulls[i] }

// Bounds returns a range, not always the tightest, that holds every element of an integer encoding.
func (v *Vector) Bounds() (lo, hi int64) { return v.lo, v.hi }

// Dictionary returns the dictionary whose codes the elements are, or nil.
func (v *Vector) Dictionary() *Dictionary { return v.dict }

// Bytes returns what the elements of the Extents encoding point into.
func (v *Vector) Bytes() []byte { return v.bytes }

// Data returns the elements of v, which must not be changed. T must match the encoding.
func Data[T Element](v *Vector) []T {
	var element T
	if int(unsafe.Sizeof(element)) != v.enc.Width() {
		panic("vector: the element type does not match the encoding")
	}
	return elements[T](v)
}

func elements[T any](v *Vector) []T {
	// An empty vector's memory may be smaller than one T, and the race detector rejects such a pointer.
	if v.n == 0 {
		return nil
	}
	return unsafe.Slice((*T)(v.data), v.n)
}

func pointer[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

// Size returns the bytes that the elements, NULL flags and strings take, without any dictionary.
func (v *Vector) Size() int { return v.n*v.enc.Width() + len(v.nulls) + v.textSize() }

func (v *Vector) textSize() int {
	size := 0
	if v.enc == Extents {
		for _, e := range elements[Extent](v) {
			size += e.Len()
		}
	}
	return size
}

// Longest returns a bound on the bytes of any one of its strings, or 0 for a type that has none.
func (v *Vector) Longest() int {
	if v.dict != nil {
		return v.dict.published.Load().longest
	}
	longest := 0
	if v.enc == Extents {
		for _, e := range elements[Extent](v) {
			longest = max(longest, e.Len())
		}
	}
	return longest
}

// Resident returns v, marked as a column that stays in memory, so that Compact never copies a part of it.
func (v *Vector) Resident() *Vector {
	if v.enc != Extents || v.resident {
		return v
	}
	out := *v
	out.resident = true
	return &out
}

// Keeps returns the bytes of text that holding v keeps alive, which may be far more than its own strings take.
func (v *Vector) Keeps() int { return cap(v.bytes) * Count(!v.resident) }

// Compact returns v, or a copy if its strings would keep far more bytes alive than they take.
func (v *Vector) Compact() *Vector {
	const negligible = 1 << 10
	if v.Keeps() <= negligible || v.Keeps() <= 2*v.textSize() {
		return v
	}
	return Concat(v.typ, v)
}

// Int returns an element of an integer encoding.
func (v *Vector) Int(i int) int64 {
	switch v.enc {
	case Int8:
		return int64(elements[int8](v)[i])
	case Int16:
		return int64(elements[int16](v)[i])
	case Int32:
		return int64(elements[int32](v)[i])
	default:
		return elements[int64](v)[i]
	}
}

// Digits returns an element of an integer encoding or of Int128.
func (v *Vector) Digits(i int) types.Int128 {
	if v.enc == Int128 {
		return elements[types.Int128](v)[i]
	}
	return types.Int128From(v.Int(i))
}

// Text returns a row of a type that is stored as bytes, without copying it.
func (v *Vector) Text(i int) string {
	if v.dict != nil {
		v, i = v.dict.Entries(), int(v.Int(i))
	}
	return Data[Extent](v)[i].In(v.bytes)
}

// Value returns a row's value.
func (v *Vector) Value(i int) types.Value {
	if v.IsNull(i) {
		return types.Null
	}
	switch v.typ.Storage() {
	case types.AsInt:
		return v.typ.FromInt(v.Int(i))
	case types.AsDigits, types.AsNumber:
		return types.NewNumber(v.Number(i))
	case types.AsFloat:
		return v.typ.FromFloat(elements[float64](v)[i])
	case types.AsBytes:
		return v.typ.FromBytes(v.Text(i))
	default:
		return types.NewInterval(elements[types.Span](v)[i])
	}
}

// Slice returns the rows from one position up to another, without copying them.
func (v *Vector) Slice(from, to int) *Vector {
	out := *v
	out.cut(from, to)
	return &out
}

func (v *Vector) cut(from, to int) {
	if from < 0 || from > to || to > v.n {
		panic("vector: slice out of range")
	}
	if from < to {
		v.data = unsafe.Add(v.data, from*v.enc.Width())
	}
	v.n = to - from
	if v.nulls != nil {
		v.nulls = v.nulls[from:to]
	}
}

// Gather returns the given rows. Strings share their bytes with v.
func (v *Vector) Gather(rows []int32) *Vector {
	var b Buffer
	out := *b.Gather(v, rows)
	out.borrowed, out.transient = false, false
	return &out
}

// Retain returns v, or a copy if it belongs to a Buffer.
func (v *Vector) Retain() *Vector {
	if !v.borrowed && !v.transient {
		return v
	}
	out := *v
	out.transient = false
	if !v.borrowed {
		return &out
	}
	size := v.n * v.enc.Width()
	out.borrowed, out.data = false, pointer(make([]uint64, (size+7)/8))
	copy(unsafe.Slice((*byte)(out.data), size), unsafe.Slice((*byte)(v.data), size))
	out.nulls = append([]bool(nil), v.nulls...)
	return &out
}

// EncodingOf returns the encoding that a Builder starts with for a type.
func EncodingOf(t types.Type) Encoding {
	return [...]Encoding{
		types.AsInt: Int64, types.AsDigits: Int64, types.AsNumber: Scaled, types.AsFloat: Float64, types.AsBytes: Extents, types.AsSpan: Spans,
	}[t.Storage()]
}
