package builtin

import (
	"unicode/utf8"

	"github.com/riffle/riffle/catalog/builtin/internal/pattern"
	"github.com/riffle/riffle/types"
)

// escapeCharacter reads the argument of ESCAPE. It is -1, which matches nothing, when there is none.
func escapeCharacter(text string) (rune, error) {
	switch escape, size := utf8.DecodeRuneInString(text); {
	case text == "":
		return -1, nil
	case size == len(text):
		return escape, nil
	}
	return 0, types.Errorf(types.InvalidParameter, "ESCAPE must be empty or one character")
}

// likeEscape rewrites a LIKE pattern so that its escape is the backslash.
func likeEscape(out []byte, written, escapeText string) ([]byte, error) {
	escape, err := escapeCharacter(escapeText)
	escaped := false
	for _, r := range written {
		if !escaped && (r == escape || r == '\\') {
			out = append(out, '\\')
		}
		escaped = !escaped && r == escape
		if !escaped {
			out = utf8.AppendRune(out, r)
		}
	}
	return out, err
}

// similarToRegexp rewrites a pattern of SIMILAR TO as a regular expression.
func similarToRegexp(written, escapeText string) (string, error) {
	escape, err := escapeCharacter(escapeText)
	if err != nil {
		return "", err
	}
	return pattern.FromSimilar(written, escape)
}
