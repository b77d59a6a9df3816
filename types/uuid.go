package types

import (
	"encoding/hex"
	"strings"
)

const uuidBytes = 16

func init() {
	kinds[KindUUID] = traits{
		name: "uuid", spellings: Spellings{PostgreSQL: "uuid", DuckDB: "uuid"},
		storage: AsBytes, keepsBlanks: true, parse: parseUUID, format: appendUUID,
	}
}

// NewUUID returns a uuid.
func NewUUID(bytes [uuidBytes]byte) Value { return Value{kind: KindUUID, text: string(bytes[:])} }

// parseUUID reads 32 hexadecimal digits. A hyphen may follow any four, and braces may surround all.
func parseUUID(text string, t Type, _ *Zone) (Value, error) {
	rest := text
	if len(rest) > 2 && rest[0] == '{' && rest[len(rest)-1] == '}' {
		rest = rest[1 : len(rest)-1]
	}
	var bytes [uuidBytes]byte
	for at := 0; at < uuidBytes; at += 2 {
		if at > 0 {
			rest = strings.TrimPrefix(rest, "-")
		}
		if len(rest) < 4 {
			return Null, invalidText(text, t)
		}
		if _, err := hex.Decode(bytes[at:], []byte(rest[:4])); err != nil {
			return Null, invalidText(text, t)
		}
		rest = rest[4:]
	}
	if rest != "" {
		return Null, invalidText(text, t)
	}
	return NewUUID(bytes), nil
}

func appendUUID(text []byte, v Value) []byte {
	const digits = "0123456789abcdef"
	for i := range len(v.text) {
		if i == 4 || i == 6 || i == 8 || i == 10 {
			text = append(text, '-')
		}
		text = append(text, digits[v.text[i]>>4], digits[v.text[i]&15])
	}
	return text
}
