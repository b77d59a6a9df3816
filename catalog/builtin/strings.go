package builtin

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Concat joins any values as text, skipping NULLs. Its arguments are text, or boolean.
var Concat = &catalog.Function{
	Name:         "concat",
	Resolve:      variadicText(1),
	CalledOnNull: true,
	Eval:         func(args []types.Value, _ types.Type) (types.Value, error) { return joinValues(args, ""), nil },
}

func stringFunctions() []*catalog.Function {
	text, bigint := types.Text, types.Int64
	return []*catalog.Function{
		Concat,
		{Name: "concat_ws", Resolve: variadicText(2), CalledOnNull: true, Eval: concatWithSeparator},
		total("left", left, returns(text, text, bigint)),
		total("right", right, returns(text, text, bigint)),
		newTrim("btrim", strings.Trim),
		newTrim("ltrim", strings.TrimLeft),
		newTrim("rtrim", strings.TrimRight),
		newPad("lpad", func(padding, text string) string { return padding + text }),
		newPad("rpad", func(padding, text string) string { return text + padding }),
		partial("repeat", repeat, returns(text, text, bigint)),
		total("replace", replace, returns(text, text, text, text)),
		total("translate", translate, returns(text, text, text, text)),
		partial("overlay", overlay, returns(text, text, text, bigint), returns(text, text, text, bigint, bigint)),
		total("strpos", strpos, returns(types.Int32, text, text)),
		total("starts_with", func(args []types.Value) types.Value {
			return types.NewBool(strings.HasPrefix(args[0].Text(), args[1].Text()))
		}, returns(types.Bool, text, text)),
		safeWhenNonZero(2, partial("split_part", splitPart, returns(text, text, text, bigint))),
		newTextMapping("reverse", reverse),
		newTextMapping("initcap", initcap),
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

func characters(text string) int64 { return int64(utf8.RuneCountInString(text)) }

func firstCharacters(text string, n int64) string {
	return text[:len(text)-len(skipCharacters(text, n))]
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

func newTrim(name string, trim func(text, cut string) string) *catalog.Function {
	return total(name, func(args []types.Value) types.Value {
		return types.NewText(trim(args[0].Text(), optionalText(args, 1, " ")))
	}, returns(types.Text, types.Text), returns(types.Text, types.Text, types.Text))
}

func tooLong() error {
	return types.Errorf(types.LimitExceeded, "the result would be longer than the limit of %d bytes for one value", vector.MaxStringLength)
}

func newPad(name string, join func(padding, text string) string) *catalog.Function {
	const maxCharacters = vector.MaxStringLength / utf8.UTFMax
	pad := partial(name, func(args []types.Value) (types.Value, error) {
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
	}, returns(types.Text, types.Text, types.Int64), returns(types.Text, types.Text, types.Int64, types.Text))
	pad.SafeWith = func(constants []types.Value) bool {
		return !constants[1].IsNull() && constants[1].Int() <= maxCharacters
	}
	return pad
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
		if n--; n == 0 {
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
		inWord = unicode.IsLetter(r) || unicode.IsDigit(r)
		return mapped
	}, text)
}
