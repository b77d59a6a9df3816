package builtin

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin/internal/pattern"
	"github.com/riffle/riffle/catalog/lift"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// The string functions whose results are new bytes. Each appends its result to out.

func newPad(name string, atStart bool) *catalog.Function {
	const maxCharacters = vector.MaxStringLength / utf8.UTFMax
	pad := func(out []byte, text string, width int64, fill string) ([]byte, error) {
		lacking := max(width, 0) - characters(text)
		switch {
		case lacking <= 0 || fill == "":
			return append(out, firstCharacters(text, width)...), nil
		case width > maxCharacters:
			return out, vector.TooLong()
		case !atStart:
			out, text = append(out, text...), ""
		}
		fillWidth := characters(fill)
		out = appendRepeated(out, fill, int(lacking/fillWidth))
		return append(append(out, firstCharacters(fill, lacking%fillWidth)...), text...), nil
	}
	withBlanks := func(out []byte, text string, width int64) ([]byte, error) { return pad(out, text, width, " ") }
	return planned(catalog.Function{
		Name: name, Resolve: Overloads(optional(types.Text, 2, types.Text, types.Int64, types.Text)...), CanFail: true, Cost: copyingCost,
		Length: padLength,
		SafeWith: func(constants []types.Value) bool {
			return !constants[1].IsNull() && constants[1].Int() <= maxCharacters
		},
		Spell: unlessEmpty(name, 2, "left({0}, CASE WHEN {i1} < 0 THEN 0 ELSE {i1} END)"),
	}, byArity(2, lift.Append2(withBlanks), lift.Append3(pad)))
}

// appendRepeated doubles what it has written, so that a short text takes few copies.
func appendRepeated(out []byte, text string, count int) []byte {
	start, size := len(out), count*len(text)
	if size == 0 {
		return out
	}
	out = append(slices.Grow(out, size), text...)
	for len(out)-start < size {
		out = append(out, out[start:min(len(out), 2*start+size-len(out))]...)
	}
	return out
}

func repeat(out []byte, text string, count int64) ([]byte, error) {
	if text == "" || count <= 0 {
		return out, nil
	} else if count > vector.MaxStringLength || count*int64(len(text)) > vector.MaxStringLength {
		return out, vector.TooLong()
	}
	return appendRepeated(out, text, int(count)), nil
}

func replace(out []byte, text, old, replacement string) ([]byte, error) {
	for limit := len(out) + vector.MaxStringLength; old != ""; {
		at := strings.Index(text, old)
		if at < 0 {
			break
		}
		out, text = append(append(out, text[:at]...), replacement...), text[at+len(old):]
		if len(out) > limit {
			return out, vector.TooLong()
		}
	}
	return append(out, text...), nil
}

// translation maps each character of from to that at its place in to, or to -1.
type translation struct {
	from, to string
	ascii    [utf8.RuneSelf]rune
	others   map[rune]rune
}

func newTranslation(from, to string) *translation {
	t := &translation{from: from, to: to, others: map[rune]rune{}}
	for r := range t.ascii {
		t.ascii[r] = rune(r)
	}
	targets := []rune(to)
	// The first of a repeated character counts.
	for i, r := range slices.Backward([]rune(from)) {
		target := rune(-1)
		if i < len(targets) {
			target = targets[i]
		}
		if r < utf8.RuneSelf {
			t.ascii[r] = target
		} else {
			t.others[r] = target
		}
	}
	return t
}

func (t *translation) appendTo(out []byte, text string) []byte {
	for _, r := range text {
		if r < utf8.RuneSelf {
			r = t.ascii[r]
		} else if target, ok := t.others[r]; ok {
			r = target
		}
		if r >= 0 {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}

func planTranslate(catalog.Call) (lift.Form, error) {
	var last *translation
	return lift.Append3(func(out []byte, text, from, to string) ([]byte, error) {
		if last == nil || last.from != from || last.to != to {
			last = newTranslation(from, to)
		}
		return last.appendTo(out, text), nil
	}), nil
}

func planOverlay(c catalog.Call) (lift.Form, error) {
	if len(c.Params) == 3 {
		return lift.Append3(func(out []byte, text, part string, start int64) ([]byte, error) {
			return overlay(out, text, part, start, characters(part))
		}), nil
	} else if c.Constants[3].IsNull() {
		return lift.Form{}, errVaries
	}
	length := c.Constants[3].Int()
	return lift.Append3(func(out []byte, text, part string, start int64) ([]byte, error) {
		return overlay(out, text, part, start, length)
	}), nil
}

func overlay(out []byte, text, part string, start, length int64) ([]byte, error) {
	if start < 1 {
		return out, invalid("overlay's position must be at least 1")
	}
	rest := min(start-1, math.MaxInt32) + min(length, math.MaxInt32)
	if rest >= math.MaxInt32 {
		return out, types.OutOfRange(types.Int32)
	}
	out = append(append(out, firstCharacters(text, start-1)...), part...)
	return append(out, skipCharacters(text, rest)...), nil
}

func reverse(out []byte, text string) ([]byte, error) {
	if isASCII(text) {
		out = append(out, text...)
		slices.Reverse(out[len(out)-len(text):])
		return out, nil
	}
	for text != "" {
		r, size := utf8.DecodeLastRuneInString(text)
		out, text = utf8.AppendRune(out, r), text[:len(text)-size]
	}
	return out, nil
}

func initcap(out []byte, text string) ([]byte, error) {
	inWord := false
	return appendMapped(out, text, func(r rune) rune {
		mapped := unicode.ToUpper(r)
		if inWord {
			mapped = unicode.ToLower(r)
		}
		inWord = pattern.IsAlphanumeric(r)
		return mapped
	}), nil
}
