package vector

import (
	"math"
	"slices"
	"unsafe"

	"github.com/riffle/riffle/types"
)

// Builder makes a vector by appending to it. It keeps dictionary codes for as long as all that it
// is given comes from one dictionary, takes 128 bits for decimals only once a value needs them,
// and keeps one scale for numerics until one differs.
type Builder struct {
	v     Vector // at 64 bits or more for each element
	words []uint64
	// textRoom is how many bytes the strings took before the last reset, and so will likely take again.
	textRoom int
	// hasScale is set once a numeric has given the Scaled encoding its scale.
	hasScale bool
}

// NewBuilder returns an empty builder of values of type t.
func NewBuilder(t types.Type) *Builder {
	b := &Builder{v: Vector{typ: t}}
	b.Reset()
	return b
}

// Reset empties the builder for reuse, which invalidates its views.
func (b *Builder) Reset() {
	const maxTextRoom = 1 << 20
	b.textRoom = min(len(b.v.bytes)+len(b.v.bytes)/8, maxTextRoom)
	b.v = Vector{typ: b.v.typ, enc: EncodingOf(b.v.typ), lo: math.MaxInt64, hi: math.MinInt64, borrowed: true}
	b.words, b.hasScale = b.words[:0], false
}

// Grow makes room for that many more rows, whose strings take that many bytes.
func (b *Builder) Grow(rows, bytes int) {
	b.words, b.v.bytes = slices.Grow(b.words, rows*b.v.enc.Width()/8), slices.Grow(b.v.bytes, bytes)
	b.v.data = pointer(b.words)
}

// Len returns the number of rows so far.
func (b *Builder) Len() int { return b.v.n }

// Size returns the bytes that the builder holds.
func (b *Builder) Size() int { return 8*cap(b.words) + cap(b.v.nulls) + cap(b.v.bytes) }

// View returns the rows so far, valid until the builder is next changed.
func (b *Builder) View() *Vector { return &b.v }

// Finish returns the rows so far at their narrowest width, and empties the builder.
func (b *Builder) Finish() *Vector {
	defer b.Reset()
	if !b.v.enc.IsInt() {
		v := b.v.Retain()
		v.nulls = copyNulls(v.nulls)
		return v
	}
	if b.v.dict != nil {
		return FromCodes(b.v.dict, elements[int64](&b.v), b.v.nulls)
	}
	return FromInts(b.v.typ, elements[int64](&b.v), b.v.nulls)
}

// Append adds a value of the builder's type, or NULL.
func (b *Builder) Append(value types.Value) {
	if value.IsNull() {
		b.appendNulls(1)
		return
	}
	b.decode()
	digits, _ := value.Decimal()
	if b.v.typ.Kind == types.KindDecimal && digits != types.Int128From(value.Int()) {
		b.widen()
	}
	if b.v.enc == Scaled {
		b.admit(fitsScaled(value.Number()), uint8(value.Number().Scale))
	}
	at := b.extend(1, nil)
	switch b.v.enc {
	case Numbers:
		elements[types.Number](&b.v)[at] = value.Number()
	case Int128:
		elements[types.Int128](&b.v)[at] = digits
	case Float64:
		elements[float64](&b.v)[at] = value.Float()
	case Spans:
		elements[types.Span](&b.v)[at] = value.Span()
	case Extents:
		b.setText(at, value.Text())
	default:
		x := value.Int()
		elements[int64](&b.v)[at] = x
		b.v.lo, b.v.hi = min(b.v.lo, x), max(b.v.hi, x)
	}
}

// AppendText is Append for text.
func (b *Builder) AppendText(text string) {
	b.decode()
	b.setText(b.extend(1, nil), text)
}

// AppendVector adds every row of v, which has the builder's type.
func (b *Builder) AppendVector(v *Vector) {
	switch {
	case v.n == 0:
		return
	case v.blank:
		b.appendNulls(v.n)
		return
	case b.v.n == 0 && v.dict != nil:
		b.v.dict, b.v.enc = v.dict, Int64
	case v.dict != b.v.dict:
		b.decode()
	case v.enc == Int128:
		b.widen()
	case b.v.enc == Scaled:
		b.admit(v.enc == Scaled, v.scale)
	}
	at := b.extend(v.n, v.nulls)
	switch b.v.enc {
	case Numbers:
		v.copyNumbers(elements[types.Number](&b.v)[at:])
	case Int128:
		v.copyDigits(elements[types.Int128](&b.v)[at:])
	case Float64:
		copy(elements[float64](&b.v)[at:], Data[float64](v))
	case Spans:
		copy(elements[types.Span](&b.v)[at:], Data[types.Span](v))
	case Extents:
		b.appendTexts(at, v)
	default:
		loadInts(elements[int64](&b.v)[at:], v)
		b.v.lo, b.v.hi = min(b.v.lo, v.lo), max(b.v.hi, v.hi)
	}
}

func (b *Builder) appendNulls(n int) {
	if b.v.nulls == nil {
		b.v.nulls = make([]bool, b.v.n, b.v.n+n)
	}
	at := b.extend(n, nil)
	fill(b.v.nulls[at:], true)
	if !b.v.enc.hasBounds() {
		clear(b.words[at*b.v.enc.Width()/8:])
		return
	}
	if at == 0 {
		b.v.lo, b.v.hi = 0, 0
	}
	fill(elements[int64](&b.v)[at:], b.v.lo)
}

// extend adds n rows with arbitrary elements, and returns the position of the first.
func (b *Builder) extend(n int, nulls []bool) int {
	at := b.v.n
	b.v.n += n
	b.words = grow(b.words, b.v.n*b.v.enc.Width()/8)
	b.v.data = pointer(b.words)
	if nulls != nil && b.v.nulls == nil && anySet(nulls) {
		b.v.nulls = make([]bool, at, b.v.n)
	}
	if b.v.nulls != nil {
		b.v.nulls = grow(b.v.nulls, b.v.n)
		clear(b.v.nulls[at+copy(b.v.nulls[at:], nulls):])
	}
	return at
}

// grow lengthens s to n. It doubles, because append's smaller steps copy large slices too often.
func grow[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	out := make([]T, n, max(n, 2*cap(s)))
	copy(out, s)
	return out
}

func (b *Builder) setText(i int, s string) {
	at := len(b.v.bytes)
	elements[Extent](&b.v)[i] = NewExtent(at, len(s))
	if b.v.bytes == nil {
		b.v.bytes = make([]byte, 0, b.textRoom)
	}
	b.v.bytes = grow(b.v.bytes, at+len(s))
	copy(b.v.bytes[at:], s)
}

func (b *Builder) appendTexts(row int, v *Vector) {
	if v.dict != nil {
		for i := range v.n {
			b.setText(row+i, v.Text(i))
		}
		return
	}
	at, out := len(b.v.bytes), elements[Extent](&b.v)[row:]
	b.v.bytes = grow(b.v.bytes, at+v.textSize())
	v.PrefetchTexts()
	for i, e := range elements[Extent](v) {
		out[i] = NewExtent(at, e.Len())
		at += copy(b.v.bytes[at:], e.In(v.bytes))
	}
}

// decode replaces any dictionary codes with their strings.
func (b *Builder) decode() {
	if b.v.dict == nil {
		return
	}
	entries := b.v.dict.Entries()
	b.v.dict, b.v.enc = nil, Extents
	for i, code := range b.words {
		b.setText(i, entries.Text(int(code)))
	}
}

// widen moves a decimal's digits to 128 bits.
func (b *Builder) widen() {
	if b.v.enc == Int128 {
		return
	}
	words := make([]uint64, 2*b.v.n)
	b.v.copyDigits(unsafe.Slice((*types.Int128)(pointer(words)), b.v.n))
	b.words, b.v.data, b.v.enc = words, pointer(words), Int128
}

// admit readies the Scaled encoding for numerics of one scale, or else leaves it for Numbers.
func (b *Builder) admit(scaled bool, scale uint8) {
	if scaled && (!b.hasScale || scale == b.v.scale) {
		b.v.scale, b.hasScale = scale, true
		return
	}
	words := make([]uint64, b.v.n*Numbers.Width()/8)
	b.v.copyNumbers(unsafe.Slice((*types.Number)(pointer(words)), b.v.n))
	b.words, b.v.data, b.v.enc = words, pointer(words), Numbers
}
