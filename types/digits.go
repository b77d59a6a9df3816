package types

import (
	"encoding/binary"
	"math/bits"
)

// eightDigits returns those of a number below 10^8, the first in the lowest byte. It halves all the parts at once.
func eightDigits(n uint64) uint64 {
	parts := n/10_000 | n%10_000<<32
	high := parts * 10_486 >> 20 & 0x0000007f0000007f
	parts = high | (parts-100*high)<<16
	high = parts * 103 >> 10 & 0x000f000f000f000f
	return high | (parts-10*high)<<8
}

// appendWord appends a number with zeros in front up to a width, which is at least 1.
func appendWord(text []byte, n uint64, width int) []byte {
	const eight, zeros = 100_000_000, 0x3030303030303030
	if n >= eight || width > 8 {
		return binary.LittleEndian.AppendUint64(appendWord(text, n/eight, max(width-8, 1)), eightDigits(n%eight)|zeros)
	}
	digits := eightDigits(n)
	skipped := min(bits.TrailingZeros64(digits)/8, 8-width)
	return binary.LittleEndian.AppendUint64(text, (digits|zeros)>>(8*skipped&63))[:len(text)+8-skipped]
}

// AppendPadded appends v, which is not negative, with zeros in front up to width. It may overwrite text's spare capacity.
func AppendPadded(text []byte, v int64, width int) []byte {
	return appendWord(text, uint64(v), max(width, 1))
}

// AppendDigits appends an integer or a decimal, whose scale is from 0 to WordDigits. It may overwrite text's spare capacity.
func AppendDigits(text []byte, digits int64, scale int) []byte {
	size := uint64(max(digits, -digits))
	if digits < 0 {
		text = append(text, '-')
	}
	if scale == 0 {
		return appendWord(text, size, 1)
	}
	unit := Pow10(scale).Lo
	return appendWord(append(appendWord(text, size/unit, 1), '.'), size%unit, scale)
}
