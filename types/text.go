package types

import (
	"encoding/hex"
	"strconv"
	"strings"
	"unsafe"
)

var textSpellings = Spellings{"text", "text", "string"}

func init() {
	kinds[KindText] = traits{
		name: "text", aliases: []string{"text", "varchar", "char", "character", "bpchar"}, spellings: textSpellings,
		storage: AsBytes, keepsBlanks: true, parse: parseText, format: appendText,
	}
	kinds[KindBytes] = traits{
		name: "bytea", spellings: Spellings{"bytea", "blob", "binary"},
		storage: AsBytes, keepsBlanks: true, parse: parseBytes, format: appendBytes,
	}
}

// NewText returns a text value.
func NewText(v string) Value { return Value{kind: KindText, text: v} }

// NewBytes returns a bytea value.
func NewBytes(v string) Value { return Value{kind: KindBytes, text: v} }

func parseText(text string, _ Type, _ *Zone) (Value, error) { return NewText(text), nil }

func appendText(text []byte, v Value) []byte { return append(text, v.text...) }

func appendBytes(text []byte, v Value) []byte {
	return hex.AppendEncode(append(text, `\x`...), []byte(v.text))
}

// parseBytes reads \x and hexadecimal digits, or else bytes among which \\ and \ooo are escapes.
func parseBytes(text string, t Type, _ *Zone) (Value, error) {
	if strings.IndexByte(text, '\\') < 0 {
		return NewBytes(text), nil
	}
	decoded := make([]byte, 0, len(text))
	if digits, ok := strings.CutPrefix(text, `\x`); ok {
		if whole, err := hex.AppendDecode(decoded, []byte(digits)); err == nil {
			return NewBytes(unsafe.String(unsafe.SliceData(whole), len(whole))), nil
		}
		for pairs := range strings.FieldsSeq(digits) {
			var err error
			decoded, err = hex.AppendDecode(decoded, []byte(pairs))
			if err != nil {
				return Null, invalidText(text, t)
			}
		}
		return NewBytes(string(decoded)), nil
	}
	for i := 0; i < len(text); i++ {
		b := text[i]
		if strings.HasPrefix(text[i:], `\\`) {
			i++
		} else if b == '\\' {
			octal, err := strconv.ParseUint(text[i+1:min(i+4, len(text))], 8, 8)
			i += 3
			if err != nil || i >= len(text) {
				return Null, invalidText(text, t)
			}
			b = byte(octal)
		}
		decoded = append(decoded, b)
	}
	return NewBytes(string(decoded)), nil
}
