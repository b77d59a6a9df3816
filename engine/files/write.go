package files

import (
	"cmp"
	"context"
	"io"
	"path/filepath"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/engine/files/internal/parquetio"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/internal/pool"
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
	named := parseName(filepath.Base(path))
	if err := named.refusal(path); err != nil && options.Format == "" {
		return 0, err
	}
	options.Format = cmp.Or(options.Format, named.format, CSV)
	if options.Format != Parquet {
		options.Compression = cmp.Or(options.Compression, named.compression)
	} else {
		groupBytes, err := reserveGroups(ctx, threads)
		if err != nil {
			return 0, err
		}
		source = regroup(source, groupBytes)
	}
	err = replaceFile(ctx, path, func(out io.Writer) error {
		var first storage.Batch
		if options.Format == Parquet {
			first, source, err = peek(source)
			if err != nil {
				return err
			}
		}
		w, err := newWriter(out, columns, first, options)
		if err != nil {
			return err
		}
		rows, err = writeRows(ctx, w, source, threads)
		if err != nil {
			return err
		}
		return w.Close()
	})
	return rows, err
}

// peek returns a source's first batch, if any, and the source of all its batches.
func peek(source storage.Source) (first storage.Batch, all storage.Source, err error) {
	read, err := source()
	if read == nil || err != nil {
		return first, storage.SourceOf(), err
	}
	first, err = read()
	next := storage.SourceOf(first)
	return first, func() (func() (storage.Batch, error), error) {
		current := next
		next = source
		return current()
	}, err
}

func newWriter(out io.Writer, columns []catalog.Column, first storage.Batch, options Options) (writer, error) {
	switch {
	case options.Format != Parquet && options.Format != JSONL:
		return newTextWriter(out, columns, options)
	case options != Options{Format: options.Format, Compression: options.Compression, TimeZone: options.TimeZone}:
		return nil, types.Errorf(types.InvalidParameter, "the format %s takes only the option COMPRESSION", options.Format)
	case options.Format == JSONL:
		return newJSONWriter(out, columns, options)
	}
	return parquetio.NewWriter(out, columns, first.Columns, options.Compression)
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

// A row group is closed at groupRows, or at up to mostGroupBytes of values.
const (
	groupRows      = 2 * engine.SegmentRows
	mostGroupBytes = 64 << 20
)

// reserveGroups returns the size of row groups with which a writer stays within a part of the memory limit, and reserves that part.
// Each thread has two groups in hand, in several forms.
func reserveGroups(ctx context.Context, threads int) (groupBytes int, err error) {
	const share, copiesPerThread = 4, 6
	claim, copies := pool.From(ctx), copiesPerThread*parallel.Threads(threads)
	if claim == nil {
		return mostGroupBytes, nil
	}
	groupBytes = int(min(max(claim.Limit(), pool.Working)/share/int64(copies), mostGroupBytes))
	return groupBytes, claim.Reserve(ctx, "writing a file", groupBytes*copies)
}

// regroup joins small batches, such as a query gives, into ones that fill a row group.
func regroup(source storage.Source, groupBytes int) storage.Source {
	var left []*vector.Vector
	ended := false
	return func() (func() (storage.Batch, error), error) {
		var pieces [][]*vector.Vector
		for rows, size := 0, 0; rows < groupRows && size < groupBytes && !ended; {
			batch := storage.Batch{Columns: left}
			left = nil
			if batch.Rows() == 0 {
				read, err := source()
				ended = read == nil
				if !ended && err == nil {
					batch, err = read()
				}
				if err != nil {
					return nil, err
				}
			}
			taken := min(batch.Rows(), groupRows-rows)
			if taken == 0 {
				continue
			}
			piece := make([]*vector.Vector, len(batch.Columns))
			for i, column := range batch.Columns {
				piece[i], left = column.Slice(0, taken), append(left, column.Slice(taken, column.Len()))
				size += piece[i].Size()
			}
			pieces, rows = append(pieces, piece), rows+taken
		}
		if pieces == nil {
			return nil, nil
		}
		return func() (storage.Batch, error) { return join(pieces), nil }, nil
	}
}

func join(pieces [][]*vector.Vector) (batch storage.Batch) {
	parts := make([]*vector.Vector, len(pieces))
	for ordinal, first := range pieces[0] {
		for i, piece := range pieces {
			parts[i] = piece[ordinal]
		}
		batch.Columns = append(batch.Columns, vector.Concat(first.Type(), parts...))
	}
	return batch
}

// split cuts a large batch into parts that threads can share.
func split(batch storage.Batch) [][]*vector.Vector {
	var parts [][]*vector.Vector
	for from := 0; from < batch.Rows(); from += groupRows {
		part := make([]*vector.Vector, len(batch.Columns))
		for i, column := range batch.Columns {
			part[i] = column.Slice(from, min(from+groupRows, batch.Rows()))
		}
		parts = append(parts, part)
	}
	return parts
}

// replaceFile writes a file whole or not at all, even if write panics.
func replaceFile(ctx context.Context, path string, write func(io.Writer) error) error {
	return inFile(path, wholefile.StreamContext(ctx, path, func(out io.Writer) error {
		return parallel.Catch(func() error { return write(out) })
	}))
}
