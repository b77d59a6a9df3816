package files

import (
	"fmt"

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

func (f *parquetFile) columns() (columns []catalog.Column, warnings []string, err error) {
	for i, name := range columnNames(f.header) {
		if column := f.file.Columns[i]; column.Nested {
			warnings = append(warnings, f.refusal(i).Message+", so it is left out")
		} else {
			columns = append(columns, catalog.Column{Name: name, Alias: alias(column.Name, name), Type: column.Type, NotNull: column.Required})
		}
	}
	return columns, warnings, nil
}

func (f *parquetFile) refusal(position int) *types.Error {
	return at(f.path, types.Errorf(types.FeatureNotSupported,
		"column %q is nested (a list, map or struct), which is not supported", f.header[position]))
}

// source gives the file's own types, which storage converts to the table's.
func (f *parquetFile) source(wanted []catalog.Column, advance func(int64)) (storage.Source, error) {
	positions, missing := matchColumns(f.header, wanted)
	if missing != nil {
		return nil, at(f.path, missing)
	}
	for _, position := range positions {
		if f.file.Columns[position].Nested {
			return nil, f.refusal(position)
		}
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
				batch.Columns[i], err = f.file.Read(f.ctx, group, positions[i])
				return inFile(fmt.Sprintf("%s, column %s", path, wanted[i].Name), err)
			})
		}, nil
	}, nil
}
