package files

import (
	"errors"
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Copy appends a file's rows to a table, and returns their number. ordinals lists the columns that
// the file fills, the others being NULL, or is nil for all. Warnings name lines that were passed over.
func Copy(tx *storage.Tx, table string, ordinals []int, path string, options Options) (rows int, warnings []string, err error) {
	if err := options.check(); err != nil {
		return 0, nil, err
	}
	found, ok := tx.Table(table)
	if !ok {
		return 0, nil, types.Errorf(types.UndefinedTable, "table %q does not exist", table)
	}
	all := found.Schema().Columns
	wanted := all
	if ordinals != nil {
		wanted = make([]catalog.Column, len(ordinals))
		for i, ordinal := range ordinals {
			wanted[i] = all[ordinal]
		}
	}
	warnings, err = withParts(tx, []listed{{path: path, copied: true}}, options, wanted, func(parts []*part) (err error) {
		source := concatenate(parts, wanted, func(int64) {})
		if ordinals != nil {
			source = source.Map(func(batch storage.Batch) (storage.Batch, error) {
				return spread(batch, ordinals, all, make([]types.Value, len(all))), nil
			})
		}
		rows, err = tx.Load(table, source)
		return err
	})
	return rows, warnings, err
}

// spread moves a batch's columns to those ordinals of all, and fills the others with their constants.
func spread(batch storage.Batch, ordinals []int, all []catalog.Column, constants []types.Value) storage.Batch {
	columns := make([]*vector.Vector, len(all))
	for i, ordinal := range ordinals {
		columns[ordinal] = batch.Columns[i]
	}
	for ordinal, column := range all {
		if columns[ordinal] == nil {
			columns[ordinal] = vector.Repeat(column.Type, constants[ordinal], batch.Rows())
		}
	}
	batch.Columns = columns
	return batch
}

// part is one of a table's files.
type part struct {
	reader
	listed
	zone *types.Zone
}

// withParts opens files for load. If that fails and a file may be in another dialect than its
// start showed, load is tried once more.
func withParts(tx *storage.Tx, files []listed, options Options, declared []catalog.Column, load func([]*part) error) (warnings []string, err error) {
	parts := make([]*part, len(files))
	err = parallel.Each(tx.Context(), tx.Threads(), len(files), func(i int) error {
		in, err := openInput(tx, system{options.FS}, files[i])
		if err != nil {
			return err
		}
		parts[i] = &part{listed: files[i], zone: in.zone}
		parts[i].reader, err = in.reader(options, files[i].withoutKeys(declared))
		return err
	})
	if err != nil {
		return nil, err
	}
	err = load(parts)
	for err != nil && slices.ContainsFunc(parts, (*part).reconsider) {
		var again *types.Error
		if retried := load(parts); !errors.As(retried, &again) || again.State != types.BadFileFormat {
			err = retried
		}
	}
	for _, p := range parts {
		warnings = append(warnings, p.warnings()...)
	}
	return warnings, err
}

// withoutKeys returns the columns that a file must hold itself.
func (l listed) withoutKeys(columns []catalog.Column) []catalog.Column {
	if len(l.keys) == 0 {
		return columns
	}
	return slices.DeleteFunc(slices.Clone(columns), func(c catalog.Column) bool {
		return slices.ContainsFunc(l.keys, func(key partitionKey) bool { return strings.EqualFold(key.name, c.Name) })
	})
}

// concatenate gives the rows of each file in turn.
func concatenate(parts []*part, wanted []catalog.Column, advance func(int64)) storage.Source {
	optional := optionalColumns(parts, wanted)
	current := storage.SourceOf()
	return func() (func() (storage.Batch, error), error) {
		for {
			read, err := current()
			if read != nil || err != nil || len(parts) == 0 {
				return read, err
			}
			current, err = parts[0].rows(wanted, optional, advance)
			if err != nil {
				return nil, err
			}
			parts = parts[1:]
		}
	}
}

// optionalColumns flags those that a part may lack. A column that no file has is a mistake, where one that some have is not.
func optionalColumns(parts []*part, wanted []catalog.Column) []bool {
	optional := make([]bool, len(wanted))
	for _, p := range parts {
		index := indexNames(p.names())
		for i, column := range wanted {
			_, found := index.find(column.Name)
			optional[i] = optional[i] || found && !column.NotNull
		}
	}
	return optional
}

// sources returns the wanted columns that the file must have itself, with their ordinals. The others are
// constants: those that its folders give, and NULL for the optional ones that it lacks.
func (p *part) sources(wanted []catalog.Column, optional []bool) (own []catalog.Column, ordinals []int, constants []types.Value, err error) {
	index, constants := indexNames(p.names()), make([]types.Value, len(wanted))
	// Writers of JSON leave out the keys of NULLs.
	_, omitsNulls := p.reader.(*jsonFile)
	named := slices.ContainsFunc(wanted, func(c catalog.Column) bool { _, ok := index.find(c.Name); return ok })
	for i, column := range wanted {
		if _, found := index.find(column.Name); !found {
			value, isKey, err := p.partitionValue(column)
			if err != nil {
				return nil, nil, nil, err
			}
			constants[i] = value
			if isKey || named && (optional[i] || omitsNulls && !column.NotNull) {
				continue
			}
		}
		ordinals, own = append(ordinals, i), append(own, column)
	}
	if len(own) == 0 {
		return nil, nil, nil, at(p.path, types.Errorf(types.UndefinedColumn, "the file has none of the table's columns"))
	}
	return own, ordinals, constants, nil
}

// rows reads the file's own columns, and adds the constants.
func (p *part) rows(wanted []catalog.Column, optional []bool, advance func(int64)) (storage.Source, error) {
	own, ordinals, constants, err := p.sources(wanted, optional)
	if err != nil {
		return nil, err
	}
	source, err := p.source(own, advance)
	if err != nil || len(own) == len(wanted) {
		return source, err
	}
	return source.Map(func(batch storage.Batch) (storage.Batch, error) {
		return spread(batch, ordinals, wanted, constants), nil
	}), nil
}
