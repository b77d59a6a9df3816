package types

import (
	"encoding/hex"
	"errors"
	"strconv"
	"strings"
)

// Parse reads a value of type t from text, as PostgreSQL reads a quoted literal. Dates are in ISO order.
func Parse(text string, t Type) (Value, error) {
	switch t.Kind {
	case KindText, KindUnknown:
		return NewText(text), nil
	case KindBytes:
		return parseBytes(text)
	case KindOpaque:
		return NewOpaque(text), nil
	}
	text = strings.TrimSpace(text)
	switch t.Kind {
	case KindBool:
		return parseBool(text)
	case KindDecimal:
		return parseDecimal(text, t)
	case KindFloat32, KindFloat64:
		return parseFloat(text, t)
	case KindDate, KindTimestamp:
		return parseTime(text, t)
	case KindInterval:
		return parseInterval(text)
	}
	return parseInteger(text, t)
}

func invalidText(text string, t Type) *Error {
	if t == Date || t == Timestamp || t == Interval {
		return Errorf(InvalidDatetime, "invalid input syntax for type %s: %q", t, text)
	}
	return Errorf(InvalidText, "invalid input syntax for type %s: %q", t, text)
}

func textOutOfRange(text string, t Type) *Error {
	return Errorf(OutOfRange(t).State, "value %q is out of range for type %s", text, t)
}

func cutSign(text string) (rest string, negative bool) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

// cutDigits splits text after its leading digits.
func cutDigits(text string) (digits, rest string) {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return text[:n], text[n:]
}

func allDigits(text string) bool {
	_, rest := cutDigits(text)
	return rest == ""
}

func parseInteger(text string, t Type) (Value, error) {
	v, err := strconv.ParseInt(text, 10, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return Null, invalidText(text, t)
	}
	if least, greatest := t.IntRange(); err != nil || v < least || v > greatest {
		return Null, textOutOfRange(text, t)
	}
	return NewInt(v), nil
}

func parseFloat(text string, t Type) (Value, error) {
	size := 64
	if t.Kind == KindFloat32 {
		size = 32
	}
	f, err := strconv.ParseFloat(text, size)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return Null, textOutOfRange(text, t)
	case err != nil || strings.IndexByte(text, '_') >= 0:
		return Null, invalidText(text, t)
	}
	return newFloat(f, t), nil
}

func parseBool(text string) (Value, error) {
	word := strings.ToLower(text)
	switch {
	case word == "":
	case word == "1" || word == "on" || strings.HasPrefix("true", word) || strings.HasPrefix("yes", word):
		return NewBool(true), nil
	case word == "0" || word == "of" || word == "off" || strings.HasPrefix("false", word) || strings.HasPrefix("no", word):
		return NewBool(false), nil
	}
	return Null, invalidText(text, Bool)
}

// parseBytes reads \x and hexadecimal digits, or else bytes among which \\ and \ooo are escapes.
func parseBytes(text string) (Value, error) {
	if digits, ok := strings.CutPrefix(text, `\x`); ok {
		decoded, err := hex.DecodeString(strings.Join(strings.Fields(digits), ""))
		if err != nil {
			return Null, invalidText(text, Bytes)
		}
		return NewBytes(string(decoded)), nil
	}
	decoded := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		b := text[i]
		if strings.HasPrefix(text[i:], `\\`) {
			i++
		} else if b == '\\' {
			octal, err := strconv.ParseUint(text[i+1:min(i+4, len(text))], 8, 8)
			if i += 3; err != nil || i >= len(text) {
				return Null, invalidText(text, Bytes)
			}
			b = byte(octal)
		}
		decoded = append(decoded, b)
	}
	return NewBytes(string(decoded)), nil
}
