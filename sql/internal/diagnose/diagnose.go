// Package diagnose builds errors that point into SQL text, and carries them out of the parser's
// and the binder's recursion.
package diagnose

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/riffle/riffle/types"
)

// excerptReach is how many bytes of a long line are shown on each side of the caret.
const excerptReach = 60

// Failure is the value of a panic that ends parsing or binding. Catch turns it into an error.
type Failure struct {
	Err *types.Error
	// Offset is a position in the text, in bytes.
	Offset int
}

// At returns a failure at an offset, to be given to panic.
func At(offset int, state types.State, format string, args ...any) Failure {
	return Failure{Err: types.Errorf(state, format, args...), Offset: offset}
}

// Unsupported returns the failure for a feature that PostgreSQL has and Riffle lacks.
func Unsupported(offset int, feature string) Failure {
	return At(offset, types.FeatureNotSupported, "%s is not supported", feature)
}

// PastLimit returns the failure for a statement that is too large in some way.
func PastLimit(offset, limit int, what string) Failure {
	return At(offset, types.LimitExceeded, "the statement exceeds the limit of %d %s", limit, what)
}

// canceled is the value of a panic that ends the work because its context has.
type canceled struct{ cause error }

// CheckCanceled ends parsing or binding if ctx has ended.
func CheckCanceled(ctx context.Context) {
	if ctx.Err() != nil {
		panic(canceled{context.Cause(ctx)})
	}
}

// elsewhere is the value of a panic for an error whose cause is not in the text.
type elsewhere struct{ err error }

// Check ends binding with an error that has a place of its own, such as a line of a file, unless that is nil.
func Check(err error) {
	if err != nil {
		panic(elsewhere{err})
	}
}

// Hint adds a hint, which may be empty.
func (f Failure) Hint(hint string) Failure {
	f.Err.Hint = hint
	return f
}

// Catch stores a panic in *err, and must be deferred.
// A Failure is placed in text. Anything else, such as a panic in a host's catalog, becomes an
// internal error.
func Catch(text string, err *error) {
	switch caught := recover().(type) {
	case nil:
	case Failure:
		place(caught.Err, text, min(caught.Offset, len(text)))
		*err = caught.Err
	case elsewhere:
		*err = caught.err
	case canceled:
		*err = &types.Error{State: types.QueryCanceled, Message: "reading the statement was canceled: " + caught.cause.Error(), Cause: caught.cause}
	default:
		failure := types.Errorf(types.InternalError, "internal error while reading the statement: %v", caught)
		failure.Cause, _ = caught.(error)
		*err = failure
	}
}

func place(err *types.Error, text string, offset int) {
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	before := text[start:offset]
	after, _, _ := strings.Cut(text[offset:], "\n")
	err.Line = strings.Count(text[:start], "\n") + 1
	err.Column = utf8.RuneCountInString(before) + 1
	if len(before) > excerptReach {
		before = "..." + strings.ToValidUTF8(before[len(before)-excerptReach:], "")
	}
	if len(after) > excerptReach {
		after = strings.ToValidUTF8(after[:excerptReach], "") + "..."
	}
	// Tabs stay tabs, so that the caret lines up whatever their width.
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, before)
	err.Excerpt = fmt.Sprintf("%s%s\n%s^", before, strings.TrimRight(after, "\r"), indent)
}
