package files

import (
	"fmt"
	"math"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/files/internal/parquetio"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

type parquetFile struct {
	*input
	file   *parquetio.File
	header []string
}

func openParquet(in *input) (*parquetFile, error) {
	file, err := parquetio.Open(in, in.size)
	if err != nil {
		return nil, inFile(in.path, err)
	}
	f := &parquetFile{input: in, file: file}
	for _, column := range file.Columns {
		f.header = append(f.header, column.Name)
	}
	return f, nil
}

func (f *parquetFile) reconsider() bool { return false }

func (f *parquetFile) warnings() []string { return nil }

func (f *parquetFile) names() []string { return f.header }

func (f *parquetFile) columns() (columns []fileColumn, warnings []string, err error) {
	for i, name := range columnNames(f.header) {
		stored := f.file.Columns[i]
		column := catalog.Column{Name: name, Alias: alias(stored.Name, name), Type: stored.Type, NotNull: stored.Required}
		if stored.Path != stored.Name {
			column.Alias = stored.Path
		}
		columns = append(columns, fileColumn{Column: column, empty: stored.Empty})
	}
	return columns, nil, nil
}

// source gives the file's own types, which storage converts to the table's.
func (f *parquetFile) source(wanted []catalog.Column, advance func(int64)) (storage.Source, error) {
	positions, missing := matchColumns(f.header, wanted)
	if missing != nil {
		return nil, at(f.path, missing)
	}
	groups := f.file.Groups()
	// With few row groups, the threads share out columns too.
	threads := (f.threads + len(groups) - 1) / max(len(groups), 1)
	next, rows, path := 0, int64(0), f.path
	return func() (func() (storage.Batch, error), error) {
		if next == len(groups) {
			advance(f.size - f.size/int64(max(next, 1))*int64(next))
			return nil, nil
		}
		group, before := next, rows
		next, rows = next+1, rows+groups[group]
		advance(f.size / int64(len(groups)))
		return func() (storage.Batch, error) {
			batch := storage.Batch{
				Columns: make([]*vector.Vector, len(positions)),
				Place:   func(row int) string { return fmt.Sprintf("%s, row %d", path, before+int64(row)+1) },
			}
			return batch, parallel.Each(f.ctx, max(threads, 1), len(positions), func(i int) (err error) {
				batch.Columns[i], err = f.file.Read(f.ctx, group, positions[i], parquetio.OwnCodes)
				if err == nil {
					batch.Columns[i], err = prepare(batch.Columns[i], wanted[i].Type)
				}
				return inFile(fmt.Sprintf("%s, column %s", path, wanted[i].Name), err)
			})
		}, nil
	}, nil
}

// prepare readies values for conversion to another type. Mere NULLs convert to any, and an integer must not be rounded.
func prepare(values *vector.Vector, t types.Type) (*vector.Vector, error) {
	if values.Type() == t {
		return values, nil
	}
	mayRound, onlyNulls := values.Type() == types.Int64 && t == types.Float64, true
	for row := 0; row < values.Len() && (onlyNulls || mayRound); row++ {
		if values.IsNull(row) {
			continue
		}
		onlyNulls = false
		if !mayRound {
			break
		}
		if x := values.Int(row); float64(x) >= math.MaxInt64 || int64(float64(x)) != x {
			return nil, hinted(types.Errorf(types.DatatypeMismatch, "%d would be rounded in a column of type %s", x, t),
				"declare the column as numeric in %s", SchemaFile)
		}
	}
	if onlyNulls {
		return vector.Repeat(t, types.Null, values.Len()), nil
	}
	return values, nil
}
