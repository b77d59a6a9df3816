package builtin

import (
	"strings"
	"unicode/utf8"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// The Length of each function whose result can be far longer than its arguments.

// times multiplies without overflow, up to what is too long anyway.
func times(count int64, bytes int) int {
	const tooMany = vector.MaxStringLength + 1
	return int(min(min(max(count, 0), tooMany)*int64(bytes), tooMany))
}

// closely returns a rough bound if that is short, and otherwise works out a close one.
func closely(rough int, exact func() int) int {
	if rough <= catalog.ShortLength {
		return rough
	}
	return max(exact(), catalog.ShortLength+1)
}

func repeatLength(args []types.Value) int { return times(args[1].Int(), len(args[0].Text())) }

func padLength(args []types.Value) int {
	text, width, fill := args[0].Text(), args[1].Int(), " "
	if len(args) > 2 {
		fill = args[2].Text()
	}
	return closely(times(width, utf8.UTFMax), func() int {
		if fill == "" || width <= characters(text) {
			return len(text)
		}
		return len(text) + times((width-characters(text))/characters(fill), len(fill)) + len(fill)
	})
}

func replaceLength(args []types.Value) int {
	text, old, replacement := args[0].Text(), args[1].Text(), args[2].Text()
	return closely(times(int64(len(text)), max(len(replacement), 1)), func() int {
		if old == "" || len(replacement) <= len(old) {
			return len(text)
		}
		return len(text) + times(int64(strings.Count(text, old)), len(replacement)-len(old))
	})
}

func separatedLength(args []types.Value) int {
	length := times(int64(len(args)-2), len(printed(args[0])))
	for _, arg := range args[1:] {
		length += len(printed(arg))
	}
	return length
}

func formatLength(args []types.Value) int {
	template, longest := printed(args[0]), 0
	for _, arg := range args[1:] {
		longest = max(longest, len(printed(arg)))
	}
	// Any specifier may be of the longest argument, quoted, and with a width.
	pieces, _ := parseFormat(template, len(args)) // Eval reports a bad template
	rough, exact := len(template), len(template)
	for _, piece := range pieces {
		if piece.position > 0 {
			const quotes = len("NULL")
			width := max(piece.width, -piece.width) + quotes
			rough += 2*longest + width
			exact += len(printed(args[piece.position]))*(1+vector.Count(piece.quoted)) + width
		}
	}
	return closely(rough, func() int { return exact })
}

// replacedLength is that of regexp_replace. Every position may match, and all matches together are no longer than the text.
func (f *regexpFunction) replacedLength(args []types.Value) int {
	text, replacement := args[0].Text(), args[2].Text()
	return closely(times(int64(len(text)+1), 2*len(replacement)+1), func() int {
		s, err := f.read(args)
		if err != nil {
			return 0
		}
		m := s.Matcher()
		defer m.Release()
		(&searcher{s, m}).begin(text)
		length, groups := len(text), strings.Count(replacement, `\`)
		for n := 1; length <= vector.MaxStringLength && (n <= s.nth || s.nth == 0); n++ {
			match := m.Next(false)
			if match == nil {
				break
			} else if n >= s.nth {
				length += len(replacement) + (groups-1)*(match[1]-match[0])
			}
		}
		return length
	})
}
