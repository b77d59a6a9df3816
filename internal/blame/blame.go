// Package blame names the host's code, such as a function or an operator, in the errors that it causes.
package blame

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/riffle/riffle/types"
)

// Panic must be deferred. It turns a panic into an error in *err that names the culprit.
func Panic(err *error, kind, name string) {
	if cause := recover(); cause != nil {
		*err = panicked(cause, kind, name)
	}
}

// Rethrow is Panic for code that has no error to return. It panics again, with the error.
func Rethrow(kind, name string) {
	if cause := recover(); cause != nil {
		panic(panicked(cause, kind, name))
	}
}

// Failure is Panic that also names the culprit in an error that has no SQLSTATE.
func Failure(err *error, kind, name string) {
	if cause := recover(); cause != nil {
		*err = panicked(cause, kind, name)
	} else if *err != nil {
		if _, typed := errors.AsType[*types.Error](*err); !typed {
			*err = &types.Error{State: types.ExternalRoutine, Message: fmt.Sprintf("%s %s: %v", kind, name, *err), Cause: *err}
		}
	}
}

func panicked(cause any, kind, name string) error {
	// Riffle's own code panics with a *types.Error where it has no way to return one.
	if typed, ok := cause.(*types.Error); ok {
		return typed
	}
	return &types.Error{
		State:   types.InternalError,
		Message: fmt.Sprintf("%s %s panicked: %v", kind, name, cause),
		Cause:   fmt.Errorf("%v\n%s", cause, debug.Stack()),
	}
}

// Result returns a value that the culprit gave, as one of the type that it declared.
func Result(value types.Value, declared types.Type, kind, name string) (types.Value, error) {
	switch given := value.Kind(); {
	case value.IsNull(), given == declared.Kind && given != types.KindDecimal:
		return value, nil
	case given == types.KindInt64 && declared.Kind == types.KindInt32 && value.Int() == int64(int32(value.Int())):
		return value, nil
	case given == types.KindDecimal && declared == types.Numeric:
		return value, nil
	case declared.IsNumeric() && value.Type().IsNumeric():
		return types.Cast(value, declared)
	}
	return types.Null, types.Errorf(types.ExternalRoutine, "%s %s gave a value of type %s, not %s", kind, name, value.Kind(), declared)
}
