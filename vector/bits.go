package vector

import (
	"math/bits"
	"unsafe"
)

// Bits has a flag for each row of a batch, the first row in the lowest bit. A kernel that tests every
// row sets these, which is cheaper than writing row numbers, and then converts them.
type Bits [BatchRows / 64]uint64

// setPositions lists the positions of each byte's set bits.
var setPositions = func() (table [256][8]int32) {
	for mask := range table {
		for i, rest := 0, uint8(mask); rest != 0; i, rest = i+1, rest&(rest-1) {
			table[mask][i] = int32(bits.TrailingZeros8(rest))
		}
	}
	return table
}()

// sparseBits is the most set bits in a word that are found faster one by one than a byte at a time.
const sparseBits = 10

// Rows writes the flagged rows among the first words*64 to out, which has room for all of those, and returns their number.
func (b *Bits) Rows(words int, out []int32) int {
	n := 0
	for i, word := range b[:words] {
		if bits.OnesCount64(word) <= sparseBits {
			for ; word != 0; word &= word - 1 {
				out[n] = int32(i*64 + bits.TrailingZeros64(word))
				n++
			}
			continue
		}
		// Rows are moved two to a word. Those written past the last flagged one are overwritten or ignored.
		const both = 1<<32 | 1
		first := uint64(i*64) * both
		for range 8 {
			from := (*[4]uint64)(unsafe.Pointer(&setPositions[uint8(word)]))
			to := (*[4]uint64)(unsafe.Pointer((*[8]int32)(out[n:])))
			to[0], to[1], to[2], to[3] = from[0]+first, from[1]+first, from[2]+first, from[3]+first
			n, word, first = n+bits.OnesCount8(uint8(word)), word>>8, first+8*both
		}
	}
	return n
}

const cacheLine = 64

// Prefetch loads a word from each cache line of a vector that is about to be read in full. The loads
// depend on nothing, so their misses overlap, which those of a kernel's longer loop do not.
//
//go:noinline
func (v *Vector) Prefetch() (ignored byte) {
	data := unsafe.Slice((*byte)(v.data), v.n*v.enc.Width())
	for at := 0; at < len(data); at += cacheLine {
		ignored |= data[at]
	}
	return ignored
}
