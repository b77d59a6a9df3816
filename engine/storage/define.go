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
	if err := tx.checkFree(schema.Name); err != nil {
		return err
	}
	if err := checkColumns(schema); err != nil {
		return err
	}
	table := newTable(&catalog.Schema{Name: schema.Name, Columns: slices.Clone(schema.Columns)})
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
	tx.tables[schema.Name] = table
	return nil
}

// DropTable removes tables. It refuses while a foreign key of any other table refers to one of them.
func (tx *Tx) DropTable(names ...string) error {
	for _, name := range names {
		if _, ok := tx.Table(name); !ok {
			return tx.missing("table", name)
		}
	}
	for _, child := range tx.Tables() {
		for _, key := range child.schema.ForeignKeys {
			if slices.Contains(names, key.Parent) && !slices.Contains(names, child.schema.Name) {
				err := types.Errorf(types.DependentObjects,
					"cannot drop table %q: a foreign key of table %q refers to it", key.Parent, child.schema.Name)
				err.Hint = fmt.Sprintf("drop table %q first", child.schema.Name)
				return err
			}
		}
	}
	for _, name := range names {
		delete(tx.tables, name)
		delete(tx.attached, name)
	}
	return nil
}

// DropReferences removes the foreign keys that refer to a table, as DROP TABLE ... CASCADE does.
func (tx *Tx) DropReferences(parent string) {
	tx.DropForeignKeys(func(_ string, key catalog.ForeignKey) bool { return key.Parent == parent })
}

// DropForeignKeys removes the foreign keys for which drop holds, given the name of the table that has each.
func (tx *Tx) DropForeignKeys(drop func(table string, key catalog.ForeignKey) bool) {
	for name, child := range tx.tables {
		refers := func(key catalog.ForeignKey) bool { return drop(name, key) }
		if slices.ContainsFunc(child.schema.ForeignKeys, refers) {
			schema := *child.schema
			schema.ForeignKeys = slices.DeleteFunc(slices.Clone(schema.ForeignKeys), refers)
			tx.tables[name] = child.withSchema(&schema)
		}
	}
}

// CreateView adds a view, or with replace set takes the place of one.
func (tx *Tx) CreateView(view *catalog.View, replace bool) error {
	if _, exists := tx.views[view.Name]; !exists || !replace {
		if err := tx.checkFree(view.Name); err != nil {
			return err
		}
	}
	tx.views[view.Name] = view
	return nil
}

// DropView removes a view.
func (tx *Tx) DropView(name string) error {
	if _, ok := tx.views[name]; !ok {
		return tx.missing("view", name)
	}
	delete(tx.views, name)
	return nil
}

// Stored returns a table whose rows are in the store, or says why the name is not one.
func (s *Snapshot) Stored(name string) (*Table, error) {
	if table, ok := s.tables[name]; ok {
		return table, nil
	}
	if s.attached[name] != nil {
		return nil, types.Errorf(types.FeatureNotSupported, "table %q is attached, and can only be read", name)
	}
	return nil, s.missing("table", name)
}

func (s *Snapshot) missing(kind, name string) error {
	if s.checkFree(name) != nil {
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
	if _, ok := s.views[name]; ok {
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
