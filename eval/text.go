package eval

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"unicode/utf8"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// The kernels here write new bytes for each batch, since those of strings are never overwritten.

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

func isASCII(text string) bool {
	seen := uint64(0)
	for ; len(text) >= 8; text = text[8:] {
		seen |= binary.LittleEndian.Uint64([]byte(text[:8]))
	}
	for i := range len(text) {
		seen |= uint64(text[i])
	}
	return seen&highBits == 0
}

func characters(text string) int {
	if isASCII(text) {
		return len(text)
	}
	return utf8.RuneCountInString(text)
}

// joinTexts reserves in out each row's strings one after another, and returns their bytes, padded to whole words.
func joinTexts(out *vector.Buffer, t types.Type, parts ...*vector.Vector) []byte {
	size := 0
	for _, part := range parts {
		for _, e := range vector.Data[vector.Extent](part) {
			size += e.Len()
		}
	}
	extents, text, at := vector.Reserve[vector.Extent](out, t, vector.Extents, parts[0].Len()), make([]byte, (size+7)&^7), 0
	for row := range extents {
		start := at
		for _, part := range parts {
			at += copy(text[at:], vector.Data[vector.Extent](part)[row].In(part.Bytes()))
		}
		extents[row] = vector.NewExtent(start, at-start)
	}
	return text
}

// changeCase flips the case of the 26 letters from first on, eight bytes at a time, in text that is all ASCII.
func changeCase(first uint64) shortcut {
	var out, decoded vector.Buffer
	return func(args []*vector.Vector) *vector.Vector {
		text := joinTexts(&out, types.Text, decoded.Decode(args[0]))
		for rest := text; len(rest) >= 8; rest = rest[8:] {
			word := binary.LittleEndian.Uint64(rest)
			if word&highBits != 0 {
				return nil
			}
			letters := (word + (0x80-first)*eachByte) &^ (word + (0x80-first-26)*eachByte) & highBits
			binary.LittleEndian.PutUint64(rest, word^letters>>2)
		}
		return out.FinishExtents(text, args[0].Nulls())
	}
}

func concatenation(t types.Type) shortcut {
	var out, left, right vector.Buffer
	return func(args []*vector.Vector) *vector.Vector {
		text := joinTexts(&out, t, left.Decode(args[0]), right.Decode(args[1]))
		return out.FinishExtents(text, unionNulls(&out, args...))
	}
}

func printInts() shortcut {
	var out, wide vector.Buffer
	var text []byte
	return func(args []*vector.Vector) *vector.Vector {
		extents := vector.Reserve[vector.Extent](&out, types.Text, vector.Extents, args[0].Len())
		text = text[:0]
		for row, x := range wide.Ints(args[0]) {
			start := len(text)
			text = strconv.AppendInt(text, x, 10)
			extents[row] = vector.NewExtent(start, len(text)-start)
		}
		return out.FinishExtents(bytes.Clone(text), args[0].Nulls())
	}
}
