package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/riffle/riffle/engine/files/internal/delimited"
	"github.com/riffle/riffle/types"
)

// inFile returns err as a *types.Error that begins with the file's path.
func inFile(path string, err error) error {
	var (
		syntax  *delimited.SyntaxError
		known   *types.Error
		access  *fs.PathError
		renamed *os.LinkError
	)
	switch {
	case err == nil:
		return nil
	case errors.As(err, &syntax):
		place := fmt.Sprintf("%s, line %d", path, syntax.Line)
		if syntax.Field > 0 {
			place += fmt.Sprintf(", column %d", syntax.Field)
		}
		hint := syntax.Hint
		if strings.Contains(hint, "the option") {
			hint += " (options go in COPY, or as --csv NAME=VALUE)"
		}
		return &types.Error{State: types.BadFileFormat, Message: place + ": " + syntax.Message, Hint: hint, Cause: err}
	case errors.As(err, &known):
		return at(path, known)
	case errors.As(err, &access):
		return &types.Error{State: types.IOError, Message: fmt.Sprintf("%s: %v", path, access.Err), Cause: err}
	case errors.As(err, &renamed):
		return &types.Error{State: types.IOError, Message: fmt.Sprintf("%s: %v", path, renamed.Err), Cause: err}
	}
	return &types.Error{State: types.BadFileFormat, Message: fmt.Sprintf("%s cannot be read: %v", path, err), Cause: err}
}

// at puts a place before an error's message.
func at(place string, err *types.Error) *types.Error {
	located := *err
	if err.State != types.QueryCanceled {
		located.Message = place + ": " + err.Message
	}
	return &located
}

func hinted(err *types.Error, format string, args ...any) *types.Error {
	err.Hint = fmt.Sprintf(format, args...)
	return err
}
