// Package arrow loads Apache Arrow record batches into Riffle's tables, and gives results as them.
// It is a module of its own, so that only its users depend on Arrow.
//
// Values are copied both ways, so neither side keeps the other's buffers.
package arrow

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Load adds all of a reader's rows to a table, or none, and returns their number. If there is no such
// table it is made. Otherwise fields go to the columns of their names, and other columns are NULL.
// If any fields are named, only those are loaded. The caller still releases the reader.
func Load(ctx context.Context, db *riffle.DB, table string, reader array.RecordReader, fields ...string) (rows int, err error) {
	err = db.Write(ctx, func(tx *storage.Tx) error {
		l := &loader{reader: reader, schema: reader.Schema()}
		if err := l.choose(fields); err != nil {
			return err
		}
		if err := l.match(tx, table); err != nil {
			return err
		}
		rows, err = tx.Load(table, l.next)
		return err
	})
	return rows, err
}

// input is a field that is loaded.
type input struct {
	field, ordinal int
	column         catalog.Column
}

type loader struct {
	reader  array.RecordReader
	schema  *arrow.Schema
	inputs  []input
	columns []catalog.Column
	// at is the first unread row of the reader's batch, which has size. Rows counts all that were read.
	at, size, rows int
	// ended keeps the reader from being asked again after its last batch.
	ended bool
}

func (l *loader) choose(names []string) error {
	for _, name := range names {
		if !l.schema.HasField(name) {
			return types.Errorf(types.UndefinedColumn, "the Arrow schema has no field %q", name)
		}
	}
	for i, field := range l.schema.Fields() {
		if len(names) > 0 && !slices.Contains(names, field.Name) {
			continue
		}
		t := sqlType(field.Type)
		if t == types.Unknown {
			err := types.Errorf(types.FeatureNotSupported, "field %q: the Arrow type %s is not supported", field.Name, field.Type)
			err.Hint = "give Load the names of the other fields"
			return err
		}
		// Arrow does not enforce Field.Nullable, whose zero value is false, so it is not taken as a constraint.
		l.inputs = append(l.inputs, input{field: i, column: catalog.Column{Name: field.Name, Type: t}})
	}
	return nil
}

// match finds or makes the table, and each input's column in it.
func (l *loader) match(tx *storage.Tx, name string) error {
	if _, exists := tx.Table(name); !exists {
		schema := &catalog.Schema{Name: name}
		for _, in := range l.inputs {
			schema.Columns = append(schema.Columns, in.column)
		}
		if err := tx.CreateTable(schema); err != nil {
			return err
		}
	}
	table, err := tx.Stored(name)
	if err != nil {
		return err
	}
	l.columns = table.Schema().Columns
	taken := make([]bool, len(l.columns))
	for i, in := range l.inputs {
		ordinal, ok := table.Schema().Ordinal(in.column.Name)
		if !ok {
			return types.Errorf(types.UndefinedColumn, "table %q has no column %q", name, in.column.Name)
		} else if taken[ordinal] {
			return types.Errorf(types.DuplicateColumn, "the Arrow schema has two fields named %q", in.column.Name)
		}
		l.inputs[i].ordinal, taken[ordinal] = ordinal, true
	}
	return nil
}

// next is a storage.Source. It copies a segment's worth of rows at once, however they were cut into
// batches, because a reader's batch is valid only until its next.
func (l *loader) next() (func() (storage.Batch, error), error) {
	builders, first := make([]*vector.Builder, len(l.inputs)), l.rows
	for i, in := range l.inputs {
		builders[i] = vector.NewBuilder(in.column.Type)
	}
	for l.rows-first < engine.SegmentRows {
		if more, err := l.fill(); err != nil {
			return nil, err
		} else if !more {
			break
		}
		n := min(l.size-l.at, first+engine.SegmentRows-l.rows)
		for i, in := range l.inputs {
			if row, err := copyRows(builders[i], l.reader.RecordBatch().Column(in.field), l.at, l.at+n); err != nil {
				return nil, types.Errorf(err.State, "row %d, column %s: %s", l.rows+row-l.at+1, in.column.Name, err.Message)
			}
		}
		l.at, l.rows = l.at+n, l.rows+n
	}
	rows := l.rows - first
	if rows == 0 {
		return nil, nil
	}
	return func() (storage.Batch, error) { return l.finish(builders, first, rows), nil }, nil
}

// fill reports whether the reader's batch, or else a later one, has a row left.
func (l *loader) fill() (bool, error) {
	for l.at == l.size {
		l.ended = l.ended || !l.reader.Next()
		if l.ended {
			if err := l.reader.Err(); err != nil {
				return false, &types.Error{State: types.IOError, Message: fmt.Sprintf("reading Arrow batches, after %d rows: %v", l.rows, err), Cause: err}
			}
			return false, nil
		}
		batch := l.reader.RecordBatch()
		if !slices.EqualFunc(batch.Schema().Fields(), l.schema.Fields(), sameField) {
			return false, types.Errorf(types.DatatypeMismatch, "the Arrow batch after row %d does not have the reader's schema", l.rows)
		}
		l.at, l.size = 0, int(batch.NumRows())
	}
	return true, nil
}

func sameField(a, b arrow.Field) bool { return a.Name == b.Name && arrow.TypeEqual(a.Type, b.Type) }

func (l *loader) finish(builders []*vector.Builder, first, rows int) storage.Batch {
	columns := make([]*vector.Vector, len(l.columns))
	for i, in := range l.inputs {
		columns[in.ordinal] = builders[i].Finish()
	}
	for ordinal, column := range l.columns {
		if columns[ordinal] == nil {
			columns[ordinal] = vector.Repeat(column.Type, types.Null, rows)
		}
	}
	return storage.Batch{Columns: columns, Place: func(row int) string { return fmt.Sprintf("row %d", first+row+1) }}
}
