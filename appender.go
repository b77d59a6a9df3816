package riffle

import (
	"context"
	"fmt"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/internal/govalue"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Appender gathers rows for a table, far faster than INSERT. They are in the table only after Flush.
// It is for one goroutine, and a table may have many.
type Appender struct {
	db       *DB
	zone     *types.Zone
	schema   *catalog.Schema
	row      []types.Value
	builders []*vector.Builder
	batches  []storage.Batch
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
	a := &Appender{db: db, zone: db.Settings().TimeZone, schema: schema, row: make([]types.Value, len(schema.Columns))}
	for _, column := range schema.Columns {
		a.builders = append(a.builders, vector.NewBuilder(column.Type))
	}
	return a
}

// Append adds a row, with a value for each column as DB.Query takes them. After an error the
// appender is as it was.
func (a *Appender) Append(values ...any) error {
	common := len(values) == len(a.builders)
	for i := 0; i < len(values) && common; i++ {
		common = govalue.IsCommon(values[i], a.schema.Columns[i].Type.Kind, a.zone)
	}
	if common {
		for i, value := range values {
			govalue.AppendCommon(a.builders[i], value)
		}
	} else if err := a.convertAndAppend(values); err != nil {
		return err
	}
	a.rows++
	if a.builders[0].Len() == engine.SegmentRows {
		a.finishBatch()
	}
	return nil
}

func (a *Appender) convertAndAppend(values []any) (err error) {
	defer guard(context.Background(), &err)
	if len(values) != len(a.row) {
		return types.Errorf(types.InvalidParameter, "%s: table %q has %d columns, and the row has %d values", a.place(a.rows), a.schema.Name, len(a.row), len(values))
	}
	for i, column := range a.schema.Columns {
		a.row[i], err = govalue.Store(values[i], column.Type, a.zone)
		if err == nil && len(a.row[i].Text()) > vector.MaxStringLength {
			err = types.Errorf(types.LimitExceeded, "a value may have %d bytes at most", vector.MaxStringLength)
		}
		if err != nil {
			return at(a.place(a.rows)+", column "+column.Name, err)
		}
	}
	for i, value := range a.row {
		a.builders[i].Append(value)
	}
	return nil
}

func (a *Appender) place(row int) string { return fmt.Sprintf("row %d", a.flushed+row+1) }

func (a *Appender) finishBatch() {
	first := a.rows - a.builders[0].Len()
	batch := storage.Batch{Place: func(row int) string { return a.place(first + row) }}
	for _, builder := range a.builders {
		batch.Columns = append(batch.Columns, builder.Finish())
	}
	a.batches = append(a.batches, batch)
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
