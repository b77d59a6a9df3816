package riffle

import (
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

// snapshot returns the tables as the session sees them.
func (db *DB) snapshot(store *storage.Store) *storage.Snapshot {
	if pinned := db.pinned.Load(); pinned != nil {
		return pinned
	}
	return store.Snapshot()
}

// transaction begins a read-only transaction on a snapshot, or ends any.
func (db *DB) transaction(statement *sql.Transaction, snapshot *storage.Snapshot) *Result {
	if !statement.Begin {
		db.pinned.Store(nil)
		return &Result{Command: "COMMIT"}
	}
	db.pinned.Store(snapshot)
	return &Result{Command: "BEGIN"}
}

const readOnlyTransaction types.State = "25006"

func (db *DB) checkWritable() error {
	if db.pinned.Load() == nil {
		return nil
	}
	return &types.Error{State: readOnlyTransaction, Message: "nothing can be changed in a read-only transaction", Hint: "end it with COMMIT"}
}
