package storage

import (
	"slices"

	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/internal/pool"
	"github.com/riffle/riffle/vector"
)

const (
	// bulkRows is the size from which a load is worth several threads.
	bulkRows = 1024
	// maxSegmentRows is the size above which a batch is cut into several segments.
	maxSegmentRows = engine.SegmentRows * 3 / 2
)

// Insert appends rows to a table, given as a vector for each of its columns.
func (tx *Tx) Insert(name string, columns []*vector.Vector) error {
	_, err := tx.Load(name, SourceOf(Batch{Columns: columns}))
	return err
}

// Load appends a source's rows to a table, and returns their number. Values of another type than
// their column's are converted, and every constraint is checked.
func (tx *Tx) Load(name string, source Source) (rows int, err error) {
	err = tx.alter(name, func(old *Table) (*Table, error) {
		coders := newCoders(old)
		batches, err := tx.prepare(old, coders, source)
		if err != nil || len(batches) == 0 {
			return old, err
		}
		for _, batch := range batches {
			rows += batch.Rows()
		}
		worker := *tx
		if rows < bulkRows {
			worker.threads = 1
		}
		return worker.extend(old, coders, batches, rows)
	})
	if err != nil {
		return 0, err
	}
	return rows, nil
}

// prepare draws the source's batches, with each value checked and encoded.
func (tx *Tx) prepare(t *Table, coders []*coder, source Source) ([]Batch, error) {
	next := source.Map(func(batch Batch) (Batch, error) {
		batch, err := conform(t.schema, batch, tx.zone)
		for ordinal, column := range batch.Columns {
			batch.Columns[ordinal] = coders[ordinal].encode(column)
		}
		return batch, err
	})
	var batches []Batch
	dictionaries := dictionaryBytes(coders)
	err := parallel.Stream(tx.ctx, tx.threads, next, func(batch Batch) error {
		if batch.Rows() > 0 {
			batches = append(batches, batch)
		}
		before := dictionaries
		dictionaries = dictionaryBytes(coders)
		return tx.reserve(t, batch.size()+dictionaries-before)
	})
	return batches, err
}

// reserve counts the rows that are added to a table towards the statement's memory limit.
func (tx *Tx) reserve(t *Table, bytes int) error {
	return pool.From(tx.ctx).Reserve(tx.ctx, "adding rows to table "+t.schema.Name, bytes)
}

// extend returns the version of a table that has the batches' rows too.
func (tx *Tx) extend(old *Table, coders []*coder, batches []Batch, rows int) (*Table, error) {
	t := *old
	t.dictionaries = make([]*vector.Dictionary, len(coders))
	for ordinal, coder := range coders {
		t.dictionaries[ordinal] = coder.settle()
	}
	made := make([]segments, len(batches))
	err := parallel.Each(tx.ctx, tx.threads, len(batches), func(i int) error {
		for ordinal, coder := range coders {
			column := batches[i].Columns[ordinal]
			if err := tx.reserve(old, coder.growth(column)); err != nil {
				return err
			}
			batches[i].Columns[ordinal] = coder.finish(column)
		}
		made[i] = cut(batches[i])
		return nil
	})
	if err != nil {
		return nil, err
	}
	t.segments, err = old.segments.plus(tx.ctx, tx.threads, slices.Concat(made...))
	if err != nil {
		return nil, err
	}
	t.rows += rows
	t.orders, t.indexes = slices.Clone(old.orders), slices.Clone(old.indexes)
	if err := tx.check(newRows{table: &t, from: old.rows, batches: batches}); err != nil {
		return nil, err
	}
	return &t, t.followRows(tx.ctx, tx.threads)
}

// check goes in stages, since keys are checked with the help of orders, and foreign keys with that of keys and indexes.
func (tx *Tx) check(n newRows) error {
	t := n.table
	err := parallel.Each(tx.ctx, tx.threads, len(t.orders), func(i int) error {
		t.orders[i] = t.orders[i].extend(t.segments, n.from, t.rows)
		return nil
	})
	t.listOrderings()
	if err != nil {
		return err
	}
	err = parallel.Each(tx.ctx, tx.threads, len(t.indexes), func(i int) error { return tx.checkUnique(n, i) })
	if err == nil {
		err = tx.extendLookups(t, n.from)
	}
	for i := 0; i < len(t.schema.ForeignKeys) && err == nil; i++ {
		err = tx.checkReferences(n, t.schema.ForeignKeys[i])
	}
	return err
}

// cut makes a batch into segments of equal size, each with its narrowest widths.
func cut(batch Batch) segments {
	rows, count := batch.Rows(), 1
	if rows > maxSegmentRows {
		count = (rows + engine.SegmentRows - 1) / engine.SegmentRows
	}
	made := make(segments, count)
	for i := range made {
		from, to := i*rows/count, (i+1)*rows/count
		columns := make([]*vector.Vector, len(batch.Columns))
		for ordinal, column := range batch.Columns {
			columns[ordinal] = narrowest(column.Slice(from, to), count > 1)
		}
		made[i] = engine.NewSegment(to-from, columns)
	}
	return made
}

// narrowest returns v at its least width and with exact bounds. A part of a vector is always copied,
// so that it does not keep the whole alive.
func narrowest(v *vector.Vector, isPart bool) *vector.Vector {
	switch {
	case v.Encoding() == vector.Int128:
		return vector.FromDecimals(v.Type(), new(vector.Buffer).Digits(v), v.Nulls())
	case !v.Encoding().IsInt() || v.Dictionary() != nil:
		return v
	}
	lo, hi := v.IntRange()
	boundLo, boundHi := v.Bounds()
	halfLimit := int64(1) << (4*v.Encoding().Width() - 1)
	fitsHalf := v.Encoding() != vector.Int8 && lo >= -halfLimit && hi < halfLimit
	if !isPart && !fitsHalf && lo == boundLo && hi == boundHi {
		return v
	}
	switch v.Encoding() {
	case vector.Int8:
		return vector.FromInts(v.Type(), vector.Data[int8](v), v.Nulls())
	case vector.Int16:
		return vector.FromInts(v.Type(), vector.Data[int16](v), v.Nulls())
	case vector.Int32:
		return vector.FromInts(v.Type(), vector.Data[int32](v), v.Nulls())
	default:
		return vector.FromInts(v.Type(), vector.Data[int64](v), v.Nulls())
	}
}
