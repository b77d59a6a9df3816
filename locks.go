package riffle

import (
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/sql"
)

// lockAndBind locks what a statement changes, and binds it again if another writer has published since it was bound.
func (e *execution) lockAndBind(tx *storage.Tx, seen *storage.Snapshot, bound sql.Bound) (sql.Bound, error) {
	// An unquoted name may match another table the second time, which is then locked in its turn.
	for {
		err := lockTargets(tx, bound)
		if err != nil || tx.Same(seen) {
			return bound, err
		}
		seen = tx.In(e.settings.TimeZone)
		bound, err = sql.BindValues(e.ctx, e.parsed, seen, e.args...)
		if err != nil {
			return nil, err
		}
	}
}

// lockTargets locks what must stay as a statement was bound to it.
func lockTargets(tx *storage.Tx, bound sql.Bound) error {
	switch bound := bound.(type) {
	case *sql.Insert:
		return tx.Lock(bound.Table)
	case *sql.Update:
		return tx.Lock(bound.Table)
	case *sql.Delete:
		return tx.Lock(bound.Table)
	case *sql.CopyFrom:
		return tx.Lock(bound.Table)
	case *sql.Truncate:
		return lockAll(tx, bound.Tables)
	case *sql.CreateTable:
		return lockKeys(tx, bound.Schema, !bound.Temporary)
	case *sql.AlterTable:
		return lockKeys(tx, bound.Schema, true)
	case *sql.CreateIndex:
		return tx.Lock(bound.Table)
	case *sql.CreateView:
		return tx.LockViews()
	case *sql.Drop:
		if bound.Kind == sql.IndexObject {
			return nil
		}
		if err := lockAll(tx, bound.Names); err != nil {
			return err
		}
		return tx.LockViews()
	}
	return nil
}

// lockKeys locks the tables that a schema refers to, and with own set its table too.
func lockKeys(tx *storage.Tx, schema *catalog.Schema, own bool) error {
	var names []string
	if own {
		names = append(names, schema.Name)
	}
	for _, key := range schema.ForeignKeys {
		names = append(names, key.Parent)
	}
	return lockAll(tx, names)
}

func lockAll(tx *storage.Tx, names []string) error {
	for _, name := range names {
		if err := tx.Lock(name); err != nil {
			return err
		}
	}
	return nil
}
