package vector

import (
	"math"

	"github.com/riffle/riffle/types"
)

// Concat returns the rows of parts, each of type t, in one vector. It keeps dictionary codes when
// all the parts share a dictionary.
func Concat(t types.Type, parts ...*Vector) *Vector {
	c := NewConcatenation(t, parts)
	c.Allocate()
	for i := range parts {
		c.Copy(i)
	}
	return c.Vector()
}

// Concatenation is Concat in steps, so that its size is known first and parts can be copied concurrently.
type Concatenation struct {
	parts []*Vector
	// rows and bytes give where each part starts, and then the totals.
	rows, bytes []int
	out         Vector
	nullable    bool
}

// NewConcatenation picks the result's encoding.
func NewConcatenation(t types.Type, parts []*Vector) *Concatenation {
	c := &Concatenation{parts: parts, rows: make([]int, len(parts)+1)}
	out := Vector{typ: t, enc: EncodingOf(t), lo: math.MaxInt64, hi: math.MinInt64, blank: true}
	for i, part := range parts {
		c.rows[i+1] = c.rows[i] + part.n
		c.nullable = c.nullable || part.nulls != nil
		if part.blank || part.n == 0 {
			continue
		}
		if out.blank {
			out.dict, out.scale, out.blank = part.dict, part.scale, false
		} else if out.dict != part.dict {
			out.dict = nil
		}
		if part.enc == Int128 {
			out.enc = Int128
		} else if part.enc == Numbers || part.scale != out.scale {
			out.enc = Numbers
		}
		out.lo, out.hi = min(out.lo, part.lo), max(out.hi, part.hi)
	}
	out.n = c.rows[len(parts)]
	if out.blank {
		out.lo, out.hi = 0, 0
	}
	if out.enc == Int64 || out.dict != nil {
		out.enc = narrowest(out.lo, out.hi)
	}
	c.out = out
	if out.enc == Extents {
		c.measureStrings()
	}
	return c
}

func (c *Concatenation) measureStrings() {
	var decoded Buffer
	c.bytes = make([]int, len(c.parts)+1)
	for i, part := range c.parts {
		c.bytes[i+1] = c.bytes[i] + decoded.Decode(part).textSize()
	}
}

// Size returns about how many bytes the result takes.
func (c *Concatenation) Size() int {
	size := c.out.n * c.out.enc.Width()
	if c.bytes != nil {
		size += c.bytes[len(c.parts)]
	}
	return size
}

// Allocate makes room for the result. It comes before any Copy.
func (c *Concatenation) Allocate() {
	c.out.allocate(c.out.enc)
	if c.nullable {
		c.out.nulls = make([]bool, c.out.n)
	}
	if c.bytes != nil {
		c.out.bytes = make([]byte, c.bytes[len(c.parts)])
	}
}

// Copy puts one part in place.
func (c *Concatenation) Copy(i int) {
	part, out := c.parts[i], c.out
	out.cut(c.rows[i], c.rows[i+1])
	copy(out.nulls, part.nulls)
	switch {
	case part.n == 0:
	case part.blank:
		for row := 0; row < out.n && out.enc.hasBounds(); row++ {
			out.setInt(row, out.lo)
		}
	case out.enc == Int8:
		loadInts(elements[int8](&out), part)
	case out.enc == Int16:
		loadInts(elements[int16](&out), part)
	case out.enc == Int32:
		loadInts(elements[int32](&out), part)
	case out.enc == Int64 || out.enc == Scaled:
		loadInts(elements[int64](&out), part)
	case out.enc == Int128:
		part.copyDigits(elements[types.Int128](&out))
	case out.enc == Numbers:
		part.copyNumbers(elements[types.Number](&out))
	case out.enc == Float64:
		copy(elements[float64](&out), Data[float64](part))
	case out.enc == Spans:
		copy(elements[types.Span](&out), Data[types.Span](part))
	default:
		var decoded Buffer
		part = decoded.Decode(part)
		part.PrefetchTexts()
		extents, at := elements[Extent](&out), c.bytes[i]
		for row, e := range Data[Extent](part) {
			extents[row] = NewExtent(at, e.Len())
			at += copy(out.bytes[at:], e.In(part.bytes))
		}
	}
}

// Vector returns the result, once every part is copied.
func (c *Concatenation) Vector() *Vector {
	out := c.out
	return &out
}
