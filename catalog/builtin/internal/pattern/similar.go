package pattern

import (
	"strings"

	"github.com/riffle/riffle/types"
)

// FromSimilar rewrites a pattern of SIMILAR TO as a regular expression. Escape is -1 for none.
// Two escaped double quotes mark the part that SUBSTRING gives, which becomes the one group.
func FromSimilar(similar string, escape rune) (string, error) {
	var out strings.Builder
	var inside bracketDepth
	escaped, marks := false, []string{"){1,1}?(", "){1,1}(?:"}
	for _, r := range similar {
		switch {
		case escaped && r == '"' && inside.depth == 0:
			if len(marks) == 0 {
				return "", types.Errorf(types.InvalidParameter, "a SIMILAR pattern may have at most two escaped double quotes")
			}
			out.WriteString(marks[0])
			escaped, marks = false, marks[1:]
		case escaped:
			out.WriteString(`\` + string(r))
			escaped, inside.members = false, true
		case r == escape:
			escaped = true
		case r == '\\':
			out.WriteString(`\\`)
			inside.members = true
		case inside.takes(r):
			out.WriteRune(r)
		case r == '%':
			out.WriteString(".*")
		case r == '_':
			out.WriteByte('.')
		case r == '(':
			out.WriteString("(?:")
		case r == '.' || r == '^' || r == '$':
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return "^(?:" + out.String() + ")$", nil
}

// bracketDepth follows brackets, within which % and _ are themselves.
type bracketDepth struct {
	depth int
	// A ] closes nothing until the brackets have members, which a first ^ is not.
	negated, members bool
}

// takes reports whether r opens brackets or is inside them.
func (b *bracketDepth) takes(r rune) bool {
	switch {
	case b.depth == 0 && r != '[':
		return false
	case b.depth == 0:
		*b = bracketDepth{depth: 1}
	case r == '^' && !b.negated && !b.members:
		b.negated = true
	case r == ']' && b.members:
		b.depth--
	case r == '[':
		b.depth, b.members = b.depth+1, true
	default:
		b.members = true
	}
	return true
}
