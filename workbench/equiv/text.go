package equiv

import (
	"math/rand/v2"
	"regexp/syntax"
	"strings"
)

// longestText bounds the text that is made to have a given length.
const longestText = 1000

// letters has both cases, a blank and no short period, so that functions of text tell its parts apart.
const letters = "aBcD eFgHiJ kLmNoPq RsTuVwXyZ0123456789"

// resized returns text cut or padded to a length.
func resized(text string, length int) string {
	length = max(0, min(length, longestText))
	runes := []rune(text)
	for len(runes) < length {
		runes = append(runes, rune(letters[len(runes)%len(letters)]))
	}
	return string(runes[:length])
}

// matchingLike returns text that matches a LIKE pattern. It may hold old, which may have matched another.
func matchingLike(random *rand.Rand, pattern, old string) string {
	var text strings.Builder
	escaped := false
	for _, r := range pattern {
		switch {
		case escaped || !strings.ContainsRune(`\%_`, r):
			text.WriteRune(r)
		case r == '%':
			text.WriteString(oneOf(random, "", "", "x", old))
		case r == '_':
			text.WriteString("x")
		}
		escaped = !escaped && r == '\\'
	}
	return text.String()
}

// matchingRegexp returns text that matches a regular expression, or the pattern itself if it is none.
func matchingRegexp(random *rand.Rand, pattern string) string {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return pattern
	}
	var text strings.Builder
	writeMatch(random, parsed.Simplify(), &text)
	return text.String()
}

func writeMatch(random *rand.Rand, re *syntax.Regexp, text *strings.Builder) {
	parts := re.Sub
	switch re.Op {
	case syntax.OpLiteral:
		text.WriteString(string(re.Rune))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		text.WriteString("x")
	case syntax.OpCharClass:
		if len(re.Rune) > 0 {
			// The class is a list of ranges. A control character would not print.
			text.WriteRune(max(re.Rune[2*random.IntN(len(re.Rune)/2)], ' '))
		}
	case syntax.OpAlternate:
		parts = []*syntax.Regexp{oneOf(random, parts...)}
	case syntax.OpStar, syntax.OpQuest:
		parts = parts[:random.IntN(2)]
	case syntax.OpPlus:
		parts = []*syntax.Regexp{parts[0], parts[0]}[:1+random.IntN(2)]
	}
	for _, part := range parts {
		if text.Len() < longestText {
			writeMatch(random, part, text)
		}
	}
}
