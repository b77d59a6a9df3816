package builtin

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// Substring takes text, a bigint position counted in characters from 1, and optionally a bigint length.
var Substring = &catalog.Function{
	Name: "substring",
	Resolve: overloads(
		returns(types.Text, types.Text, types.Int64),
		returns(types.Text, types.Text, types.Int64, types.Int64),
	),
	Eval:    substring,
	CanFail: true,
	SafeWith: func(constants []types.Value) bool {
		return len(constants) == 2 || !constants[2].IsNull() && constants[2].Int() >= 0
	},
}

// Concatenate is the || operator. It joins two bytea values, or text with a value of any type.
var Concatenate = &catalog.Function{
	Name:    "textcat",
	Resolve: resolveConcatenate,
	Eval: func(args []types.Value, result types.Type) (types.Value, error) {
		if result == types.Bytes {
			return types.NewBytes(args[0].Text() + args[1].Text()), nil
		}
		return types.NewText(args[0].Text() + args[1].Text()), nil
	},
}

// Length counts the characters of text, or the bytes of a bytea.
var Length = &catalog.Function{
	Name:    "length",
	Resolve: overloads(returns(types.Int32, types.Text), returns(types.Int32, types.Bytes)),
	Eval: func(args []types.Value, _ types.Type) (types.Value, error) {
		if args[0].Kind() == types.KindBytes {
			return types.NewInt(int64(len(args[0].Text()))), nil
		}
		return types.NewInt(int64(utf8.RuneCountInString(args[0].Text()))), nil
	},
}

// Upper and Lower change the case of text.
var (
	Upper = newTextMapping("upper", strings.ToUpper)
	Lower = newTextMapping("lower", strings.ToLower)
)

func newTextMapping(name string, mapping func(string) string) *catalog.Function {
	return &catalog.Function{
		Name:    name,
		Resolve: overloads(returns(types.Text, types.Text)),
		Eval: func(args []types.Value, _ types.Type) (types.Value, error) {
			return types.NewText(mapping(args[0].Text())), nil
		},
	}
}

func resolveConcatenate(args []types.Type) (catalog.Signature, bool) {
	asText := returns(types.Text, types.Text, types.Text)
	if signature, ok := overloads(asText, returns(types.Bytes, types.Bytes, types.Bytes))(args); ok || len(args) != 2 {
		return signature, ok
	}
	return asText, implicit(args[0], types.Text) && types.CanCast(args[1], types.Text) ||
		implicit(args[1], types.Text) && types.CanCast(args[0], types.Text)
}

func substring(args []types.Value, _ types.Type) (types.Value, error) {
	start := args[1].Int()
	text := skipCharacters(args[0].Text(), max(start, 1)-1)
	if len(args) == 2 {
		return types.NewText(text), nil
	}
	length := args[2].Int()
	if length < 0 {
		return types.Null, types.Errorf(types.InvalidParameter, "negative substring length not allowed")
	}
	// Positions before the first character count towards the length.
	length += min(max(start, -math.MaxInt64), 1) - 1
	return types.NewText(text[:len(text)-len(skipCharacters(text, length))]), nil
}

func skipCharacters(text string, n int64) string {
	for at := range text {
		if n <= 0 {
			return text[at:]
		}
		n--
	}
	return ""
}
