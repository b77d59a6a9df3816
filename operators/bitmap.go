package operators

import (
	"encoding/binary"
	"unsafe"
)

// bitmap is the number of its first word, and then its words of 64 bits, of which the first and the
// last are not zero. So a few columns take little room however high their ids are. It is a string
// so that sets stay comparable, and is "" when empty.
type bitmap string

const (
	bitmapHeader = 4
	// stackWords is the size of a bitmap that is worked on without allocation.
	stackWords = 16
)

// newBitmap returns the bitmap whose words are numbered from first.
func newBitmap(first int, words []uint64) bitmap {
	for len(words) > 0 && words[0] == 0 {
		first, words = first+1, words[1:]
	}
	if len(words) == 0 {
		return ""
	}
	for words[len(words)-1] == 0 {
		words = words[:len(words)-1]
	}
	out := binary.LittleEndian.AppendUint32(make([]byte, 0, bitmapHeader+8*stackWords), uint32(first))
	for _, word := range words {
		out = binary.LittleEndian.AppendUint64(out, word)
	}
	return bitmap(out)
}

// span returns the numbers of the first word and of the one after the last.
func (b bitmap) span() (first, end int) {
	if b == "" {
		return 0, 0
	}
	first = int(binary.LittleEndian.Uint32([]byte(b[:bitmapHeader])))
	return first, first + len(b)/8
}

// word returns the word of a number, which is zero outside the span.
func (b bitmap) word(number int) uint64 {
	first, end := b.span()
	if number < first || number >= end {
		return 0
	}
	return b.stored(number - first)
}

func (b bitmap) stored(index int) uint64 {
	return binary.LittleEndian.Uint64([]byte(b[bitmapHeader+8*index:][:8]))
}

func (b bitmap) subsetOf(other bitmap) bool {
	first, end := b.span()
	otherFirst, otherEnd := other.span()
	if first < otherFirst || end > otherEnd {
		return false
	}
	for i := first; i < end; i++ {
		if b.stored(i-first)&^other.stored(i-otherFirst) != 0 {
			return false
		}
	}
	return true
}

func (b bitmap) intersects(other bitmap) bool {
	first, end := b.span()
	otherFirst, otherEnd := other.span()
	for i := max(first, otherFirst); i < min(end, otherEnd); i++ {
		if b.stored(i-first)&other.stored(i-otherFirst) != 0 {
			return true
		}
	}
	return false
}

func (b bitmap) union(other bitmap) bitmap {
	switch {
	case b == "" || b.subsetOf(other):
		return other
	case other.subsetOf(b):
		return b
	}
	first, end := b.span()
	otherFirst, otherEnd := other.span()
	// Sets grow a column at a time, so the longer is copied whole and only the shorter is read by words.
	if len(b) < len(other) {
		b, other, first, end, otherFirst, otherEnd = other, b, otherFirst, otherEnd, first, end
	}
	start := min(first, otherFirst)
	out := make([]byte, bitmapHeader+8*(max(end, otherEnd)-start))
	binary.LittleEndian.PutUint32(out, uint32(start))
	copy(out[bitmapHeader+8*(first-start):], b[bitmapHeader:])
	for i := otherFirst; i < otherEnd; i++ {
		word := out[bitmapHeader+8*(i-start):]
		binary.LittleEndian.PutUint64(word, binary.LittleEndian.Uint64(word)|other.stored(i-otherFirst))
	}
	return bitmap(unsafe.String(&out[0], len(out)))
}

func (b bitmap) intersect(other bitmap) bitmap {
	switch {
	case !b.intersects(other):
		return ""
	case b.subsetOf(other):
		return b
	case other.subsetOf(b):
		return other
	}
	return b.mask(other, 0)
}

func (b bitmap) minus(other bitmap) bitmap {
	if !b.intersects(other) {
		return b
	}
	return b.mask(other, ^uint64(0))
}

// mask returns b AND (other XOR flip).
func (b bitmap) mask(other bitmap, flip uint64) bitmap {
	first, end := b.span()
	words := make([]uint64, 0, stackWords)
	for i := first; i < end; i++ {
		words = append(words, b.stored(i-first)&(other.word(i)^flip))
	}
	return newBitmap(first, words)
}
