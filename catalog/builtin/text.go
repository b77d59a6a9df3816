package builtin

import (
	"math"
	"unicode"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/lift"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Substring takes text, a bigint position counted in characters from 1, and optionally a bigint length.
var Substring = planned(catalog.Function{
	Name: "substring", Resolve: Overloads(optional(types.Text, 2, types.Text, types.Int64, types.Int64)...),
	Spell: spellSubstring, CanFail: true,
	SafeWith: func(constants []types.Value) bool {
		return len(constants) == 2 || !constants[2].IsNull() && constants[2].Int() >= 0
	},
}, byArity(2, lift.Total2(substringFrom), lift.Partial3(substring)))

// Concatenate is the || operator. It joins two bytea values, or text with a value of any type.
var Concatenate = &catalog.Function{
	Name: "textcat", Resolve: resolveConcatenate, Kernel: concatenations, Spell: spelled("({0} || {1})", "({0} || {1})", "({0} || {1})"),
	Eval: func(args []types.Value, result types.Type) (types.Value, error) {
		return result.FromBytes(args[0].Text() + args[1].Text()), nil
	},
}

// Length counts the characters of text, or the bytes of a bytea.
var Length = planned(catalog.Function{Name: "length", Resolve: measuresText, Spell: spellMeasure("length", "length", "octet_length")},
	func(c catalog.Call) (lift.Form, error) {
		if c.Params[0] == types.Bytes {
			return size(1), nil
		}
		return lift.Total1(characters), nil
	})

// Unpad converts text to char(n), which is held without trailing blanks. SQL cannot name it.
var Unpad = newTextMapping("unpad", lift.Total1(func(text string) string { return trimEnd(text, " ") }), standard("rtrim"))

// Upper and Lower change the case of text.
var (
	Upper = newCaseMapping("upper", unicode.ToUpper, 'a')
	Lower = newCaseMapping("lower", unicode.ToLower, 'A')
)

func textFunctions() []*catalog.Function {
	return []*catalog.Function{
		Substring, Length, Upper, Lower,
		lifted(catalog.Function{Name: "octet_length", Resolve: measuresText, Cost: arithmeticCost, Spell: spellMeasure("octet_length", "strlen", "octet_length")}, size(1)),
		lifted(catalog.Function{Name: "bit_length", Resolve: measuresText, Cost: arithmeticCost, Spell: spellMeasure("bit_length", "bit_length", "")}, size(8)),
	}
}

var measuresText = Overloads(returns(types.Int32, types.Text), returns(types.Int32, types.Bytes))

func size(perByte int64) lift.Form {
	return lift.Total1(func(text string) int64 { return perByte * int64(len(text)) }).After(func(catalog.Call) catalog.Kernel {
		var out, decoded vector.Buffer
		return func(args []*vector.Vector) *vector.Vector {
			sizes := vector.Reserve[int64](&out, types.Int32, vector.Int64, args[0].Len())
			for i, e := range vector.Data[vector.Extent](decoded.Decode(args[0])) {
				sizes[i] = perByte * int64(e.Len())
			}
			return out.Finish(args[0].Nulls())
		}
	})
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

func newTextMapping(name string, form lift.Form, spell speller) *catalog.Function {
	return lifted(catalog.Function{Name: name, Resolve: takes(types.Text, types.Text), Spell: spell}, form)
}

// newCaseMapping takes the first of the 26 ASCII letters that the mapping changes.
func newCaseMapping(name string, mapping func(rune) rune, first uint64) *catalog.Function {
	form := lift.Append1(func(out []byte, text string) ([]byte, error) { return appendMapped(out, text, mapping), nil })
	return newTextMapping(name, form.After(func(catalog.Call) catalog.Kernel { return changeCase(first) }), standard(name))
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

func substringFrom(text string, start int64) string { return skipCharacters(text, max(start, 1)-1) }

func substring(text string, start, length int64) (string, error) {
	if length < 0 {
		return "", invalid("negative substring length not allowed")
	}
	// Positions before the first character count towards the length.
	length += min(max(start, -math.MaxInt64), 1) - 1
	return firstCharacters(substringFrom(text, start), length), nil
}
