package simd

import (
	"encoding/binary"
	"unsafe"
)

// The plain kernels here compare several narrow integers at once, as the lanes of a word. The values must
// not be negative, which leaves each lane's top bit free to take the outcome without a carry into the next.

// lanesUsable reports whether a selection is all of some values that can be tested by lanes.
func lanesUsable[T Integer](values []T, rows []int32) bool {
	return len(rows) == len(values) && len(rows) >= block && len(rows) <= maxFlags &&
		unsafe.Sizeof(T(0)) < 8 && binary.NativeEndian.Uint16([]byte{1, 0}) == 1
}

// laneLayout returns the bits in a lane, a word with 1 in each lane, and the factor that gathers the
// lanes' top bits at the top of a word. They fold to constants for each T.
func laneLayout[T Integer]() (width uint, ones, gather uint64) {
	switch unsafe.Sizeof(T(0)) {
	case 1:
		return 8, 0x0101010101010101, 0x0002040810204081
	case 2:
		return 16, 0x0001000100010001, 0x0000200040008001
	default:
		return 32, 0x0000000100000001, 0x0000000080000001
	}
}

func asWords[T Integer](values []T) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(T(0)))/8)
}

func lanesWithin[T Integer](values []T, r Range, rows, out []int32) (int, []int32) {
	width, ones, gather := laneLayout[T]()
	lanes, tops := 64/width, ones<<(width-1)
	fromLo, pastHi, flip := tops-uint64(r.Lo)*ones, tops-uint64(r.Hi+1)*ones, -uint64(count(r.Outside))
	test := func(x uint64) uint64 { return (x + fromLo) &^ (x + pastHi) & tops * gather >> (64 - lanes) }
	var f flags
	words := asWords(values)
	for i := range len(values) / 64 {
		var word uint64
		for shift := uint(0); shift < 64; shift, words = shift+4*lanes, words[4:] {
			w := (*[4]uint64)(words)
			word = word>>(4*lanes) | (test(w[0])|test(w[1])<<lanes|test(w[2])<<(2*lanes)|test(w[3])<<(3*lanes))<<(64-4*lanes)
		}
		f[i] = word ^ flip
	}
	return f.positions(len(values)/64, rows, out)
}

func lanesLess[T Integer](a, b []T, want bool, rows, out []int32) (int, []int32) {
	width, ones, gather := laneLayout[T]()
	lanes, tops, flip := 64/width, ones<<(width-1), -uint64(count(want))
	notLess := func(x, y uint64) uint64 { return (x | tops - y) & tops * gather >> (64 - lanes) }
	var f flags
	left, right := asWords(a), asWords(b)
	for i := range len(a) / 64 {
		var word uint64
		for shift := uint(0); shift < 64; shift, left, right = shift+4*lanes, left[4:], right[4:] {
			x, y := (*[4]uint64)(left), (*[4]uint64)(right)
			four := notLess(x[0], y[0]) | notLess(x[1], y[1])<<lanes | notLess(x[2], y[2])<<(2*lanes) | notLess(x[3], y[3])<<(3*lanes)
			word = word>>(4*lanes) | four<<(64-4*lanes)
		}
		f[i] = word ^ flip
	}
	return f.positions(len(a)/64, rows, out)
}
