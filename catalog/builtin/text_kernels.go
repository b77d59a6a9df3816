package builtin

import (
	"encoding/binary"
	"math"
	"unicode/utf8"

	"github.com/riffle/riffle/catalog"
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

func characters(text string) int64 {
	if isASCII(text) {
		return int64(len(text))
	}
	return int64(utf8.RuneCountInString(text))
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
func changeCase(first uint64) catalog.Kernel {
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

func concatenations(c catalog.Call) catalog.Kernel {
	var out, first, second vector.Buffer
	return func(args []*vector.Vector) *vector.Vector {
		text := joinTexts(&out, c.Result, first.Decode(args[0]), second.Decode(args[1]))
		return out.FinishExtents(text, out.UnionNulls(args...))
	}
}

// substrings narrows extents, for a constant start within the text and a constant length.
func substrings(c catalog.Call) catalog.Kernel {
	start, length := c.Constants[1], types.NewInt(math.MaxInt64)
	if len(c.Constants) == 3 {
		length = c.Constants[2]
	}
	if start.IsNull() || length.IsNull() || start.Int() < 1 || length.Int() < 0 {
		return nil
	}
	var out, decoded vector.Buffer
	return func(args []*vector.Vector) *vector.Vector {
		v := decoded.Decode(args[0])
		extents := vector.Reserve[vector.Extent](&out, types.Text, vector.Extents, v.Len())
		for i, e := range vector.Data[vector.Extent](v) {
			text := e.In(v.Bytes())
			skipped := len(firstCharacters(text, start.Int()-1))
			extents[i] = vector.NewExtent(e.Offset()+skipped, len(firstCharacters(text[skipped:], length.Int())))
		}
		return out.FinishExtents(v.Bytes(), v.Nulls())
	}
}

func characterCounts(c catalog.Call) catalog.Kernel {
	if c.Params[0] != types.Text {
		return nil
	}
	var out, decoded vector.Buffer
	return func(args []*vector.Vector) *vector.Vector {
		v := decoded.Decode(args[0])
		counts := vector.Reserve[int32](&out, types.Int32, vector.Int32, v.Len())
		for i, e := range vector.Data[vector.Extent](v) {
			counts[i] = int32(characters(e.In(v.Bytes())))
		}
		return out.Finish(v.Nulls())
	}
}
