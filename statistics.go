package riffle

import (
	"context"

	"github.com/riffle/riffle/catalog/statistics"
	"github.com/riffle/riffle/engine/storage"
)

// ImportStatistics adds the tables and views of a file, which statistics.Describe makes from a
// Catalog. Queries on such a table can be planned, but not run. A table that exists keeps its
// rows, and is planned by the file's statistics until it gains more.
func (db *DB) ImportStatistics(ctx context.Context, file *statistics.File) error {
	return db.Write(ctx, func(tx *storage.Tx) error { return tx.ImportStatistics(file) })
}
