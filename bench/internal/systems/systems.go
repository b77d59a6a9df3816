// Package systems starts other databases, gives them Riffle's tables, and runs queries on them.
package systems

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/files"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/types"
)

// System is another database, which runs queries as they were written or as Riffle rewrote them.
type System interface {
	// Version names the system and its release.
	Version() string
	// Load replaces the system's tables with those of db.
	Load(ctx context.Context, db *riffle.DB) error
	// Steer goes back to the system's defaults, and then runs some SET statements. With original set, the
	// system also reads a query as Riffle would, as far as its settings go.
	Steer(ctx context.Context, settings []string, original bool) error
	// Query gives an error with an SQLSTATE where the system says enough, and QueryCanceled past the limit.
	Query(ctx context.Context, text string, limit time.Duration) ([][]types.Value, time.Duration, error)
	Close()
}

// SchemasOf lists the tables, leaving out views.
func SchemasOf(db *riffle.DB) (schemas []*catalog.Schema) {
	snapshot := db.Catalog()
	for _, name := range snapshot.Names() {
		if table, ok := snapshot.Table(name); ok {
			schemas = append(schemas, table.Schema())
		}
	}
	return schemas
}

// WriteTable writes a table to a file in dir. Intervals go as text, since Parquet's cannot be negative.
func WriteTable(ctx context.Context, db *riffle.DB, schema *catalog.Schema, dir, extension string) (string, error) {
	items := make([]string, len(schema.Columns))
	for i, column := range schema.Columns {
		items[i] = Quote(column.Name, `"`)
		if column.Type == types.Interval {
			items[i] = fmt.Sprintf("CAST(%s AS text) AS %[1]s", items[i])
		}
	}
	rows, err := db.Stream(ctx, fmt.Sprintf("SELECT %s FROM %s", strings.Join(items, ", "), Quote(schema.Name, `"`)))
	if err != nil {
		return "", err
	}
	defer rows.Close()
	columns := make([]catalog.Column, len(items))
	for i := range columns {
		columns[i] = catalog.Column{Name: rows.Columns[i], Type: rows.Types[i]}
	}
	source := func() (func() (storage.Batch, error), error) {
		chunk, more := rows.NextChunk()
		if !more {
			return nil, rows.Err()
		}
		return func() (storage.Batch, error) { return storage.Batch{Columns: chunk.Columns}, nil }, nil
	}
	path := filepath.Join(dir, schema.Name+extension)
	_, err = files.Write(ctx, path, columns, source, files.Options{}, 0)
	return path, err
}

// StateByWords gives an error the state of the first of some words that its message holds.
func StateByWords(err error, states map[types.State][]string) error {
	for state, words := range states {
		for _, word := range words {
			if strings.Contains(err.Error(), word) {
				return &types.Error{State: state, Message: err.Error(), Cause: err}
			}
		}
	}
	return &types.Error{State: types.InternalError, Message: err.Error(), Cause: err}
}

// Quote puts text between two marks, doubling those inside.
func Quote(text, mark string) string { return mark + strings.ReplaceAll(text, mark, mark+mark) + mark }
