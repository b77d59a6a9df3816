package ruledsl

import (
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/riffle/riffle/internal/spelling"
)

// Error is a mistake in a .rules file.
type Error struct {
	Pos     token.Position
	Message string
}

// Error returns file:line:column: message.
func (e *Error) Error() string { return e.Pos.String() + ": " + e.Message }

// fail abandons the declaration being parsed or checked. The enclosing try returns the error.
func fail(pos token.Position, format string, args ...any) {
	panic(&Error{Pos: pos, Message: fmt.Sprintf(format, args...)})
}

func try(step func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			mistake, ok := cause.(*Error)
			if !ok {
				panic(cause)
			}
			err = mistake
		}
	}()
	step()
	return nil
}

// suggest returns a clause that offers the candidate nearest to a misspelt name, if one is near.
func suggest(name string, candidates []string) string {
	slices.Sort(candidates)
	if near := spelling.Nearest(name, candidates); near != "" {
		return "; did you mean " + near + "?"
	}
	return ""
}

func namesOf(fields []*Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

func fieldNames(op *Operator) string { return strings.Join(namesOf(op.Fields), ", ") }
