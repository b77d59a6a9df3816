package binder

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/limits"
	"github.com/riffle/riffle/types"
)

// Schemas finds the definition of the table that a statement names, or fails.
type Schemas func(name ast.Name) *catalog.Schema

// SchemasOf looks up in a catalog the tables that a statement changes, or refers to by a key.
func SchemasOf(cat catalog.Catalog) Schemas {
	return func(name ast.Name) *catalog.Schema {
		table, view := lookUp(cat, &name)
		switch {
		case view != nil:
			panic(diagnose.At(name.Pos(), diagnose.WrongObjectType, "%q is a view, not a table", name.Text))
		case table == nil:
			panic(UnknownTable(name, cat.Names()))
		}
		if deferred, ok := table.(catalog.Deferred); ok {
			refusal := diagnose.At(name.Pos(), types.FeatureNotSupported, "table %q is read in place, and must be loaded before it is changed or referred to", name.Text)
			refusal.Err.Cause = &catalog.NotLoadedError{Table: deferred}
			panic(refusal)
		}
		return table.Schema()
	}
}

// Dropped returns the exact name of the table or view that a DROP names, if it exists.
func Dropped(drop *ast.Drop, name ast.Name, cat catalog.Catalog) (string, bool) {
	table, view := lookUp(cat, &name)
	switch {
	case table != nil && drop.Kind == "view":
		panic(diagnose.At(name.Pos(), diagnose.WrongObjectType, "%q is a table, not a view", name.Text).Hint("use DROP TABLE"))
	case view != nil && drop.Kind == "table":
		panic(diagnose.At(name.Pos(), diagnose.WrongObjectType, "%q is a view, not a table", name.Text).Hint("use DROP VIEW"))
	case table == nil && view == nil && !drop.IfExists:
		panic(diagnose.At(name.Pos(), types.UndefinedTable, "%s %q does not exist", drop.Kind, name.Text).Hint(diagnose.Suggest(name.Text, cat.Names())))
	}
	return name.Text, table != nil || view != nil
}

// Columns returns the schema of a CREATE TABLE, without its keys. Added has the types of a host.
func Columns(create *ast.CreateTable, added *catalog.Functions) *catalog.Schema {
	if len(create.Columns) > limits.Columns {
		panic(diagnose.PastLimit(create.Pos(), limits.Columns, "columns"))
	}
	// Names are copied so that a schema does not keep a whole script in memory.
	schema := &catalog.Schema{Name: strings.Clone(create.Name.Text), Columns: make([]catalog.Column, len(create.Columns))}
	seen := make(map[string]bool, len(create.Columns))
	for i, def := range create.Columns {
		if seen[def.Name.Text] {
			panic(duplicateColumn(def.Name))
		}
		seen[def.Name.Text] = true
		schema.Columns[i] = resolveType(def.Type, added)
		schema.Columns[i].Name, schema.Columns[i].NotNull = strings.Clone(def.Name.Text), def.NotNull
	}
	return schema
}

func duplicateColumn(name ast.Name) diagnose.Failure {
	return diagnose.At(name.Pos(), types.DuplicateColumn, "column %q appears more than once", name.Text)
}

// Ordinals resolves a list of a table's columns, none of which may repeat.
func Ordinals(schema *catalog.Schema, names []ast.Name) []int {
	table := &relation{schema: schema.Columns}
	var ordinals []int
	seen := make([]bool, len(schema.Columns))
	for _, name := range names {
		ordinal := table.find(name.Text, false)
		if ordinal == missing && !name.Quoted {
			ordinal = table.find(name.Text, true)
		}
		if ordinal < 0 {
			panic(diagnose.At(name.Pos(), types.UndefinedColumn, "column %q of table %q does not exist", name.Text, schema.Name).
				Hint(diagnose.Suggest(name.Text, visibleNames([]*relation{table}))))
		}
		if seen[ordinal] {
			panic(duplicateColumn(name))
		}
		ordinals, seen[ordinal] = append(ordinals, ordinal), true
	}
	return ordinals
}

// AddUniqueKeys adds the PRIMARY KEY and UNIQUE constraints among keys to a schema.
func AddUniqueKeys(schema *catalog.Schema, keys []ast.Key) {
	for _, written := range keys {
		if written.Kind == ast.ForeignKey {
			continue
		}
		key := catalog.Key{Columns: Ordinals(schema, written.Columns), Primary: written.Kind == ast.PrimaryKey, NotEnforced: written.NotEnforced}
		if key.Primary {
			if primaryKey(schema) != nil {
				panic(diagnose.At(written.Pos(), types.InvalidDefinition, "table %q already has a primary key", schema.Name))
			}
			for _, ordinal := range key.Columns {
				schema.Columns[ordinal].NotNull = true
			}
		}
		schema.Keys = append(schema.Keys, key)
	}
}

// AddForeignKeys adds the foreign keys among keys to a schema.
func AddForeignKeys(schema *catalog.Schema, keys []ast.Key, parents Schemas) {
	for _, written := range keys {
		if written.Kind != ast.ForeignKey {
			continue
		}
		parent := schema
		if written.Parent.Text != schema.Name {
			parent = parents(written.Parent)
		}
		key := catalog.ForeignKey{
			OnDelete: written.OnDelete, OnUpdate: written.OnUpdate,
			Columns: Ordinals(schema, written.Columns), Parent: parent.Name, ParentColumns: referencedKey(parent, written),
			NotEnforced: written.NotEnforced,
		}
		if len(key.Columns) != len(key.ParentColumns) {
			panic(diagnose.At(written.Pos(), diagnose.InvalidForeignKey, "the foreign key has %d columns, but the key of %q has %d",
				len(key.Columns), parent.Name, len(key.ParentColumns)))
		}
		for i, ordinal := range key.Columns {
			if own, theirs := schema.Columns[ordinal], parent.Columns[key.ParentColumns[i]]; !own.Type.ComparableWith(theirs.Type) {
				panic(diagnose.At(written.Columns[i].Pos(), types.DatatypeMismatch, "column %q of type %s cannot refer to %s.%s of type %s",
					own.Name, own.Type, parent.Name, theirs.Name, theirs.Type))
			}
		}
		schema.ForeignKeys = append(schema.ForeignKeys, key)
	}
}

func primaryKey(schema *catalog.Schema) []int {
	for _, key := range schema.Keys {
		if key.Primary {
			return key.Columns
		}
	}
	return nil
}

func referencedKey(parent *catalog.Schema, written ast.Key) []int {
	if written.ParentColumns == nil {
		if primary := primaryKey(parent); primary != nil {
			return slices.Clone(primary)
		}
		panic(diagnose.At(written.Parent.Pos(), diagnose.InvalidForeignKey, "table %q has no primary key to refer to", parent.Name))
	}
	ordinals := Ordinals(parent, written.ParentColumns)
	sorted := slices.Sorted(slices.Values(ordinals))
	for _, key := range parent.Keys {
		if slices.Equal(sorted, slices.Sorted(slices.Values(key.Columns))) {
			return ordinals
		}
	}
	panic(diagnose.At(written.Parent.Pos(), diagnose.InvalidForeignKey, "those columns are not a primary or unique key of table %q", parent.Name))
}
