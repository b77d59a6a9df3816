package vector

import (
	"unsafe"

	"github.com/riffle/riffle/types"
)

// Buffer is reusable memory for one vector at a time. The zero value is ready, and it grows on demand.
//
// To compute a vector, call Reserve, fill the elements, and call one of the methods that finish it.
type Buffer struct {
	v     Vector
	words []uint64
	flags []bool
}

// Resize returns s with length n and arbitrary contents, reallocating only when it lacks the room.
func Resize[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return make([]T, n, max(n, 2*cap(s)))
}

// Extend returns s at length n, with zeros in any new places.
func Extend[T any](s []T, n int) []T {
	if n > cap(s) {
		return append(make([]T, 0, max(n, 2*cap(s))), s...)[:n]
	}
	if n > len(s) {
		clear(s[len(s):n])
	}
	return s[:n]
}

// Reserve starts a vector of n elements, whose contents are arbitrary. T must match enc.
func Reserve[T Element](b *Buffer, t types.Type, enc Encoding, n int) []T {
	b.v = Vector{typ: t, enc: enc, n: n, borrowed: true}
	b.allocate()
	return Data[T](&b.v)
}

func (b *Buffer) allocate() {
	b.words = Resize(b.words, (b.v.n*b.v.enc.Width()+7)/8)
	b.v.data = pointer(b.words)
}

// Flags returns memory for the NULL flags of n rows, with arbitrary contents.
func (b *Buffer) Flags(n int) []bool {
	b.flags = Resize(b.flags, n)
	return b.flags
}

// Finish returns the reserved vector with these NULL flags, which it keeps. It measures the bounds of integers.
func (b *Buffer) Finish(nulls []bool) *Vector {
	b.v.nulls = nulls
	if b.v.enc.hasBounds() && b.v.n > 0 {
		b.v.lo, b.v.hi = b.v.intRange(nil)
	}
	return &b.v
}

// FinishInts is Finish for integers that are known to be within bounds, in NULL rows too.
func (b *Buffer) FinishInts(lo, hi int64, nulls []bool) *Vector {
	b.v.lo, b.v.hi, b.v.nulls = lo, hi, nulls
	return &b.v
}

// FinishExtents is Finish for extents into bytes, which must never change.
func (b *Buffer) FinishExtents(bytes []byte, nulls []bool) *Vector {
	b.v.bytes, b.v.nulls = bytes, nulls
	return &b.v
}

// Keep returns the buffer's vector as one that stays valid, and empties the buffer. All of its memory must be the buffer's own, or lasting.
func (b *Buffer) Keep() *Vector {
	out := b.v
	out.borrowed, out.transient = false, false
	*b = Buffer{}
	return &out
}

// Slice is Vector.Slice without allocation.
func (b *Buffer) Slice(v *Vector, from, to int) *Vector {
	b.v = *v
	b.v.transient = true
	b.v.cut(from, to)
	return &b.v
}

// Relabel returns v's elements as a vector of another type, with other NULL flags.
func (b *Buffer) Relabel(v *Vector, t types.Type, nulls []bool) *Vector {
	b.v = *v
	b.v.typ, b.v.nulls, b.v.borrowed, b.v.blank = t, nulls, true, false
	return &b.v
}

// Tighten returns v with the bounds that its elements really have.
func (b *Buffer) Tighten(v *Vector) *Vector {
	b.v = *v
	b.v.transient = true
	return b.Finish(v.nulls)
}

// Gather is Vector.Gather into the buffer, which must not hold v.
func (b *Buffer) Gather(v *Vector, rows []int32) *Vector { return b.gather(v, rows, false) }

func (b *Buffer) gather(v *Vector, rows []int32, runs bool) *Vector {
	if runs {
		b.Slice(v, int(rows[0]), int(rows[len(rows)-1])+1).Prefetch()
	}
	b.v = *v
	b.v.n, b.v.borrowed = len(rows), true
	b.allocate()
	switch v.enc.Width() {
	case 1:
		gatherRuns(elements[int8](&b.v), elements[int8](v), rows, runs)
	case 2:
		gatherRuns(elements[int16](&b.v), elements[int16](v), rows, runs)
	case 4:
		gatherRuns(elements[int32](&b.v), elements[int32](v), rows, runs)
	case 8:
		gatherRuns(elements[int64](&b.v), elements[int64](v), rows, runs)
	case 16:
		gatherRuns(elements[types.Int128](&b.v), elements[types.Int128](v), rows, runs)
	default:
		gatherRuns(elements[types.Number](&b.v), elements[types.Number](v), rows, runs)
	}
	if v.nulls != nil {
		b.v.nulls = b.Flags(len(rows))
		gatherRuns(b.v.nulls, v.nulls, rows, runs)
		if !anySet(b.v.nulls) {
			b.v.nulls = nil
		}
	}
	return &b.v
}

// Spread returns n copies of one row of v, which the buffer must not hold. The bounds of integers are that row's element.
func (b *Buffer) Spread(v *Vector, row, n int) *Vector {
	b.v = *v
	b.v.n, b.v.nulls, b.v.borrowed = n, nil, true
	b.allocate()
	switch v.enc.Width() {
	case 1:
		fill(elements[int8](&b.v), elements[int8](v)[row])
	case 2:
		fill(elements[int16](&b.v), elements[int16](v)[row])
	case 4:
		fill(elements[int32](&b.v), elements[int32](v)[row])
	case 8:
		fill(elements[int64](&b.v), elements[int64](v)[row])
	case 16:
		fill(elements[types.Int128](&b.v), elements[types.Int128](v)[row])
	default:
		fill(elements[types.Number](&b.v), elements[types.Number](v)[row])
	}
	if v.enc.hasBounds() {
		b.v.lo, b.v.hi = v.Int(row), v.Int(row)
	}
	if v.IsNull(row) {
		b.v.nulls = b.Flags(n)
		fill(b.v.nulls, true)
	}
	return &b.v
}

// runLength is how many consecutive rows are copied as one block.
const runLength = 16

// gatherRuns is gather that, if runs says that the rows strictly ascend, copies blocks of consecutive ones.
func gatherRuns[T any](out, in []T, rows []int32, runs bool) {
	for ; runs && len(rows) >= runLength; rows, out = rows[runLength:], out[runLength:] {
		if rows[runLength-1]-rows[0] == runLength-1 {
			block := *(*[runLength]T)(in[rows[0]:])
			*(*[runLength]T)(out) = block
		} else {
			gather(out, in, rows[:runLength])
		}
	}
	gather(out, in, rows)
}

//go:noinline
func gather[T any](out, in []T, rows []int32) {
	for len(rows) >= 4 && len(out) >= 4 {
		out[0], out[1], out[2], out[3] = in[rows[0]], in[rows[1]], in[rows[2]], in[rows[3]]
		rows, out = rows[4:], out[4:]
	}
	for i, row := range rows {
		out[i] = in[row]
	}
}

// Decode returns v, with extents in place of any dictionary codes.
func (b *Buffer) Decode(v *Vector) *Vector {
	if v.dict == nil {
		return v
	}
	entries := v.dict.Entries()
	out, from := Reserve[Extent](b, v.typ, Extents, v.n), elements[Extent](entries)
	for i := range out {
		out[i] = from[v.Int(i)]
	}
	return b.FinishExtents(entries.bytes, v.nulls)
}

// Ints returns the elements of an integer encoding as int64, widening them into the buffer if need be.
func (b *Buffer) Ints(v *Vector) []int64 {
	if v.enc == Int64 {
		return elements[int64](v)
	}
	b.words = Resize(b.words, v.n)
	out := unsafe.Slice((*int64)(pointer(b.words)), v.n)
	loadInts(out, v)
	return out
}

// Digits returns the elements of an integer encoding or Int128 at 128 bits, widening them into the buffer if need be.
func (b *Buffer) Digits(v *Vector) []types.Int128 {
	if v.enc == Int128 {
		return elements[types.Int128](v)
	}
	out := Reserve[types.Int128](b, v.typ, Int128, v.n)
	v.copyDigits(out)
	return out
}

// UnionNulls returns the flags of the rows in which any vector is NULL. It uses the buffer's own only if several have flags.
func (b *Buffer) UnionNulls(vectors ...*Vector) []bool {
	var union []bool
	for _, v := range vectors {
		switch {
		case v.nulls == nil:
		case union == nil:
			union = v.nulls
		default:
			out := b.Flags(len(v.nulls))
			for i, null := range v.nulls {
				out[i] = Count(null)|Count(union[i]) != 0
			}
			union = out
		}
	}
	return union
}

// Poison overwrites the buffer's vector and its memory, so that a test finds a reader who kept it too long.
func (b *Buffer) Poison() {
	for i := range b.words {
		b.words[i] = 0xa5a5a5a5a5a5a5a5
	}
	for i := range b.flags {
		b.flags[i] = true
	}
	b.v = Vector{}
}
