package riffle

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// change runs a statement that changes the store, which was bound against the snapshot seen.
func (e *execution) change(store *storage.Store, seen *storage.Snapshot, first sql.Bound) (*Result, error) {
	if err := e.db.checkWritable(); err != nil {
		return nil, err
	}
	result := &Result{}
	err := store.Write(e.ctx, e.settings.Threads, func(tx *storage.Tx) error {
		e.warnings = nil
		tx.SetTimeZone(e.settings.TimeZone)
		bound, err := e.lockAndBind(tx, seen, first)
		if err != nil {
			return err
		}
		switch bound := bound.(type) {
		case *sql.Insert:
			result.Command = "INSERT"
			result.Written, err = e.insert(tx, bound.Table, bound.Rows)
		case *sql.Update:
			result.Command = "UPDATE"
			result.Written, err = e.changeRows(tx, bound.Table, bound.Columns, bound.Rows)
		case *sql.Delete:
			result.Command = "DELETE"
			result.Written, err = e.changeRows(tx, bound.Table, nil, bound.Rows)
		case *sql.Truncate:
			result.Command, err = "TRUNCATE TABLE", tx.Truncate(bound.Tables, bound.Cascade)
		case *sql.CopyFrom:
			result.Command = "COPY"
			result.Written, err = e.copyFrom(tx, bound)
		case *sql.CreateTable:
			result.Command = "CREATE TABLE"
			result.Written, err = e.createTable(tx, bound)
		case *sql.AlterTable:
			result.Command, err = "ALTER TABLE", addKeys(tx, bound.Schema)
		case *sql.CreateView:
			result.Command, err = "CREATE VIEW", createView(tx, bound)
		case *sql.CreateIndex:
			result.Command, err = "CREATE INDEX", e.db.createIndexes(tx, bound)
		case *sql.Drop:
			result.Command = "DROP " + strings.ToUpper(string(bound.Kind))
			err = drop(tx, bound)
		default:
			err = types.Errorf(types.FeatureNotSupported, "a statement of type %T cannot be run", bound)
		}
		return err
	})
	return result, err
}

func (e *execution) insert(tx *storage.Tx, table string, query *sql.Query) (int, error) {
	rows, err := e.query(query)
	if err != nil {
		return 0, err
	}
	return tx.Load(table, rows.source())
}

// changeRows gives some columns new values in the rows whose positions a query gives first. With no columns it deletes them.
func (e *execution) changeRows(tx *storage.Tx, table string, ordinals []int, query *sql.Query) (int, error) {
	if _, err := tx.Stored(table); err != nil {
		return 0, err
	}
	rows, err := e.query(query)
	if err != nil || rows.Len() == 0 {
		return 0, err
	}
	columns := make([]*vector.Vector, len(rows.Types))
	for i := range columns {
		parts := make([]*vector.Vector, len(rows.chunks))
		for j, chunk := range rows.chunks {
			parts[j] = chunk.Columns[i]
		}
		columns[i] = vector.Concat(rows.Types[i], parts...)
	}
	positions := make([]int64, rows.Len())
	columns[0].CopyInts(positions)
	if ordinals == nil {
		return len(positions), tx.Delete(table, positions)
	}
	return len(positions), tx.Set(table, positions, ordinals, columns[1:])
}

// source joins the result's small chunks, as they are drawn, into batches of about a segment. It uses them up.
func (r *Result) source() storage.Source {
	rest := r.chunks
	return func() (func() (storage.Batch, error), error) {
		count, rows := 0, 0
		for ; count < len(rest) && rows < engine.SegmentRows; count++ {
			rows += storage.Batch{Columns: rest[count].Columns}.Rows()
		}
		if count == 0 {
			return nil, nil
		}
		chunks := rest[:count]
		rest = rest[count:]
		return func() (storage.Batch, error) {
			batch, parts := storage.Batch{Columns: make([]*vector.Vector, len(r.Types))}, make([]*vector.Vector, len(chunks))
			for i, t := range r.Types {
				for j, chunk := range chunks {
					parts[j] = chunk.Columns[i]
				}
				batch.Columns[i] = vector.Concat(t, parts...)
			}
			clear(chunks)
			return batch, nil
		}, nil
	}
}

func (e *execution) createTable(tx *storage.Tx, statement *sql.CreateTable) (int, error) {
	if statement.Temporary {
		if err := reserve(tx, statement.Schema.Name); err != nil {
			return 0, err
		}
	}
	if err := tx.Lock(statement.Schema.Name); err != nil {
		return 0, err
	}
	if statement.IfNotExists && tx.Has(statement.Schema.Name) {
		return 0, nil
	}
	if err := tx.CreateTable(statement.Schema); err != nil || statement.Rows == nil {
		return 0, err
	}
	return e.insert(tx, statement.Schema.Name, statement.Rows)
}

// reserve frees a name for a temporary object. Views find their tables by name, so none may be
// reading what that hides.
func reserve(tx *storage.Tx, name string) error {
	if tx.Has(name) && !tx.IsTemporary(name) {
		if views := dependentViews(tx.Snapshot, []string{name}); len(views) > 0 {
			return types.Errorf(types.DuplicateTable, "%q already exists, and a temporary one cannot hide it because view %q reads it", name, views[0])
		}
	}
	tx.Reserve(name)
	return nil
}

// addKeys adds the keys that altered lists after the table's present ones.
func addKeys(tx *storage.Tx, altered *catalog.Schema) error {
	table, _ := tx.Table(altered.Name)
	present := table.Schema()
	for _, key := range altered.Keys[len(present.Keys):] {
		if err := tx.AddKey(altered.Name, key); err != nil {
			return err
		}
	}
	for _, key := range altered.ForeignKeys[len(present.ForeignKeys):] {
		if err := tx.AddForeignKey(altered.Name, key); err != nil {
			return err
		}
	}
	return nil
}

func createView(tx *storage.Tx, statement *sql.CreateView) error {
	if statement.Temporary || slices.ContainsFunc(statement.Uses, tx.IsTemporary) {
		if slices.Contains(statement.Uses, statement.View.Name) && !tx.IsTemporary(statement.View.Name) {
			return types.Errorf(types.DuplicateTable, "%q already exists, and a temporary view that reads it cannot hide it", statement.View.Name)
		}
		if err := reserve(tx, statement.View.Name); err != nil {
			return err
		}
	}
	name := statement.View.Name
	if _, replaces := tx.View(name); replaces && statement.Replace {
		for _, view := range append(dependentViews(tx.Snapshot, []string{name}), name) {
			if slices.Contains(statement.Uses, view) {
				return types.Errorf(types.InvalidDefinition, "view %q would be defined by itself", name)
			}
		}
	}
	return tx.CreateView(statement.View, statement.Replace)
}

func (*database) createIndexes(tx *storage.Tx, indexes ...*sql.CreateIndex) error {
	for _, index := range indexes {
		if index.IfNotExists && tx.HasIndex(index.Name) {
			continue
		}
		if err := tx.CreateIndex(index.Table, storage.Index{Name: index.Name, Columns: index.Columns, Unique: index.Unique}); err != nil {
			return err
		}
	}
	return nil
}
