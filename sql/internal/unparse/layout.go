package unparse

import (
	"strings"

	"github.com/riffle/riffle/types"
)

// Text is put together with these marks, which UTF-8 never holds, and is indented once at the end.
// So a line break inside a literal is left alone.
const (
	newline = "\xfd"
	indent  = "\xfe"
	outdent = "\xff"
)

const (
	// lineWidth is the length past which a list gets a line for each item.
	lineWidth     = 100
	deepestIndent = 40
	// longestText stops a plan that shares its parts from taking exponential space.
	longestText = 32 << 20
)

func layOut(marked string) string {
	var out strings.Builder
	depth := 0
	for i := range len(marked) {
		switch marked[i] {
		case newline[0]:
			out.WriteString("\n" + strings.Repeat("  ", min(depth, deepestIndent)))
		case indent[0]:
			depth++
		case outdent[0]:
			depth--
		default:
			out.WriteByte(marked[i])
		}
	}
	return out.String()
}

// nested puts a query or a join in parentheses, on lines of its own.
func nested(text string) string {
	return "(" + indent + newline + bounded(text) + outdent + newline + ")"
}

func bounded(text string) string {
	if len(text) > longestText {
		panic(types.Errorf(types.LimitExceeded, "the plan's SQL is longer than the limit of %d bytes", longestText))
	}
	return text
}

// commas joins the items of a clause.
func commas(items []string) string {
	if line := strings.Join(items, ", "); len(line) <= lineWidth {
		return line
	}
	return indent + strings.Join(items, ","+newline) + outdent
}

// conjunction joins the conditions of a clause.
func conjunction(conds []expr) string {
	switch len(conds) {
	case 0:
		return "true"
	case 1:
		return conds[0].text
	}
	items := make([]string, len(conds))
	for i, cond := range conds {
		items[i] = cond.above(andLevel)
	}
	if line := strings.Join(items, " AND "); len(line) <= lineWidth {
		return line
	}
	return indent + strings.Join(items, newline+"AND ") + outdent
}

func withClause(queries []string) string {
	if len(queries) == 0 {
		return ""
	}
	return "WITH " + strings.Join(queries, ", ") + newline
}
