// Package parquetio moves flat columns between Parquet files and vectors, a page at a time.
package parquetio

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"

	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

const readBufferBytes = 256 << 10

// File is an open Parquet file. It is safe for concurrent use.
type File struct {
	Columns []Column
	file    *parquet.File
	data    io.ReaderAt
}

// Column is one of a file's top-level fields.
type Column struct {
	Name     string
	Type     types.Type
	Required bool
	// Nested columns have no type, and cannot be read.
	Nested bool

	leaf   int
	decode decoder
}

// Open reads a file's footer.
func Open(data io.ReaderAt, size int64) (_ *File, err error) {
	defer recoverDamage(&err)
	file, err := parquet.OpenFile(data, size,
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(readBufferBytes))
	if err != nil {
		return nil, fmt.Errorf("it is cut short, damaged or not Parquet (%w)", err)
	}
	f := &File{file: file, data: data}
	for _, field := range file.Root().Columns() {
		column := Column{Name: field.Name(), Required: field.Required(), Nested: !field.Leaf() || field.Repeated()}
		if !column.Nested {
			column.leaf = field.Index()
			column.Type, column.decode = decoderFor(field.Type())
		}
		f.Columns = append(f.Columns, column)
	}
	return f, nil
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
	column, rowGroup := f.Columns[position], f.file.RowGroups()[group]
	stored, err := f.listPages(group, column.leaf)
	if err != nil {
		return nil, err
	}
	if chunk := &f.file.Metadata().RowGroups[group].Columns[column.leaf].MetaData; column.decode != nil && hasNarrowDeltas(chunk, stored) {
		return f.readNarrowDeltas(ctx, column, parquet.LookupCompressionCodec(chunk.Codec), stored)
	}
	pages := rowGroup.ColumnChunks()[column.leaf].Pages()
	defer pages.Close() //nolint:errcheck // It only returns buffers to their pools.
	chunk := chunkReader{Column: column}
	var parts []*vector.Vector
	var rows int64
	for rows < rowGroup.NumRows() {
		if ctx.Err() != nil {
			return nil, parallel.Canceled(ctx)
		}
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		part, err := chunk.read(page)
		if parquet.Release(page); err != nil {
			return nil, err
		}
		parts, rows = append(parts, part), rows+int64(part.Len())
	}
	if rows != rowGroup.NumRows() {
		return nil, fmt.Errorf("it is damaged: row group %d should have %d values, but has %d", group+1, rowGroup.NumRows(), rows)
	}
	if len(parts) == 1 {
		return parts[0], nil
	}
	return vector.Concat(column.Type, parts...), nil
}

// chunkReader reads the pages of one column chunk, which share a dictionary.
type chunkReader struct {
	Column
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
		return withNulls(values, nil, page.DefinitionLevels()), nil
	}
	if c.dictionary == nil {
		entries, err := c.decode(page.Dictionary().Page().Data(), page.Dictionary().Len())
		if err != nil {
			return nil, err
		}
		if c.dictionary = entries; entries.Encoding() == vector.Extents {
			c.dictionary, _ = vector.NewDictionary(c.Type).Encode(entries, entries.Len())
		}
	}
	if present == rows {
		return c.dictionary.Gather(data.Int32()[:present]), nil
	}
	return withNulls(c.dictionary, data.Int32()[:present], page.DefinitionLevels()), nil
}

// withNulls spreads values over the rows whose level is 1: in order, or those at the indexes if there are any.
func withNulls(values *vector.Vector, indexes []int32, levels []byte) *vector.Vector {
	rows, nulls := make([]int32, len(levels)), make([]bool, len(levels))
	next := int32(0)
	for row, level := range levels {
		if nulls[row] = level == 0; level == 0 {
			continue
		}
		if rows[row] = next; indexes != nil {
			rows[row] = indexes[next]
		}
		next++
	}
	var gathered, labeled vector.Buffer
	return labeled.Relabel(gathered.Gather(values, rows), values.Type(), nulls).Retain()
}
