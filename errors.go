package riffle

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime/debug"

	"github.com/riffle/riffle/types"
)

// Error is the type of every error that this package returns. It has an SQLSTATE, and for a mistake
// in SQL a line and a column.
type Error = types.Error

// at puts a place before an error's message.
func at(place string, err error) *Error {
	placed := *classify(context.Background(), err)
	placed.Message = place + ": " + placed.Message
	return &placed
}

// guard is deferred by each entry point. It turns a panic, or any other error, into a *types.Error.
func guard(ctx context.Context, err *error) {
	if r := recover(); r != nil {
		if typed, ok := r.(*types.Error); ok {
			*err = typed
		} else {
			*err = &types.Error{State: types.InternalError, Message: fmt.Sprint("internal error: ", r), Cause: errors.New(string(debug.Stack()))}
		}
	}
	if *err != nil {
		*err = classify(ctx, *err)
	}
}

func classify(ctx context.Context, err error) *types.Error {
	typed, isTyped := errors.AsType[*types.Error](err)
	canceled := isTyped && typed.State == types.QueryCanceled || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
	switch {
	case canceled && ctx.Err() != nil:
		message := "the statement was canceled"
		if cause := context.Cause(ctx); !errors.Is(cause, context.Canceled) {
			message += ": " + cause.Error()
		}
		return &types.Error{State: types.QueryCanceled, Message: message, Cause: ctx.Err()}
	case isTyped && typed.Error() == err.Error():
		return typed
	case isTyped:
		return &types.Error{State: typed.State, Message: err.Error(), Cause: err}
	}
	if _, isFile := errors.AsType[*fs.PathError](err); isFile {
		return &types.Error{State: types.IOError, Message: err.Error(), Cause: err}
	}
	return &types.Error{State: types.InternalError, Message: err.Error(), Cause: err}
}
