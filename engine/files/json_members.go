package files

import (
	"bytes"
	"iter"

	"github.com/tidwall/gjson"

	"github.com/riffle/riffle/engine/files/internal/delimited"
)

// objectLines gives the lines that are not blank, by their numbers.
func objectLines(block delimited.Block) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		number := block.Line
		for line := range bytes.Lines(block.Text) {
			line = bytes.TrimSpace(line)
			if len(line) > 0 && !yield(number, line) {
				return
			}
			number++
		}
	}
}

// nextMember cuts the first key and value, as they are written, from the rest of a valid object. The
// key is nil at the end. The library's iterator takes thrice as long, since it converts every number.
func nextMember(text []byte) (key, value, rest []byte) {
	at := 0
	for at < len(text) && text[at] != '"' {
		at++
	}
	start := at
	at = stringEnd(text, at)
	if at >= len(text) {
		return nil, nil, nil
	}
	key = text[start:at]
	for at < len(text) && (text[at] <= ' ' || text[at] == ':') {
		at++
	}
	start = at
	for depth := 0; at < len(text); {
		switch b := text[at]; {
		case b == '"':
			at = stringEnd(text, at)
			continue
		case b == '[' || b == '{':
			depth++
		case depth == 0 && (b == ',' || b == '}' || b <= ' '):
			return key, text[start:at], text[at:]
		case b == ']' || b == '}':
			depth--
		}
		at++
	}
	return nil, nil, nil
}

// stringEnd returns the position after the string that opens at start.
func stringEnd(text []byte, start int) int {
	at := start + 1
	for ; at < len(text) && text[at] != '"'; at++ {
		if text[at] == '\\' {
			at++
		}
	}
	return at + 1
}

// textOf returns a string's text, and any other value's JSON.
func textOf(value []byte) []byte {
	switch {
	case len(value) < len(`""`) || value[0] != '"':
		return value
	case bytes.IndexByte(value, '\\') >= 0:
		return []byte(gjson.ParseBytes(value).Str)
	}
	return value[1 : len(value)-1]
}
