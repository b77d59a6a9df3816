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

// convertArguments returns Go values as SQL values.
func convertArguments(args []any) (converted []sql.Argument, err error) {
	converted = make([]sql.Argument, len(args))
	for i, arg := range args {
		argument := &converted[i]
		argument.List, argument.IsList, err = govalue.ListFromGo(arg)
		if !argument.IsList {
			argument.Value, err = govalue.FromGo(arg)
		}
		if err != nil {
			return nil, at(fmt.Sprintf("parameter $%d", i+1), err)
		}
	}
	return converted, nil
}

// settleDates makes a date of each time.Time that is midnight in its own zone, and stands where a date belongs.
// As an instant it would be on another day for the session, or equal to no date.
func (e *execution) settleDates(cat catalog.Catalog) {
	untyped := slices.Clone(e.argTypes)
	for i, arg := range e.args {
		if _, ok := govalue.AsDate(arg.Value); ok && arg.Value.Offset() != e.settings.TimeZone.Offset(arg.Value.Int()) {
			untyped[i] = types.Unknown
		}
	}
	if slices.Equal(untyped, e.argTypes) {
		return
	}
	bound, err := sql.BindContext(e.ctx, e.parsed, cat, untyped...)
	query := sql.QueryOf(bound)
	if err != nil || query == nil {
		return // binding with the types reports any error that remains
	}
	for i, t := range query.Params {
		if t == types.Date && i < len(untyped) && untyped[i] != e.argTypes[i] {
			e.args[i].Value, _ = govalue.AsDate(e.args[i].Value)
			e.argTypes[i] = t
		}
	}
}

// parameters casts the arguments to the types that binding gave them.
func (e *execution) parameters(wanted []types.Type) ([]types.Value, error) {
	if len(wanted) != len(e.args) {
		return nil, types.Errorf(types.InvalidParameter, "the statement has %d parameters, and was given %d values", len(wanted), len(e.args))
	}
	params := make([]types.Value, len(wanted))
	for i, t := range wanted {
		var err error
		params[i], err = e.settings.TimeZone.Cast(e.args[i].Value, t)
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
	if len(targets) != len(row) {
		return types.Errorf(types.InvalidParameter, "the row has %d values, and Scan was given %d variables", len(row), len(targets))
	}
	for i := 0; i < len(row) && err == nil; i++ {
		err = scanValue(i, row[i], targets[i])
	}
	return err
}

func scanValue(column int, value types.Value, target any) (err error) {
	defer guard(context.Background(), &err)
	pointer := reflect.ValueOf(target)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return types.Errorf(types.InvalidParameter, "column %d: Scan takes a pointer to a variable, not a %T", column+1, target)
	}
	if err := govalue.Assign(pointer.Elem(), value); err != nil {
		return at(fmt.Sprintf("column %d", column+1), err)
	}
	return nil
}
