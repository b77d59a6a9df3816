package types

import (
	"strconv"
	"strings"
)

func init() {
	row := traits{
		name: "boolean", aliases: []string{"bool"}, spellings: everywhere("boolean"), parse: parseBool,
		format: func(text []byte, v Value) []byte { return strconv.AppendBool(text, v.Bool()) },
	}
	for from := KindInt16; from <= KindInt64; from++ {
		row.casts = append(row.casts, cast{from, Explicit, func(v Value, _ Type, _ *Zone) (Value, error) { return NewBool(v.lo != 0), nil }})
	}
	kinds[KindBool] = row
}

// NewBool returns a boolean.
func NewBool(v bool) Value {
	if v {
		return Value{kind: KindBool, lo: 1}
	}
	return Value{kind: KindBool}
}

// Bool reports whether v is the boolean true.
func (v Value) Bool() bool { return v.kind == KindBool && v.lo != 0 }

func parseBool(text string, t Type, _ *Zone) (Value, error) {
	word := strings.ToLower(text)
	switch {
	case word == "":
	case word == "1" || word == "on" || strings.HasPrefix("true", word) || strings.HasPrefix("yes", word):
		return NewBool(true), nil
	case word == "0" || word == "of" || word == "off" || strings.HasPrefix("false", word) || strings.HasPrefix("no", word):
		return NewBool(false), nil
	}
	return Null, invalidText(text, t)
}
