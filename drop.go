package riffle

import (
	"fmt"
	"slices"

	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

func drop(tx *storage.Tx, statement *sql.Drop) error {
	if statement.Kind == sql.IndexObject {
		return dropIndexes(tx, statement)
	}
	names := slices.Compact(slices.Sorted(slices.Values(statement.Names)))
	views := dependentViews(tx.Snapshot, names)
	if len(views) > 0 && !statement.Cascade {
		return &types.Error{
			State:   types.DependentObjects,
			Message: fmt.Sprintf("cannot drop the %s, because view %q depends on it", statement.Kind, views[0]),
			Hint:    "CASCADE drops the views too",
		}
	}
	tables := names
	if statement.Kind == sql.ViewObject {
		tables, views = nil, append(views, names...)
	}
	for _, view := range views {
		if err := tx.DropView(view); err != nil {
			return err
		}
	}
	if statement.Cascade {
		for _, table := range tables {
			if err := tx.DropReferences(table); err != nil {
				return err
			}
		}
	}
	return tx.DropTable(tables...)
}

// dependentViews lists the other views that read any of names, directly or through one another.
func dependentViews(cat *storage.Snapshot, names []string) []string {
	readers := map[string][]string{}
	for _, view := range cat.Views() {
		// A view that no longer binds cannot be made any worse.
		if query, err := sql.BindQuery(view.SQL, cat); err == nil {
			for _, used := range query.Uses {
				readers[used] = append(readers[used], view.Name)
			}
		}
	}
	found := slices.Clone(names)
	for i := 0; i < len(found); i++ {
		for _, reader := range readers[found[i]] {
			if !slices.Contains(found, reader) {
				found = append(found, reader)
			}
		}
	}
	return found[len(names):]
}

func dropIndexes(tx *storage.Tx, statement *sql.Drop) error {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(statement.Names))) {
		if statement.IfExists && !tx.HasIndex(name) {
			continue
		}
		if err := tx.DropIndex(name); err != nil {
			return err
		}
	}
	return nil
}
