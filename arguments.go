package riffle

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/govalue"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

// convertArguments returns Go values as SQL values, with their types. A string or a nil has the
// type types.Unknown, so that like a quoted literal it takes the type that its place calls for.
func convertArguments(args []any) (values []types.Value, valueTypes []types.Type, err error) {
	values = make([]types.Value, len(args))
	valueTypes = make([]types.Type, len(args))
	for i, arg := range args {
		values[i], err = govalue.FromGo(arg)
		if err != nil {
			return nil, nil, at(fmt.Sprintf("parameter $%d", i+1), err)
		}
		if values[i].Kind() != types.KindText {
			valueTypes[i] = values[i].Type()
		}
	}
	return values, valueTypes, nil
}

// settleDates makes a date of each time.Time that is midnight in its own zone, and stands where a date belongs.
// As an instant it would be on another day for the session, or equal to no date.
func (e *execution) settleDates(cat catalog.Catalog) {
	untyped := slices.Clone(e.argTypes)
	for i, arg := range e.args {
		if _, ok := govalue.AsDate(arg); ok && arg.Offset() != e.settings.TimeZone.Offset(arg.Int()) {
			untyped[i] = types.Unknown
		}
	}
	if slices.Equal(untyped, e.argTypes) {
		return
	}
	bound, err := sql.BindContext(e.ctx, e.parsed, cat, untyped...)
	if err != nil {
		return // binding with the types reports any error that remains
	}
	for i, t := range parameterTypes(bound) {
		if t == types.Date && i < len(untyped) && untyped[i] != e.argTypes[i] {
			e.args[i], _ = govalue.AsDate(e.args[i])
			e.argTypes[i] = t
		}
	}
}

func parameterTypes(bound sql.Bound) []types.Type {
	var query *sql.Query
	switch bound := bound.(type) {
	case *sql.Query:
		query = bound
	case *sql.Explain:
		query = bound.Query
	case *sql.Insert:
		query = bound.Rows
	case *sql.CreateTable:
		query = bound.Rows
	case *sql.CopyTo:
		query = bound.Rows
	}
	if query == nil {
		return nil
	}
	return query.Params
}

// parameters casts the arguments to the types that binding gave them.
func (e *execution) parameters(wanted []types.Type) ([]types.Value, error) {
	if len(wanted) != len(e.args) {
		return nil, types.Errorf(types.InvalidParameter, "the statement has %d parameters, and was given %d values", len(wanted), len(e.args))
	}
	params := make([]types.Value, len(wanted))
	for i, t := range wanted {
		var err error
		params[i], err = e.settings.TimeZone.Cast(e.args[i], t)
		if err != nil {
			return nil, at(fmt.Sprintf("parameter $%d", i+1), err)
		}
	}
	return params, nil
}

// Scan stores a row's values in variables, given a pointer to each. A variable has one of the types
// that DB.Query takes, or is an sql.Scanner or an any. A value that would lose a fraction or overflow
// is an error, and so is NULL in a variable that cannot stand for it.
func Scan(row []types.Value, targets ...any) (err error) {
	defer guard(context.Background(), &err)
	if len(targets) != len(row) {
		return types.Errorf(types.InvalidParameter, "the row has %d values, and Scan was given %d variables", len(row), len(targets))
	}
	for i, target := range targets {
		pointer := reflect.ValueOf(target)
		if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
			return types.Errorf(types.InvalidParameter, "column %d: Scan takes a pointer to a variable, not a %T", i+1, target)
		}
		if err := govalue.Assign(pointer.Elem(), row[i]); err != nil {
			return at(fmt.Sprintf("column %d", i+1), err)
		}
	}
	return nil
}
