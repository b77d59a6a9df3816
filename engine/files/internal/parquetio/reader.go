// Package parquetio moves columns between Parquet files and vectors, a page at a time.
package parquetio

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// File is an open Parquet file. It is safe for concurrent use.
type File struct {
	Columns []Column
	file    *parquet.File
	data    io.ReaderAt
}

// Column is a top-level field, or a field of a struct. A list or a map is one column, of its JSON text.
type Column struct {
	// Name joins the names of a field and of the structs around it with underscores, and Path with dots.
	Name, Path string
	Type       types.Type
	Required   bool
	// Empty is set when the file's statistics say that there are only NULLs.
	Empty bool

	field *parquet.Column
	// decode is nil for a list or a map, and for the type whose values are all NULL.
	decode decoder
}

// Open reads a file's footer.
func Open(data io.ReaderAt, size int64) (_ *File, err error) {
	defer recoverDamage(&err)
	file, err := parquet.OpenFile(data, size,
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, fmt.Errorf("it is cut short, damaged or not Parquet (%w)", err)
	}
	f := &File{file: file, data: data}
	f.addFields(file.Root())
	return f, nil
}

func (f *File) addFields(group *parquet.Column) {
	for _, field := range group.Columns() {
		column := Column{Name: strings.Join(field.Path(), "_"), Path: strings.Join(field.Path(), "."), Type: types.Text, field: field}
		switch {
		case isCollection(field):
		case !field.Leaf():
			f.addFields(field)
			continue
		default:
			column.Type, column.decode = decoderFor(field.Type())
			column.Required = field.MaxDefinitionLevel() == 0
			column.Empty = column.decode == nil || !slices.ContainsFunc(f.file.Metadata().RowGroups, func(group format.RowGroup) bool {
				return group.Columns[field.Index()].MetaData.Statistics.NullCount != group.NumRows
			})
		}
		f.Columns = append(f.Columns, column)
	}
}

// recoverDamage is needed because the library trusts parts of a file, and panics when they are wrong.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("it is damaged (%v)", cause)
	}
}

// Groups returns the number of rows in each row group.
func (f *File) Groups() []int64 {
	var rows []int64
	for _, group := range f.file.Metadata().RowGroups {
		rows = append(rows, group.NumRows)
	}
	return rows
}

// Coder gives the entries of a dictionary of text the form in which its rows should be, such as codes.
type Coder func(entries *vector.Vector) *vector.Vector

// OwnCodes is the Coder that gives each row group a dictionary of its own.
func OwnCodes(entries *vector.Vector) *vector.Vector {
	coded, _ := vector.NewDictionary(entries.Type()).Encode(entries, entries.Len())
	return coded
}

// Read returns one column of one row group.
func (f *File) Read(ctx context.Context, group, position int, coder Coder) (_ *vector.Vector, err error) {
	defer recoverDamage(&err)
	column, want := f.Columns[position], f.file.Metadata().RowGroups[group].NumRows
	var values *vector.Vector
	if isCollection(column.field) {
		values, err = f.readCollection(ctx, group, column.field)
	} else {
		values, err = f.readLeaf(ctx, group, column.field, coder, nil)
	}
	if err == nil && int64(values.Len()) != want {
		return nil, fmt.Errorf("it is damaged: row group %d should have %d values, but has %d", group+1, want, values.Len())
	}
	return values, err
}
