package builtin

import (
	"math"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// Substring takes text, a bigint position counted in characters from 1, and optionally a bigint length.
var Substring = &catalog.Function{
	Name: "substring", Resolve: Overloads(optional(types.Text, 2, types.Text, types.Int64, types.Int64)...),
	Eval: substring, Kernel: substrings, Spell: spellSubstring, CanFail: true,
	SafeWith: func(constants []types.Value) bool {
		return len(constants) == 2 || !constants[2].IsNull() && constants[2].Int() >= 0
	},
}

// Concatenate is the || operator. It joins two bytea values, or text with a value of any type.
var Concatenate = &catalog.Function{
	Name: "textcat", Resolve: resolveConcatenate, Kernel: concatenations, Spell: spelled("({0} || {1})", "({0} || {1})", "({0} || {1})"),
	Eval: func(args []types.Value, result types.Type) (types.Value, error) {
		return result.FromBytes(args[0].Text() + args[1].Text()), nil
	},
}

// Length counts the characters of text, or the bytes of a bytea.
var Length = &catalog.Function{
	Name: "length", Resolve: measuresText, Kernel: characterCounts, Spell: spellMeasure("length", "length", "octet_length"),
	Eval: total(func(args []types.Value) types.Value {
		if args[0].Kind() == types.KindBytes {
			return types.NewInt(int64(len(args[0].Text())))
		}
		return types.NewInt(characters(args[0].Text()))
	}),
}

// Unpad converts text to char(n), which is held without trailing blanks. SQL cannot name it.
var Unpad = newTextMapping("unpad", func(text string) string { return strings.TrimRight(text, " ") }, standard("rtrim"))

// Upper and Lower change the case of text.
var (
	Upper = newCaseMapping("upper", strings.ToUpper, 'a')
	Lower = newCaseMapping("lower", strings.ToLower, 'A')
)

func textFunctions() []*catalog.Function {
	return []*catalog.Function{
		Substring, Length, Upper, Lower,
		{Name: "octet_length", Resolve: measuresText, Eval: size(1), Spell: spellMeasure("octet_length", "strlen", "octet_length")},
		{Name: "bit_length", Resolve: measuresText, Eval: size(8), Spell: spellMeasure("bit_length", "bit_length", "")},
	}
}

var measuresText = Overloads(returns(types.Int32, types.Text), returns(types.Int32, types.Bytes))

func size(perByte int) evaluator {
	return total(func(args []types.Value) types.Value { return types.NewInt(int64(perByte * len(args[0].Text()))) })
}

// spellMeasure takes DuckDB's names for the function of text and of bytes.
func spellMeasure(name, ofText, ofBytes string) speller {
	return func(c catalog.Call) types.Spellings {
		s := spellings(call(name), typedCall(ofText), call(name))
		if c.Params[0] == types.Bytes {
			s.DuckDB = ""
			if ofBytes != "" {
				s.DuckDB = typedCall(ofBytes)
			}
		}
		return s
	}
}

func newTextMapping(name string, mapping func(string) string, spell speller) *catalog.Function {
	return &catalog.Function{
		Name: name, Resolve: takes(types.Text, types.Text), Spell: spell,
		Eval: total(func(args []types.Value) types.Value { return types.NewText(mapping(args[0].Text())) }),
	}
}

// newCaseMapping takes the first of the 26 ASCII letters that the mapping changes.
func newCaseMapping(name string, mapping func(string) string, first uint64) *catalog.Function {
	f := newTextMapping(name, mapping, standard(name))
	f.Kernel = func(catalog.Call) catalog.Kernel { return changeCase(first) }
	return f
}

// spellSubstring keeps from the others a position below 1, which they count from the end.
func spellSubstring(c catalog.Call) types.Spellings {
	if c.Constants[1].Int() >= 1 {
		return everywhere(call("substring"))
	}
	clipped := "substring({0}, CASE WHEN {i1} < 1 THEN 1 ELSE {i1} END"
	if len(c.Params) == 3 {
		clipped += ", CASE WHEN {i1} >= 1 THEN {i2} WHEN {i1} + {i2} < 1 THEN 0 ELSE {i1} + {i2} - 1 END"
	}
	return spellings(call("substring"), clipped+")", clipped+")")
}

func resolveConcatenate(args []types.Type) (catalog.Signature, bool) {
	asText := returns(types.Text, types.Text, types.Text)
	if signature, ok := Overloads(asText, returns(types.Bytes, types.Bytes, types.Bytes))(args); ok || len(args) != 2 {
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
	return types.NewText(firstCharacters(text, length)), nil
}

// firstCharacters returns the first n characters of text, or all if it has no more.
func firstCharacters(text string, n int64) string {
	if n >= int64(len(text)) {
		return text
	}
	for at := range text {
		if n <= 0 {
			return text[:at]
		}
		n--
	}
	return text
}

func skipCharacters(text string, n int64) string { return text[len(firstCharacters(text, n)):] }
