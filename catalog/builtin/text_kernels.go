package builtin

import (
	"unsafe"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/lift"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// The kernels here write new bytes for each batch, since those of strings are never overwritten.

// joinTexts reserves in out each row's strings one after another, and returns their bytes, padded to whole words.
func joinTexts(out *vector.Buffer, t types.Type, parts ...*vector.Vector) []byte {
	size := 0
	for _, part := range parts {
		for _, e := range vector.Data[vector.Extent](part) {
			size += e.Len()
		}
	}
	extents, text, at := vector.Reserve[vector.Extent](out, t, vector.Extents, parts[0].Len()), make([]byte, (size+7)&^7), 0
	if len(parts) == 1 {
		copyRuns(text, extents, parts[0])
		return text
	}
	for row := range extents {
		start := at
		for _, part := range parts {
			at += copy(text[at:], vector.Data[vector.Extent](part)[row].In(part.Bytes()))
		}
		extents[row] = vector.NewExtent(start, at-start)
	}
	return text
}

// copyRuns copies at once the strings that follow each other in their bytes.
func copyRuns(text []byte, extents []vector.Extent, v *vector.Vector) {
	at, start, end := 0, 0, 0
	for row, e := range vector.Data[vector.Extent](v) {
		if e.Offset() != end {
			at += copy(text[at:], v.Bytes()[start:end])
			start = e.Offset()
		}
		extents[row], end = vector.NewExtent(at+e.Offset()-start, e.Len()), e.Offset()+e.Len()
	}
	copy(text[at:], v.Bytes()[start:end])
}

// changeCase flips the case of the 26 letters from first on, eight bytes at a time, in text that is all ASCII.
func changeCase(first uint64) catalog.Kernel {
	var out, decoded vector.Buffer
	return func(args []*vector.Vector) *vector.Vector {
		text := joinTexts(&out, types.Text, decoded.Decode(args[0]))
		words, seen := unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(text))), len(text)/8), uint64(0)
		for i, word := range words {
			letters := (word + (0x80-first)*eachByte) &^ (word + (0x80-first-26)*eachByte) & highBits
			words[i], seen = word^letters>>2, seen|word
		}
		if seen&highBits != 0 {
			return nil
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

// joinings is the kernel of concat, and with a first argument that is the separator, of concat_ws.
func joinings(separated bool) func(catalog.Call) catalog.Kernel {
	return func(c catalog.Call) catalog.Kernel {
		var out lift.Texts
		return func(args []*vector.Vector) *vector.Vector {
			parts, nulls := args, []bool(nil)
			if separated {
				parts, nulls = args[1:], args[0].Nulls()
			}
			out.Start(c.Result, args[0].Len())
			for row := range args[0].Len() {
				text, separator := out.Bytes(), ""
				for _, part := range parts {
					if !part.IsNull(row) {
						text = append(append(text, separator...), printedRow(part, row)...)
						if separated {
							separator = printedRow(args[0], row)
						}
					}
				}
				out.Set(int32(row), text)
			}
			return out.Finish(nulls)
		}
	}
}

func printedRow(v *vector.Vector, row int) string {
	if v.Type().Kind == types.KindBool {
		return printed(v.Value(row))
	}
	return v.Text(row)
}
