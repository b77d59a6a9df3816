package riffle

import (
	"context"
	"fmt"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/internal/govalue"
	"github.com/riffle/riffle/types"
)

// Appender gathers rows for a table, far faster than INSERT. They are in the table only after Flush.
// It is for one goroutine, and a table may have many.
type Appender struct {
	db     *DB
	schema *catalog.Schema
	// columns has room for room rows, and holds pending that are in no batch yet.
	columns       []*govalue.Column
	room, pending int
	batches       []storage.Batch
	// flushed and rows count the rows before and since the last Flush.
	flushed, rows int
}

// Appender returns an appender for the table of that exact name.
func (db *DB) Appender(table string) (*Appender, error) {
	store, err := db.openStore()
	if err != nil {
		return nil, err
	}
	stored, err := store.Snapshot().Stored(table)
	if err != nil {
		return nil, err
	}
	return newAppender(db, stored.Schema()), nil
}

func newAppender(db *DB, schema *catalog.Schema) *Appender {
	a, zone := &Appender{db: db, schema: schema}, db.Settings().TimeZone
	for _, column := range schema.Columns {
		a.columns = append(a.columns, govalue.NewColumn(column.Type, zone))
	}
	return a
}

// Append adds a row, with a value for each column as DB.Query takes them. After an error the
// appender is as it was.
func (a *Appender) Append(values ...any) error {
	if len(values) != len(a.columns) {
		return types.Errorf(types.InvalidParameter, "%s: table %q has %d columns, and the row has %d values", a.place(a.rows), a.schema.Name, len(a.columns), len(values))
	}
	if a.pending == a.room {
		a.makeRoom()
	}
	for i, column := range a.columns {
		if column.PutCommon(a.pending, values[i]) {
			continue
		}
		if err := a.convert(i, values[i]); err != nil {
			return err
		}
	}
	a.pending++
	a.rows++
	return nil
}

func (a *Appender) convert(ordinal int, value any) (err error) {
	defer guard(context.Background(), &err)
	if err := a.columns[ordinal].Put(a.pending, value); err != nil {
		return at(a.place(a.rows)+", column "+a.schema.Columns[ordinal].Name, err)
	}
	return nil
}

func (a *Appender) makeRoom() {
	if a.room == engine.SegmentRows {
		a.finishBatch()
		return
	}
	const leastRoom, growth = 16, 4
	a.room = min(max(growth*a.room, leastRoom), engine.SegmentRows)
	for _, column := range a.columns {
		column.Grow(a.room)
	}
}

func (a *Appender) place(row int) string { return fmt.Sprintf("row %d", a.flushed+row+1) }

func (a *Appender) finishBatch() {
	if a.pending == 0 {
		return
	}
	first := a.rows - a.pending
	batch := storage.Batch{Place: func(row int) string { return a.place(first + row) }}
	for _, column := range a.columns {
		batch.Columns = append(batch.Columns, column.Finish(a.pending))
	}
	a.batches, a.pending = append(a.batches, batch), 0
}

// Flush checks the rows so far against the table's constraints, and adds all of them or none.
// Either way the appender is then empty. Errors count rows from the first that it was ever given.
func (a *Appender) Flush(ctx context.Context) error {
	defer func() { a.batches, a.flushed, a.rows = nil, a.flushed+a.rows, 0 }()
	a.finishBatch()
	return a.db.Write(ctx, a.load)
}

func (a *Appender) load(tx *storage.Tx) error {
	_, err := tx.Load(a.schema.Name, storage.SourceOf(a.batches...))
	return err
}
