package simd

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// IndexFrom returns the first position of a literal, which is not empty, in text from at on, or -1. It compares the literal's
// first, middle and last bytes at many positions at a time, and the whole only where those agree.
func IndexFrom(text []byte, at int, literal string) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	middle, last := len(literal)/2, len(literal)-1
	for blocks := blocksIn(len(text) - last - at); blocks > 0; blocks = blocksIn(len(text) - last - at) {
		offset, word := findTriples(&text[at], blocks, middle, last, int(literal[0]), int(literal[middle]), int(literal[last]), variantFor[int8]())
		at += offset
		if word == 0 {
			break
		}
		for ; word != 0; word &= word - 1 {
			if found := at + bits.TrailingZeros64(word); string(text[found:found+len(literal)]) == literal {
				return found
			}
		}
		at += block
	}
	a, b, c := ones*uint64(literal[0]), ones*uint64(literal[middle]), ones*uint64(literal[last])
	for ; at+last+8 <= len(text); at += 8 {
		differences := load(text, at) ^ a | (load(text, at+middle) ^ b) | (load(text, at+last) ^ c)
		for zeros := (differences - ones) &^ differences & tops; zeros != 0; zeros &= zeros - 1 {
			if found := at + bits.TrailingZeros64(zeros)/8; string(text[found:found+len(literal)]) == literal {
				return found
			}
		}
	}
	for ; at+last < len(text); at++ {
		if string(text[at:at+len(literal)]) == literal {
			return at
		}
	}
	return -1
}

// load reads eight bytes that the caller knows to be within text. Checking would double the cost of a sweep.
func load(text []byte, at int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(text)), at))[:])
}
