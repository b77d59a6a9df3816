package simd

import (
	"math"
	"unsafe"
)

// Bitmap is a set of integers: those for which Words has the bit value-Lo. With Outside set it is all the others.
type Bitmap struct {
	Words   []uint64
	Lo      int64
	Outside bool
}

// SelectMembers selects the values in a set. MostlyInside is a hint that few are beyond its words.
func SelectMembers[T Integer | uint64](values []T, set Bitmap, mostlyInside bool, rows, out []int32) []int32 {
	words, lo, flip, n := set.Words, set.Lo, uint64(count(set.Outside)), 0
	switch blocks := blocksIn(len(rows)); {
	case len(words) == 0:
		words = []uint64{0}
	case len(rows) > maxFlags:
	case blocks > 0 && unsafe.Sizeof(T(0)) < 8 && lo == int64(int32(lo)):
		n, rows = membersByBlock(values, set, blocks, rows, out)
	case mostlyInside && len(rows) == len(values):
		var f flags
		for i := range len(values) / block {
			f[i] = testMembers(words, (*[block]T)(values[block*i:]), lo) ^ -flip
		}
		n, rows = f.positions(len(values)/block, rows, out)
	}
	for _, row := range rows {
		key := uint64(int64(values[row]) - lo)
		within := uint64(count(key/64 < uint64(len(words))))
		out[n] = row
		n += int(words[key/64&-within]>>(key%64)&within ^ flip)
	}
	return out[:n]
}

func membersByBlock[T Integer | uint64](values []T, set Bitmap, blocks int, rows, out []int32) (int, []int32) {
	var f flags
	switch few := len(set.Words) <= len(f) && level == avx512; {
	case len(rows) == len(values):
		flagIn(&f, values, set, blocks)
	case few && blocksToFlag(len(values), rows) > 0:
		flagIn(&f, values, set, len(values)/block)
		return f.keep(len(values)/block, len(values), rows, out)
	default:
		var picked [maxFlags]T
		for i, row := range rows {
			picked[i] = values[row]
		}
		flagIn(&f, picked[:], set, blocks)
	}
	return f.compress(blocks, rows, out)
}

func flagIn[T Integer | uint64](f *flags, values []T, set Bitmap, blocks int) {
	// Keys are found in 32 bits. With the set cut off at the greatest of those, none that wraps is in it.
	last := min(int64(len(set.Words))*64-1, math.MaxInt32-set.Lo)
	if len(set.Words) > len(f) {
		flagMembers(address(values), address(set.Words), address(f[:]), blocks, set.Lo, last, ones(set.Outside), variantFor[T]())
		return
	}
	var padded flags
	copy(padded[:], set.Words)
	flagFewMembers(address(values), address(padded[:]), address(f[:]), blocks, set.Lo, last, ones(set.Outside), variantFor[T]())
}

// testMembers checks for the end of the words by a branch, which is free while it is predictable.
func testMembers[T Integer | uint64](words []uint64, values *[block]T, lo int64) (word uint64) {
	has := func(x T) uint64 {
		if key := uint64(int64(x) - lo); key/64 < uint64(len(words)) {
			return uint64(count(words[key/64]&(1<<(key%64)) != 0))
		}
		return 0
	}
	for i := 0; i <= block-8; i += 8 {
		v := (*[8]T)(values[i : i+8])
		low, high := (has(v[3])*2+has(v[2]))*4+has(v[1])*2+has(v[0]), (has(v[7])*2+has(v[6]))*4+has(v[5])*2+has(v[4])
		word = word>>8 | (high*16+low)<<56
	}
	return word
}
