package vector

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/riffle/riffle/types"
)

// Codec turns vectors into bytes and back, for this process alone: it keeps their types and dictionaries
// in memory. The zero value is ready, and it is safe for concurrent use.
type Codec struct {
	mutex   sync.Mutex
	forms   []form
	numbers map[form]uint32
}

type form struct {
	typ  types.Type
	dict *Dictionary
}

// header precedes a vector's elements, its NULL flags and its strings. Each is padded to whole words.
type header struct {
	lo, hi          int64
	text            int64
	form            uint32
	enc             Encoding
	scale           uint8
	nullable, blank bool
}

func (c *Codec) number(f form) uint32 {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	number, ok := c.numbers[f]
	if !ok {
		if c.numbers == nil {
			c.numbers = map[form]uint32{}
		}
		number = uint32(len(c.forms))
		c.forms, c.numbers[f] = append(c.forms, f), number
	}
	return number
}

// Append adds one or more rows of v to some words, with integers at their narrowest width.
func (c *Codec) Append(words []uint64, v *Vector, rows []int32, scratch *Buffer) []uint64 {
	v = scratch.Gather(v, rows)
	h := header{lo: v.lo, hi: v.hi, text: int64(v.textSize()), form: c.number(form{v.typ, v.dict}), enc: v.enc, scale: v.scale, nullable: v.nulls != nil, blank: v.blank}
	if v.enc.IsInt() {
		h.enc = min(v.enc, narrowest(v.lo, v.hi))
	}
	start := len(words)
	words = slices.Grow(words, h.words(v.n))[:start+h.words(v.n)]
	*(*header)(pointer(words[start:])) = h

	out := h.over(words[start:], v.n)
	copy(out.nulls, v.nulls)
	switch h.enc {
	case Extents:
		v.PrefetchTexts()
		extents, at := elements[Extent](&out), 0
		for row, e := range elements[Extent](v) {
			extents[row] = NewExtent(at, e.Len())
			at += copy(out.bytes[at:], e.In(v.bytes))
		}
	case v.enc:
		size := v.n * v.enc.Width()
		copy(unsafe.Slice((*byte)(out.data), size), unsafe.Slice((*byte)(v.data), size))
	case Int8:
		loadInts(elements[int8](&out), v)
	case Int16:
		loadInts(elements[int16](&out), v)
	default:
		loadInts(elements[int32](&out), v)
	}
	return words
}

// Read returns the vector of n rows that Append put at the start of some words, which it keeps, and the words after it.
func (c *Codec) Read(words []uint64, n int) (*Vector, []uint64) {
	h := *(*header)(pointer(words))
	v := h.over(words, n)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	v.typ, v.dict = c.forms[h.form].typ, c.forms[h.form].dict
	// Whoever keeps one column must not keep all the words alive.
	v.borrowed = true
	return &v, words[h.words(n):]
}

func wordsFor(bytes int) int { return (bytes + 7) / 8 }

// places returns the words at which the elements, the flags and the strings start.
func (h header) places(n int) (data, nulls, text int) {
	data = wordsFor(int(unsafe.Sizeof(h)))
	nulls = data + wordsFor(n*h.enc.Width())
	return data, nulls, nulls + wordsFor(n*Count(h.nullable))
}

func (h header) words(n int) int {
	_, _, text := h.places(n)
	return text + wordsFor(int(h.text))
}

// over returns the vector whose memory is some words, without its type.
func (h header) over(words []uint64, n int) Vector {
	data, nulls, text := h.places(n)
	v := Vector{n: n, enc: h.enc, lo: h.lo, hi: h.hi, scale: h.scale, blank: h.blank, data: pointer(words[data:])}
	if h.nullable {
		v.nulls = unsafe.Slice((*bool)(pointer(words[nulls:])), n)
	}
	if h.text > 0 {
		v.bytes = unsafe.Slice((*byte)(pointer(words[text:])), 8*(cap(words)-text))[:h.text]
	}
	return v
}
