package riffle

import (
	"context"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/storage"
)

// Attach lets queries read tables whose rows are kept elsewhere, all of them or none. Each is a
// catalog.Connector or an engine.Table. DROP TABLE detaches one.
func (db *DB) Attach(ctx context.Context, tables ...catalog.Table) error {
	return db.Write(ctx, func(tx *storage.Tx) error {
		for _, table := range tables {
			if err := tx.Attach(table); err != nil {
				return err
			}
		}
		return nil
	})
}
