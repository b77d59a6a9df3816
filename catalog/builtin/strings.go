package builtin

import (
	"math"
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/lift"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func stringFunctions() []*catalog.Function {
	text, bigint := types.Text, types.Int64
	const fromEnd = "({0}, CASE WHEN {i1} < 0 THEN length({0}) + {i1} ELSE {i1} END)"
	return []*catalog.Function{
		{
			Name: "concat", Resolve: variadicText(1), CalledOnNull: true, Cost: copyingCost, Spell: spellConcat("concat", "concat_ws('', "),
			Eval: total(func(args []types.Value) types.Value { return joinValues(args, "") }), Kernel: joinings(false),
		},
		{
			Name: "concat_ws", Resolve: variadicText(2), CalledOnNull: true, Cost: copyingCost, Spell: spellConcat("concat_ws", "concat_ws("),
			Eval: concatWithSeparator, Length: separatedLength, Kernel: joinings(true),
		},
		lifted(catalog.Function{Name: "left", Resolve: takes(text, text, bigint), Spell: spelled(call("left"), call("left"), "left"+fromEnd)}, lift.Total2(left)),
		lifted(catalog.Function{Name: "right", Resolve: takes(text, text, bigint), Spell: spelled(call("right"), call("right"), "right"+fromEnd)}, lift.Total2(right)),
		newTrim("btrim", func(text, cut string) string { return trimEnd(trimStart(text, cut), cut) }, "trim", "BOTH"),
		newTrim("ltrim", trimStart, "ltrim", "LEADING"),
		newTrim("rtrim", trimEnd, "rtrim", "TRAILING"),
		newPad("lpad", true),
		newPad("rpad", false),
		lifted(catalog.Function{Name: "repeat", Length: repeatLength, Resolve: takes(text, text, bigint), CanFail: true, Cost: copyingCost, Spell: standard("repeat")}, lift.Append2(repeat)),
		lifted(catalog.Function{Name: "replace", Length: replaceLength, Resolve: takes(text, text, text, text), Cost: copyingCost, Spell: standard("replace")}, lift.Append3(replace)),
		planned(catalog.Function{Name: "translate", Resolve: takes(text, text, text, text), Cost: patternCost, Spell: standard("translate")}, planTranslate),
		planned(catalog.Function{
			Name: "overlay", Resolve: Overloads(optional(text, 3, text, text, bigint, bigint)...), CanFail: true, Cost: copyingCost,
			Spell: func(c catalog.Call) types.Spellings {
				return spellings("overlay({0} PLACING {1} FROM {i2}"+strings.Repeat(" FOR {i3}", len(c.Params)-3)+")", "", "")
			},
		}, planOverlay),
		lifted(catalog.Function{
			Name: "strpos", Resolve: takes(types.Int32, text, text), Spell: spelled(call("strpos"), typedCall("strpos"), call("instr")),
		}, lift.Total2(strpos)),
		lifted(catalog.Function{
			Name: "starts_with", Resolve: takes(types.Bool, text, text), Spell: spelled(call("starts_with"), call("starts_with"), call("startswith")),
		}, lift.Total2(func(text, prefix string) int64 { return int64(vector.Count(strings.HasPrefix(text, prefix))) })),
		lifted(catalog.Function{
			Name: "split_part", Resolve: takes(text, text, text, bigint), CanFail: true, SafeWith: nonZero(2), Cost: copyingCost,
			Spell: unlessEmpty("split_part", 1, "repeat({0}, CAST(abs({i2}) = 1 AS integer))"),
		}, lift.Partial3(splitPart)),
		lifted(catalog.Function{Name: "reverse", Resolve: takes(text, text), Cost: copyingCost, Spell: standard("reverse")}, lift.Append1(reverse)),
		lifted(catalog.Function{Name: "initcap", Resolve: takes(text, text), Cost: digestCost, Spell: onlyPostgreSQL("initcap")}, lift.Append1(initcap)),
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
func left(text string, n int64) string {
	if n < 0 {
		n += characters(text)
	}
	return firstCharacters(text, n)
}

// right keeps the last n characters, or all but the first -n.
func right(text string, n int64) string {
	if n < 0 {
		return skipCharacters(text, -max(n, -math.MaxInt64))
	}
	return lastCharacters(text, n)
}

func newTrim(name string, trim func(text, cut string) string, inDuckDB, side string) *catalog.Function {
	return planned(catalog.Function{
		Name: name, Resolve: Overloads(optional(types.Text, 1, types.Text, types.Text)...),
		Spell: func(c catalog.Call) types.Spellings {
			if len(c.Params) == 1 {
				return spellings(call(name), call(inDuckDB), call(name))
			}
			return spellings(call(name), call(inDuckDB), "trim("+side+" {1} FROM {0})")
		},
	}, byArity(1, lift.Total1(func(text string) string { return trim(text, " ") }), lift.Total2(trim)))
}

// trimStart and trimEnd spare most texts the set that package strings makes of cut.
func trimStart(text, cut string) string {
	if text == "" || !holdsByte(cut, text[0]) {
		return text
	}
	return strings.TrimLeft(text, cut)
}

func trimEnd(text, cut string) string {
	if text == "" || !holdsByte(cut, text[len(text)-1]) {
		return text
	}
	return strings.TrimRight(text, cut)
}

// holdsByte is for a text too short to repay strings.IndexByte.
func holdsByte(text string, b byte) bool {
	for i := range len(text) {
		if text[i] == b {
			return true
		}
	}
	return false
}

func strpos(text, part string) int64 {
	at := strings.Index(text, part)
	if at < 0 {
		return 0
	}
	return characters(text[:at]) + 1
}

func splitPart(text, separator string, n int64) (string, error) {
	switch {
	case n == 0:
		return "", invalid("split_part's field position must not be zero")
	case separator == "" && (n == 1 || n == -1):
		return text, nil
	case separator == "":
		return "", nil
	case n < 0:
		n += int64(strings.Count(text, separator)) + 2
	}
	for ; n >= 1; n-- {
		part, rest, found := strings.Cut(text, separator)
		if n == 1 {
			return part, nil
		} else if !found {
			break
		}
		text = rest
	}
	return "", nil
}
