package storage

import (
	"fmt"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/spelling"
	"github.com/riffle/riffle/types"
)

// CreateTable adds an empty table. The parents of its foreign keys must exist, unless it is its own.
func (tx *Tx) CreateTable(schema *catalog.Schema) error {
	if err := tx.lockFree(schema.Name); err != nil {
		return err
	}
	if err := checkColumns(schema); err != nil {
		return err
	}
	table := newTable(&catalog.Schema{Name: schema.Name, Columns: slices.Clone(schema.Columns)}, tx.layerOf(schema.Name))
	var err error
	for _, key := range schema.Keys {
		table, err = tx.withKey(table, key)
		if err != nil {
			return err
		}
	}
	for _, key := range schema.ForeignKeys {
		table, err = tx.withForeignKey(table, key)
		if err != nil {
			return err
		}
	}
	tx.putTable(table)
	return nil
}

// DropTable removes tables. It refuses while a foreign key of any other table refers to one of them.
func (tx *Tx) DropTable(names ...string) error {
	for _, name := range names {
		if err := tx.Lock(name); err != nil {
			return err
		}
		if _, ok := tx.Snapshot.Table(name); !ok {
			return tx.missing("table", name)
		}
	}
	for _, name := range names {
		in := tx.layerOf(name)
		for _, child := range tx.layers[in].referrers.get(name) {
			if !slices.Contains(names, child) || tx.layerOf(child) != in {
				err := types.Errorf(types.DependentObjects, "cannot drop table %q: a foreign key of table %q refers to it", name, child)
				err.Hint = fmt.Sprintf("drop table %q first", child)
				return err
			}
		}
	}
	// A name that came twice must not drop the shared table that a temporary one hid.
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		tx.put(tx.layerOf(name), name, object{})
	}
	return nil
}

// DropReferences removes the foreign keys that refer to a table, as DROP TABLE ... CASCADE does.
func (tx *Tx) DropReferences(parent string) error {
	return tx.whole(func() error {
		if err := tx.Lock(parent); err != nil {
			return err
		}
		in := tx.layerOf(parent)
		for _, name := range tx.layers[in].referrers.get(parent) {
			if err := tx.lockIn(in, name); err != nil {
				return err
			}
			if child := tx.layers[in].byName.Get(name).table; child != nil {
				tx.putTable(child.withoutForeignKeys(func(key catalog.ForeignKey) bool { return key.Parent == parent }))
			}
		}
		return nil
	})
}

// DropForeignKeys removes all the foreign keys that a table has.
func (tx *Tx) DropForeignKeys(name string) error {
	return tx.alter(name, func(t *Table) (*Table, error) {
		return t.withoutForeignKeys(func(catalog.ForeignKey) bool { return true }), nil
	})
}

func (t *Table) withoutForeignKeys(drop func(catalog.ForeignKey) bool) *Table {
	schema := *t.schema
	schema.ForeignKeys = slices.DeleteFunc(slices.Clone(schema.ForeignKeys), drop)
	return t.withSchema(&schema)
}

// CreateView adds a view, or with replace set takes the place of one.
func (tx *Tx) CreateView(view *catalog.View, replace bool) error {
	if err := tx.lockView(view.Name); err != nil {
		return err
	}
	if _, exists := tx.View(view.Name); !exists || !replace {
		if err := tx.checkFree(view.Name); err != nil {
			return err
		}
	}
	tx.put(tx.layerOf(view.Name), view.Name, object{view: view})
	return nil
}

// DropView removes a view.
func (tx *Tx) DropView(name string) error {
	if err := tx.lockView(name); err != nil {
		return err
	}
	if _, ok := tx.View(name); !ok {
		return tx.missing("view", name)
	}
	tx.put(tx.layerOf(name), name, object{})
	return nil
}

func (tx *Tx) lockView(name string) error {
	if err := tx.LockViews(); err != nil {
		return err
	}
	return tx.Lock(name)
}

// lockFree locks a name that must not be in use.
func (tx *Tx) lockFree(name string) error {
	if err := tx.Lock(name); err != nil {
		return err
	}
	return tx.checkFree(name)
}

func (s *Snapshot) missing(kind, name string) error {
	if s.Has(name) {
		return types.Errorf(types.UndefinedTable, "%q is not a %s", name, kind)
	}
	err := types.Errorf(types.UndefinedTable, "%s %q does not exist", kind, name)
	if near := spelling.Nearest(name, s.Names()); near != "" {
		err.Hint = fmt.Sprintf("did you mean %q?", near)
	}
	return err
}

func (s *Snapshot) checkFree(name string) error {
	if _, ok := s.Table(name); ok {
		return types.Errorf(types.DuplicateTable, "table %q already exists", name)
	}
	if _, ok := s.View(name); ok {
		return types.Errorf(types.DuplicateTable, "view %q already exists", name)
	}
	return nil
}

func checkColumns(schema *catalog.Schema) error {
	if len(schema.Columns) == 0 {
		return types.Errorf(types.InvalidDefinition, "table %q has no columns", schema.Name)
	}
	seen := make(map[string]bool, len(schema.Columns))
	for _, column := range schema.Columns {
		if seen[column.Name] {
			return types.Errorf(types.DuplicateColumn, "table %q has two columns named %q", schema.Name, column.Name)
		}
		seen[column.Name] = true
	}
	return nil
}
