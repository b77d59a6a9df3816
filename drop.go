package riffle

import (
	"fmt"
	"maps"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

func (d *database) drop(tx *storage.Tx, statement *sql.Drop) error {
	if statement.Kind == sql.IndexObject {
		return d.dropIndexes(statement)
	}
	names := slices.Compact(slices.Sorted(slices.Values(statement.Names)))
	views := dependentViews(tx, names)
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
			tx.DropReferences(table)
		}
	}
	if err := tx.DropTable(tables...); err != nil {
		return err
	}
	maps.DeleteFunc(d.indexes, func(_ string, index *sql.CreateIndex) bool { return slices.Contains(tables, index.Table) })
	return nil
}

// dependentViews lists the other views that read any of names, directly or through one another.
func dependentViews(cat catalog.Catalog, names []string) []string {
	readers := map[string][]string{}
	for _, name := range cat.Names() {
		view, ok := cat.View(name)
		if !ok {
			continue
		}
		// A view that no longer binds cannot be made any worse.
		if query, err := sql.BindQuery(view.SQL, cat); err == nil {
			for _, used := range query.Uses {
				readers[used] = append(readers[used], name)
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

func (d *database) dropIndexes(statement *sql.Drop) error {
	for _, name := range statement.Names {
		switch index := d.indexes[name]; {
		case index == nil && !statement.IfExists:
			return types.Errorf(types.UndefinedObject, "index %q does not exist", name)
		case index != nil && index.Unique:
			return types.Errorf(types.FeatureNotSupported, "unique index %q is a key of table %q, and dropping a key is not supported", name, index.Table)
		}
	}
	for _, name := range statement.Names {
		delete(d.indexes, name)
	}
	return nil
}
