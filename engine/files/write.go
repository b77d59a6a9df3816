package files

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/engine/files/internal/parquetio"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/internal/wholefile"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// writer is a file of any format that is being written.
type writer interface {
	// Encode is called concurrently. The functions that it returns are called in the rows' order.
	Encode(columns []*vector.Vector) (write func() error, err error)
	Close() error
}

// Write writes rows to a file, which appears whole or not at all, and returns their number. The
// format comes from the options or else the file's name, and is otherwise CSV. Zero threads means one
// for each processor.
func Write(
	ctx context.Context, path string, columns []catalog.Column, source storage.Source, options Options, threads int,
) (rows int, err error) {
	if err := options.check(); err != nil {
		return 0, err
	}
	_, named := parseName(filepath.Base(path))
	options.Format = cmp.Or(options.Format, named, CSV)
	if options.Format != Parquet && strings.EqualFold(filepath.Ext(path), ".gz") {
		options.Compression = cmp.Or(options.Compression, "gzip")
	}
	err = replaceFile(path, func(out io.Writer) error {
		w, err := newWriter(out, columns, options)
		if err != nil {
			return err
		}
		if rows, err = writeRows(ctx, w, source, threads); err != nil {
			return err
		}
		return w.Close()
	})
	return rows, err
}

func newWriter(out io.Writer, columns []catalog.Column, options Options) (writer, error) {
	if options.Format != Parquet {
		return newTextWriter(out, columns, options)
	}
	if options != (Options{Format: Parquet, Compression: options.Compression, TimeZone: options.TimeZone}) {
		return nil, types.Errorf(types.InvalidParameter, "Parquet takes only the option COMPRESSION")
	}
	return parquetio.NewWriter(out, columns, options.Compression)
}

func writeRows(ctx context.Context, w writer, source storage.Source, threads int) (rows int, err error) {
	type encoded struct {
		rows   int
		writes []func() error
	}
	next := func() (func() (encoded, error), error) {
		read, err := source()
		if read == nil || err != nil {
			return nil, err
		}
		return func() (encoded, error) {
			batch, err := read()
			if err != nil {
				return encoded{}, err
			}
			parts := split(batch)
			e := encoded{rows: batch.Rows(), writes: make([]func() error, len(parts))}
			return e, parallel.Each(ctx, threads, len(parts), func(i int) (err error) {
				e.writes[i], err = w.Encode(parts[i])
				return err
			})
		}, nil
	}
	err = parallel.Stream(ctx, threads, next, func(e encoded) error {
		rows += e.rows
		for _, write := range e.writes {
			if err := write(); err != nil {
				return err
			}
		}
		return nil
	})
	return rows, err
}

// split cuts a batch into parts of a good size for a row group.
func split(batch storage.Batch) [][]*vector.Vector {
	const maxRows = 2 * engine.SegmentRows
	var parts [][]*vector.Vector
	for from := 0; from < batch.Rows(); from += maxRows {
		part := make([]*vector.Vector, len(batch.Columns))
		for i, column := range batch.Columns {
			part[i] = column.Slice(from, min(from+maxRows, batch.Rows()))
		}
		parts = append(parts, part)
	}
	return parts
}

// replaceFile writes a file whole or not at all, even if write panics.
func replaceFile(path string, write func(io.Writer) error) error {
	return inFile(path, wholefile.Stream(path, func(out io.Writer) error {
		return parallel.Catch(func() error { return write(out) })
	}))
}
