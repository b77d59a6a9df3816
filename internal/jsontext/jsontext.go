// Package jsontext writes SQL values as JSON.
package jsontext

import (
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
		return append(text, v.String()...)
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
	text = append(text, '"')
	for _, r := range s {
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
