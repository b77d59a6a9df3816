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

	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// bufferSize keeps a small file from taking a large buffer.
func bufferSize(fileSize int64) int {
	const small, large = 8 << 10, 256 << 10
	if fileSize < large {
		return small
	}
	return large
}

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
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(bufferSize(size)),
		parquet.FileCompressionCodecs(tolerantCodecs()...))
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
	for _, group := range f.file.RowGroups() {
		rows = append(rows, group.NumRows())
	}
	return rows
}

// Read returns one column of one row group. Text keeps the file's dictionary codes.
func (f *File) Read(ctx context.Context, group, position int) (_ *vector.Vector, err error) {
	defer recoverDamage(&err)
	column, want := f.Columns[position], f.file.RowGroups()[group].NumRows()
	var values *vector.Vector
	if isCollection(column.field) {
		values, err = f.readCollection(ctx, group, column.field)
	} else {
		values, err = f.readLeaf(ctx, group, column.field, func(parquet.Page) {})
	}
	if err == nil && int64(values.Len()) != want {
		return nil, fmt.Errorf("it is damaged: row group %d should have %d values, but has %d", group+1, want, values.Len())
	}
	return values, err
}

// readLeaf returns a value or a NULL for each pair of levels in a column chunk, and shows visit each page.
func (f *File) readLeaf(ctx context.Context, group int, leaf *parquet.Column, visit func(parquet.Page)) (*vector.Vector, error) {
	stored, err := f.listPages(group, leaf)
	if err != nil {
		return nil, err
	}
	chunk := chunkReader{present: byte(leaf.MaxDefinitionLevel())}
	chunk.Type, chunk.decode = decoderFor(leaf.Type())
	if meta := &f.file.Metadata().RowGroups[group].Columns[leaf.Index()].MetaData; chunk.decode != nil && leaf.Depth() == 1 && !leaf.Repeated() && hasNarrowDeltas(meta, stored) {
		return f.readNarrowDeltas(ctx, chunk, parquet.LookupCompressionCodec(meta.Codec), stored)
	}
	pages := f.file.RowGroups()[group].ColumnChunks()[leaf.Index()].Pages()
	defer pages.Close() //nolint:errcheck // It only returns buffers to their pools.
	var parts []*vector.Vector
	for _, header := range stored {
		if ctx.Err() != nil {
			return nil, parallel.Canceled(ctx)
		}
		if !header.DataPageHeader.Valid && !header.DataPageHeaderV2.Valid {
			continue
		}
		page, err := pages.ReadPage()
		if err != nil {
			return nil, err
		}
		visit(page)
		part, err := chunk.read(page)
		parquet.Release(page)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	if len(parts) == 1 {
		return parts[0], nil
	}
	return vector.Concat(chunk.Type, parts...), nil
}

// chunkReader reads the pages of one column chunk, which share a dictionary.
type chunkReader struct {
	Type   types.Type
	decode decoder
	// present is the definition level of a value that is not NULL.
	present    byte
	dictionary *vector.Vector
}

func (c *chunkReader) read(page parquet.Page) (*vector.Vector, error) {
	rows, present := int(page.NumValues()), int(page.NumValues()-page.NumNulls())
	if present == 0 || c.decode == nil {
		return vector.Repeat(c.Type, types.Null, rows), nil
	}
	data := page.Data()
	if page.Dictionary() == nil {
		values, err := c.decode(data, present)
		if err != nil || present == rows {
			return values, err
		}
		return c.withNulls(values, nil, page.DefinitionLevels()), nil
	}
	if c.dictionary == nil {
		entries, err := c.decode(page.Dictionary().Page().Data(), page.Dictionary().Len())
		if err != nil {
			return nil, err
		}
		c.dictionary = entries
		if entries.Encoding() == vector.Extents {
			c.dictionary, _ = vector.NewDictionary(c.Type).Encode(entries, entries.Len())
		}
	}
	if present == rows {
		return c.dictionary.Gather(data.Int32()[:present]), nil
	}
	return c.withNulls(c.dictionary, data.Int32()[:present], page.DefinitionLevels()), nil
}

// withNulls spreads values over the rows that have one: in order, or those at the indexes if there are any.
func (c *chunkReader) withNulls(values *vector.Vector, indexes []int32, levels []byte) *vector.Vector {
	rows, nulls := make([]int32, len(levels)), make([]bool, len(levels))
	next := int32(0)
	for row, level := range levels {
		nulls[row] = level != c.present
		if nulls[row] {
			continue
		}
		rows[row] = next
		if indexes != nil {
			rows[row] = indexes[next]
		}
		next++
	}
	var gathered, labeled vector.Buffer
	return labeled.Relabel(gathered.Gather(values, rows), values.Type(), nulls).Retain()
}
