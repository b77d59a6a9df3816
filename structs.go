package riffle

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/internal/govalue"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// LoadSlice adds a slice of structs, or of pointers to them, to a table, all of them or none. Each exported field goes to the
// column that its db tag names, or else to that of its name in snake case; the tag "-" leaves it out.
// Other columns are NULL. If there is no such table, it is made with the fields' types.
func LoadSlice[Struct any](ctx context.Context, db *DB, table string, rows []Struct) error {
	return db.Write(ctx, func(tx *storage.Tx) error {
		rowType := reflect.TypeFor[Struct]()
		if rowType.Kind() == reflect.Pointer {
			rowType = rowType.Elem()
		}
		fields, err := fieldsOf(rowType)
		if err != nil {
			return err
		}
		schema, ordinals, err := tableFor(tx, table, fields)
		if err != nil {
			return err
		}
		a := newAppender(db, schema)
		values := make([]any, len(schema.Columns))
		all := reflect.ValueOf(rows)
		for i := range rows {
			if i%vector.BatchRows == 0 && tx.Context().Err() != nil {
				return tx.Context().Err()
			}
			row := reflect.Indirect(all.Index(i))
			if !row.IsValid() {
				return types.Errorf(types.InvalidParameter, "row %d is a nil pointer", i+1)
			}
			for k, field := range fields {
				// The fields behind a nil embedded pointer are NULL.
				if value, err := row.FieldByIndexErr(field.Index); err != nil {
					values[ordinals[k]] = nil
				} else {
					values[ordinals[k]] = value.Interface()
				}
			}
			if err := a.Append(values...); err != nil {
				return err
			}
		}
		a.finishBatch()
		return a.load(tx)
	})
}

// fieldsOf returns the fields that are columns, each under its column's name.
func fieldsOf(t reflect.Type) (fields []reflect.StructField, err error) {
	if t.Kind() != reflect.Struct {
		return nil, types.Errorf(types.InvalidParameter, "rows must be structs, not of type %s", t)
	}
	// whole is the embedded struct that was last taken as one value, or left out.
	var whole []int
	for _, field := range reflect.VisibleFields(t) {
		if whole != nil && len(field.Index) > len(whole) && slices.Equal(field.Index[:len(whole)], whole) {
			continue
		}
		tag, _, _ := strings.Cut(field.Tag.Get("db"), ",")
		if columnType, _ := govalue.TypeOf(field.Type); field.Anonymous && tag == "" && columnType == types.Unknown {
			continue
		}
		whole = field.Index
		if !field.IsExported() || tag == "-" {
			continue
		}
		field.Name = snakeCase(field.Name)
		if tag != "" {
			field.Name = tag
		}
		fields = append(fields, field)
	}
	return fields, nil
}

// snakeCase turns HTTPUserID into http_user_id.
func snakeCase(name string) string {
	var out strings.Builder
	letters := []rune(name)
	for i, letter := range letters {
		if i > 0 && unicode.IsUpper(letter) && letters[i-1] != '_' &&
			(!unicode.IsUpper(letters[i-1]) || i+1 < len(letters) && unicode.IsLower(letters[i+1])) {
			out.WriteByte('_')
		}
		out.WriteRune(unicode.ToLower(letter))
	}
	return out.String()
}

// tableFor finds or makes a table, and returns the ordinal of each field's column.
func tableFor(tx *storage.Tx, name string, fields []reflect.StructField) (*catalog.Schema, []int, error) {
	if _, exists := tx.Table(name); !exists {
		if err := createFor(tx, name, fields); err != nil {
			return nil, nil, err
		}
	}
	table, err := tx.Stored(name)
	if err != nil {
		return nil, nil, err
	}
	var ordinals []int
	for _, field := range fields {
		ordinal, ok := table.Schema().Ordinal(field.Name)
		if !ok {
			return nil, nil, &types.Error{
				State: types.UndefinedColumn, Message: "table \"" + name + "\" has no column \"" + field.Name + "\"",
				Hint: "name the column in the field's db tag, or leave the field out with `db:\"-\"`",
			}
		}
		if slices.Contains(ordinals, ordinal) {
			return nil, nil, types.Errorf(types.DuplicateColumn, "two fields go to column %q", field.Name)
		}
		ordinals = append(ordinals, ordinal)
	}
	return table.Schema(), ordinals, nil
}

func createFor(tx *storage.Tx, name string, fields []reflect.StructField) error {
	schema := &catalog.Schema{Name: name}
	for _, field := range fields {
		t, nullable := govalue.TypeOf(field.Type)
		if t == types.Unknown {
			err := types.Errorf(types.DatatypeMismatch, "column %s: a Go %s has no SQL type", field.Name, field.Type)
			err.Hint = "create the table first, or leave the field out with `db:\"-\"`"
			return err
		}
		// An embedded struct may be behind a nil pointer.
		schema.Columns = append(schema.Columns, catalog.Column{Name: field.Name, Type: t, NotNull: !nullable && len(field.Index) == 1})
	}
	return tx.CreateTable(schema)
}
