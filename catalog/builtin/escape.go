package builtin

import (
	"strings"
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
func likeEscape(args []types.Value) (types.Value, error) {
	escape, err := escapeCharacter(args[1].Text())
	var out strings.Builder
	escaped := false
	for _, r := range args[0].Text() {
		if !escaped && (r == escape || r == '\\') {
			out.WriteByte('\\')
		}
		escaped = !escaped && r == escape
		if !escaped {
			out.WriteRune(r)
		}
	}
	return types.NewText(out.String()), err
}

// similarToRegexp rewrites a pattern of SIMILAR TO as a regular expression.
func similarToRegexp(args []types.Value) (types.Value, error) {
	escape, err := escapeCharacter(optionalText(args, 1, `\`))
	if err != nil {
		return types.Null, err
	}
	rewritten, err := pattern.FromSimilar(args[0].Text(), escape)
	return types.NewText(rewritten), err
}
