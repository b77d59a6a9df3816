package simd

import (
	"math/bits"
	"unsafe"
)

// A selection is a strictly ascending list of rows. The Select functions return those of its rows
// that pass in out, which has room for all of them and may be the selection itself. They flag whole
// blocks where the selection is dense enough, and leave the rest to a loop over rows.

// maxFlags is the most values that are flagged at once.
const maxFlags = 2048

// flags has a bit for each row, the first row in the lowest.
type flags [maxFlags / block]uint64

// setPositions lists the positions of each byte's set bits.
var setPositions = func() (table [256][8]int32) {
	for mask := range table {
		for i, rest := 0, uint8(mask); rest != 0; i, rest = i+1, rest&(rest-1) {
			table[mask][i] = int32(bits.TrailingZeros8(rest))
		}
	}
	return table
}()

// sparseShare is how many values can be flagged in the time that a loop takes for one row.
const sparseShare = 8

// blocksToFlag returns how many blocks of n values the assembly should flag for a selection.
func blocksToFlag(n int, rows []int32) int {
	if n > maxFlags || len(rows) < block || len(rows)*sparseShare < n {
		return 0
	}
	return blocksIn(n)
}

// keep writes to out the first rows of a selection among n values that are flagged in some blocks.
// It returns their number, and the rows that it has not looked at.
func (f *flags) keep(blocks, n int, rows, out []int32) (int, []int32) {
	if len(rows) == n {
		return f.compress(blocks, rows, out)
	}
	var own flags
	ownBlocks := len(rows) / block
	if int(rows[ownBlocks*block-1]) >= blocks*block {
		ownBlocks--
		if ownBlocks == 0 {
			return 0, rows
		}
	}
	flagFewMembers(address(rows), address(f[:]), address(own[:]), ownBlocks, 0, maxFlags-1, 0, variantFor[int32]())
	return own.compress(ownBlocks, rows, out)
}

// compress is keep for flags that go by position in the selection.
func (f *flags) compress(blocks int, rows, out []int32) (int, []int32) {
	out, rest := out[:blocks*block], rows[blocks*block:]
	return compress(address(rows), address(f[:]), address(setPositions[0][:]), address(out), blocks, variantFor[int32]()), rest
}

// sparseBits is the most set bits in a word that are found faster one by one than a byte at a time.
const sparseBits = 10

// positions is compress in plain Go, for a selection of all the rows.
func (f *flags) positions(blocks int, rows, out []int32) (int, []int32) {
	n := 0
	for i, word := range f[:blocks] {
		if bits.OnesCount64(word) <= sparseBits {
			for ; word != 0; word &= word - 1 {
				out[n] = int32(i*block + bits.TrailingZeros64(word))
				n++
			}
			continue
		}
		// Rows are moved two to a word. Those written past the last flagged one are overwritten or ignored.
		const both = 1<<32 | 1
		first := uint64(i*block) * both
		for range 8 {
			from := (*[4]uint64)(unsafe.Pointer(&setPositions[uint8(word)]))
			to := (*[4]uint64)(unsafe.Pointer((*[8]int32)(out[n:])))
			to[0], to[1], to[2], to[3] = from[0]+first, from[1]+first, from[2]+first, from[3]+first
			n, word, first = n+bits.OnesCount8(uint8(word)), word>>8, first+8*both
		}
	}
	return n, rows[blocks*block:]
}
