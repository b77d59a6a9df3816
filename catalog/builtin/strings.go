package builtin

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin/internal/pattern"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func stringFunctions() []*catalog.Function {
	text, bigint := types.Text, types.Int64
	const fromEnd = "({0}, CASE WHEN {i1} < 0 THEN length({0}) + {i1} ELSE {i1} END)"
	return []*catalog.Function{
		{
			Name: "concat", Resolve: variadicText(1), CalledOnNull: true, Spell: spellConcat("concat", "concat_ws('', "),
			Eval: total(func(args []types.Value) types.Value { return joinValues(args, "") }),
		},
		{Name: "concat_ws", Resolve: variadicText(2), CalledOnNull: true, Eval: concatWithSeparator, Spell: spellConcat("concat_ws", "concat_ws(")},
		{Name: "left", Resolve: takes(text, text, bigint), Eval: total(left), Spell: spelled(call("left"), call("left"), "left"+fromEnd)},
		{Name: "right", Resolve: takes(text, text, bigint), Eval: total(right), Spell: spelled(call("right"), call("right"), "right"+fromEnd)},
		newTrim("btrim", strings.Trim, "trim", "BOTH"),
		newTrim("ltrim", strings.TrimLeft, "ltrim", "LEADING"),
		newTrim("rtrim", strings.TrimRight, "rtrim", "TRAILING"),
		newPad("lpad", func(padding, text string) string { return padding + text }),
		newPad("rpad", func(padding, text string) string { return text + padding }),
		{Name: "repeat", Resolve: takes(text, text, bigint), Eval: partial(repeat), CanFail: true, Spell: standard("repeat")},
		{Name: "replace", Resolve: takes(text, text, text, text), Eval: total(replace), Spell: standard("replace")},
		{Name: "translate", Resolve: takes(text, text, text, text), Eval: total(translate), Spell: standard("translate")},
		{
			Name: "overlay", Resolve: Overloads(optional(text, 3, text, text, bigint, bigint)...), Eval: partial(overlay), CanFail: true,
			Spell: func(c catalog.Call) types.Spellings {
				return spellings("overlay({0} PLACING {1} FROM {i2}"+strings.Repeat(" FOR {i3}", len(c.Params)-3)+")", "", "")
			},
		},
		{Name: "strpos", Resolve: takes(types.Int32, text, text), Eval: total(strpos), Spell: spelled(call("strpos"), typedCall("strpos"), call("instr"))},
		{
			Name: "starts_with", Resolve: takes(types.Bool, text, text), Spell: spelled(call("starts_with"), call("starts_with"), call("startswith")),
			Eval: total(func(args []types.Value) types.Value {
				return types.NewBool(strings.HasPrefix(args[0].Text(), args[1].Text()))
			}),
		},
		{
			Name: "split_part", Resolve: takes(text, text, text, bigint), Eval: partial(splitPart), CanFail: true, SafeWith: nonZero(2),
			Spell: unlessEmpty("split_part", 1, "repeat({0}, CAST(abs({i2}) = 1 AS integer))"),
		},
		newTextMapping("reverse", reverse, standard("reverse")),
		newTextMapping("initcap", initcap, onlyPostgreSQL("initcap")),
	}
}

// spellConcat writes out booleans for the systems that would print them as true and false.
func spellConcat(name, inSpark string) speller {
	return func(c catalog.Call) types.Spellings {
		args := eachArgument(c, func(hole string, t types.Type) string {
			if t == types.Bool {
				return "CASE " + hole + " WHEN true THEN 't' WHEN false THEN 'f' END"
			}
			return hole
		})
		return spellings(call(name), name+"("+args+")", inSpark+args+")")
	}
}

// unlessEmpty is for a function with an argument that DuckDB takes in its own way when it is empty.
func unlessEmpty(name string, arg int, otherwise string) speller {
	return func(c catalog.Call) types.Spellings {
		s := everywhere(call(name))
		if len(c.Params) <= arg {
			return everywhere(name + "({i*}, ' ')")
		}
		if c.Constants[arg].Text() == "" {
			s.DuckDB = "CASE WHEN " + argument(arg) + " = '' THEN " + otherwise + " ELSE " + s.DuckDB + " END"
		}
		return s
	}
}

// variadicText takes at least that many values of any types. Booleans stay as they are, because
// they print as t and f but cast to true and false.
func variadicText(least int) catalog.Resolver {
	return func(args []types.Type) (catalog.Signature, bool) {
		params := slices.Clone(args)
		for i, arg := range args {
			if !types.CanCast(arg, types.Text) {
				return catalog.Signature{}, false
			} else if arg != types.Bool {
				params[i] = types.Text
			}
		}
		return returns(types.Text, params...), len(args) >= least
	}
}

func printed(v types.Value) string {
	if v.Kind() == types.KindBool {
		return v.String()[:1]
	}
	return v.Text()
}

func joinValues(args []types.Value, separator string) types.Value {
	const usualArgs = 8
	parts := make([]string, 0, usualArgs)
	for _, arg := range args {
		if !arg.IsNull() {
			parts = append(parts, printed(arg))
		}
	}
	return types.NewText(strings.Join(parts, separator))
}

func concatWithSeparator(args []types.Value, _ types.Type) (types.Value, error) {
	if args[0].IsNull() {
		return types.Null, nil
	}
	return joinValues(args[1:], printed(args[0])), nil
}

// left keeps the first n characters, or all but the last -n.
func left(args []types.Value) types.Value {
	text, n := args[0].Text(), args[1].Int()
	if n < 0 {
		n += characters(text)
	}
	return types.NewText(firstCharacters(text, n))
}

// right keeps the last n characters, or all but the first -n.
func right(args []types.Value) types.Value {
	text, n := args[0].Text(), args[1].Int()
	if n < 0 {
		return types.NewText(skipCharacters(text, -max(n, -math.MaxInt64)))
	}
	return types.NewText(skipCharacters(text, characters(text)-n))
}

// optionalText returns an argument that a call may leave out.
func optionalText(args []types.Value, i int, otherwise string) string {
	if i < len(args) {
		return args[i].Text()
	}
	return otherwise
}

func newTrim(name string, trim func(text, cut string) string, inDuckDB, side string) *catalog.Function {
	return &catalog.Function{
		Name: name, Resolve: Overloads(optional(types.Text, 1, types.Text, types.Text)...),
		Eval: total(func(args []types.Value) types.Value {
			return types.NewText(trim(args[0].Text(), optionalText(args, 1, " ")))
		}),
		Spell: func(c catalog.Call) types.Spellings {
			if len(c.Params) == 1 {
				return spellings(call(name), call(inDuckDB), call(name))
			}
			return spellings(call(name), call(inDuckDB), "trim("+side+" {1} FROM {0})")
		},
	}
}

func tooLong() error {
	return types.Errorf(types.LimitExceeded, "the result would be longer than the limit of %d bytes for one value", vector.MaxStringLength)
}

func newPad(name string, join func(padding, text string) string) *catalog.Function {
	const maxCharacters = vector.MaxStringLength / utf8.UTFMax
	pad := func(args []types.Value) (types.Value, error) {
		text, width, fill := args[0].Text(), max(args[1].Int(), 0), optionalText(args, 2, " ")
		lacking := width - characters(text)
		switch {
		case lacking <= 0 || fill == "":
			return types.NewText(firstCharacters(text, width)), nil
		case width > maxCharacters:
			return types.Null, tooLong()
		}
		padding := strings.Repeat(fill, int(lacking/characters(fill))) + firstCharacters(fill, lacking%characters(fill))
		return types.NewText(join(padding, text)), nil
	}
	return &catalog.Function{
		Name: name, Resolve: Overloads(optional(types.Text, 2, types.Text, types.Int64, types.Text)...), Eval: partial(pad), CanFail: true,
		SafeWith: func(constants []types.Value) bool {
			return !constants[1].IsNull() && constants[1].Int() <= maxCharacters
		},
		Spell: unlessEmpty(name, 2, "left({0}, CASE WHEN {i1} < 0 THEN 0 ELSE {i1} END)"),
	}
}

func repeat(args []types.Value) (types.Value, error) {
	text, count := args[0].Text(), max(args[1].Int(), 0)
	if text != "" && count > int64(vector.MaxStringLength/len(text)) {
		return types.Null, tooLong()
	}
	return types.NewText(strings.Repeat(text, int(count))), nil
}

func replace(args []types.Value) types.Value {
	if args[1].Text() == "" {
		return args[0]
	}
	return types.NewText(strings.ReplaceAll(args[0].Text(), args[1].Text(), args[2].Text()))
}

func translate(args []types.Value) types.Value {
	from, to := []rune(args[1].Text()), []rune(args[2].Text())
	return types.NewText(strings.Map(func(r rune) rune {
		switch i := slices.Index(from, r); {
		case i < 0:
			return r
		case i < len(to):
			return to[i]
		}
		return -1
	}, args[0].Text()))
}

func overlay(args []types.Value) (types.Value, error) {
	text, start, length := args[0].Text(), args[2].Int(), characters(args[1].Text())
	if len(args) > 3 {
		length = args[3].Int()
	}
	if start < 1 {
		return types.Null, types.Errorf(types.InvalidParameter, "overlay's position must be at least 1")
	}
	rest := min(start-1, math.MaxInt32) + min(length, math.MaxInt32)
	if rest >= math.MaxInt32 {
		return types.Null, types.OutOfRange(types.Int32)
	}
	return types.NewText(firstCharacters(text, start-1) + args[1].Text() + skipCharacters(text, rest)), nil
}

func strpos(args []types.Value) types.Value {
	before, _, found := strings.Cut(args[0].Text(), args[1].Text())
	if !found {
		return types.NewInt(0)
	}
	return types.NewInt(characters(before) + 1)
}

func splitPart(args []types.Value) (types.Value, error) {
	text, separator, n := args[0].Text(), args[1].Text(), args[2].Int()
	switch {
	case n == 0:
		return types.Null, types.Errorf(types.InvalidParameter, "split_part's field position must not be zero")
	case separator == "" && (n == 1 || n == -1):
		return args[0], nil
	case separator == "":
		return types.NewText(""), nil
	case n < 0:
		n += int64(strings.Count(text, separator)) + 2
	}
	for part := range strings.SplitSeq(text, separator) {
		n--
		if n == 0 {
			return types.NewText(part), nil
		}
	}
	return types.NewText(""), nil
}

func reverse(text string) string {
	runes := []rune(text)
	slices.Reverse(runes)
	return string(runes)
}

func initcap(text string) string {
	inWord := false
	return strings.Map(func(r rune) rune {
		mapped := unicode.ToUpper(r)
		if inWord {
			mapped = unicode.ToLower(r)
		}
		inWord = pattern.IsAlphanumeric(r)
		return mapped
	}, text)
}
