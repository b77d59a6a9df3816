// Package jsontext writes SQL values as JSON.
package jsontext

import (
	"encoding/binary"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/riffle/riffle/types"
)

// AppendValue appends null, a boolean or a number, or else the value's text as a string.
func AppendValue(text []byte, v types.Value) []byte {
	switch {
	case v.IsNull():
		return append(text, "null"...)
	case isLiteral(v):
		return v.Append(text)
	}
	return AppendString(text, v.String())
}

func isLiteral(v types.Value) bool {
	switch v.Kind() {
	case types.KindFloat32, types.KindFloat64:
		return !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0)
	case types.KindBool, types.KindInt64, types.KindDecimal, types.KindNumeric:
		return true
	}
	return false
}

// AppendString writes the replacement character for any byte that is not UTF-8.
func AppendString(text []byte, s string) []byte {
	plain := plainPrefix(s)
	text = append(append(text, '"'), s[:plain]...)
	for _, r := range s[plain:] {
		switch {
		case r > '"' && r < utf8.RuneSelf && r != '\\':
			text = append(text, byte(r))
		case r == '"' || r == '\\':
			text = append(text, '\\', byte(r))
		case r == '\n':
			text = append(text, `\n`...)
		case r < ' ' || r == '\u0085' || r == '\u2028' || r == '\u2029': // some readers break lines at these
			text = fmt.Appendf(text, `\u%04x`, r)
		default:
			text = utf8.AppendRune(text, r)
		}
	}
	return append(text, '"')
}

// plainPrefix returns a length within which every byte stands for itself. It looks at whole words.
func plainPrefix(s string) int {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	n := 0
	for ; n+8 <= len(s); n += 8 {
		// A subtraction borrows where a byte is below a space, or the quote or the backslash has left a zero.
		word := binary.LittleEndian.Uint64([]byte(s[n : n+8]))
		if (word|(word-' '*ones)|((word^'"'*ones)-ones)|((word^'\\'*ones)-ones))&highBits != 0 {
			break
		}
	}
	return n
}
