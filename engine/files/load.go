package files

import (
	"errors"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Copy appends a file's rows to a table, and returns their number. ordinals lists the columns that
// the file fills, the others being NULL, or is nil for all. progress may be nil.
func Copy(tx *storage.Tx, table string, ordinals []int, path string, options Options, progress Progress) (rows int, err error) {
	if err := options.check(); err != nil {
		return 0, err
	}
	found, ok := tx.Table(table)
	if !ok {
		return 0, types.Errorf(types.UndefinedTable, "table %q does not exist", table)
	}
	all := found.Schema().Columns
	wanted := all
	if ordinals != nil {
		wanted = make([]catalog.Column, len(ordinals))
		for i, ordinal := range ordinals {
			wanted[i] = all[ordinal]
		}
	}
	err = withReaders(tx, []string{path}, options, wanted, func(readers []reader) (err error) {
		source := concatenate(readers, wanted, newMeter(progress, path).start(table))
		if ordinals != nil {
			source = source.Map(func(batch storage.Batch) (storage.Batch, error) { return spread(batch, ordinals, all), nil })
		}
		rows, err = tx.Load(table, source)
		return err
	})
	return rows, err
}

func spread(batch storage.Batch, ordinals []int, all []catalog.Column) storage.Batch {
	columns := make([]*vector.Vector, len(all))
	for ordinal, column := range all {
		if i := slices.Index(ordinals, ordinal); i >= 0 {
			columns[ordinal] = batch.Columns[i]
		} else {
			columns[ordinal] = vector.Repeat(column.Type, types.Null, batch.Rows())
		}
	}
	batch.Columns = columns
	return batch
}

// withReaders opens files for load. If that fails and a file may be in another dialect than its
// start showed, load is tried once more.
func withReaders(tx *storage.Tx, paths []string, options Options, declared []catalog.Column, load func([]reader) error) error {
	readers := make([]reader, len(paths))
	for i, path := range paths {
		in, err := openInput(tx.Context(), tx.Threads(), path)
		if err != nil {
			return err
		}
		in.zone = tx.TimeZone()
		defer in.Close() //nolint:errcheck // The file is only read.
		if readers[i], err = in.reader(options, declared); err != nil {
			return err
		}
	}
	err := load(readers)
	for err != nil && slices.ContainsFunc(readers, reader.reconsider) {
		var again *types.Error
		if retried := load(readers); !errors.As(retried, &again) || again.State != types.BadFileFormat {
			err = retried
		}
	}
	return err
}

// concatenate gives the rows of each file in turn.
func concatenate(readers []reader, wanted []catalog.Column, advance func(int64)) storage.Source {
	current := storage.SourceOf()
	return func() (func() (storage.Batch, error), error) {
		for {
			read, err := current()
			if read != nil || err != nil || len(readers) == 0 {
				return read, err
			}
			if current, err = readers[0].source(wanted, advance); err != nil {
				return nil, err
			}
			readers = readers[1:]
		}
	}
}

// inferSchema takes the columns of the first file, with types that hold the values of all.
func inferSchema(name string, readers []reader) (*catalog.Schema, []string, error) {
	schema := &catalog.Schema{Name: name}
	var warnings []string
	for _, r := range readers {
		columns, left, err := r.columns()
		if err != nil {
			return nil, nil, err
		}
		if len(schema.Columns) == 0 {
			schema.Columns = slices.Clone(columns)
		}
		if len(warnings) == 0 {
			warnings = left
		}
		for _, column := range columns {
			ordinal, ok := schema.Ordinal(column.Name)
			if !ok {
				// Reading the first file then fails, with the column's name.
				schema.Columns = append(schema.Columns, column)
				continue
			}
			known := &schema.Columns[ordinal]
			known.Type, known.NotNull = commonType(known.Type, column.Type), known.NotNull && column.NotNull
		}
	}
	for i := range schema.Columns {
		if schema.Columns[i].Type == types.Unknown {
			schema.Columns[i].Type = types.Text
		}
	}
	return schema, warnings, nil
}

func commonType(a, b types.Type) types.Type {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a == b || a == types.Unknown || a.IsInteger() && b.IsInteger() || a.HasDate() && b.HasDate():
		return b
	case a.IsNumeric() && b.IsFloat():
		return types.Float64
	case a.IsNumeric() && b == types.Numeric:
		return b
	case a.IsNumeric() && b.IsNumeric():
		return types.Decimal(types.MaxPrecision, int(max(a.Scale, b.Scale)))
	}
	return types.Text
}
