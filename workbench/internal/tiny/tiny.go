// Package tiny makes tiny databases with the tables of a catalog, shrinks them, and prints them as SQL.
package tiny

import (
	"math/rand/v2"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// Database is a catalog whose tables' rows can be changed after a query is planned. Their
// statistics stay those of the original tables, so a plan does not depend on the rows.
type Database struct {
	catalog.Catalog
	// Used holds the tables that Focus was given, and their parents.
	Used []*Table

	// tables has each parent of a foreign key before its children, unless they form a cycle.
	tables    []*Table
	constants []types.Value
}

// Options say how a Database differs from its catalog.
type Options struct {
	// Constraints, if set, draws other keys, NOT NULL constraints and stored orders.
	Constraints *rand.Rand
	// Sorted keeps the tables' stored orders. Their columns then hold no NULL.
	Sorted bool
}

// New returns a database with the tables of a catalog, all empty.
func New(original catalog.Catalog, options Options) *Database {
	d := &Database{Catalog: original}
	seen := map[string]bool{}
	var add func(name string)
	add = func(name string) {
		table, ok := original.Table(name)
		if !ok || seen[name] {
			return
		}
		seen[name] = true
		for _, key := range table.Schema().ForeignKeys {
			add(key.Parent)
		}
		d.tables = append(d.tables, d.newTable(table, options))
	}
	for _, name := range original.Names() {
		add(name)
	}
	for _, t := range d.tables {
		d.dropDangling(t.schema)
	}
	return d
}

// Focus names the tables that get rows from now on, and constants for those to hold and to lie
// close to, beside small values of each type.
func (d *Database) Focus(names []string, constants []types.Value) {
	names = slices.Clone(names)
	for i := 0; i < len(names); i++ {
		for _, key := range d.find(names[i]).schema.ForeignKeys {
			if !slices.Contains(names, key.Parent) {
				names = append(names, key.Parent)
			}
		}
	}
	d.Used, d.constants = nil, constants
	for _, t := range d.tables {
		t.domains = nil
		if slices.Contains(names, t.schema.Name) {
			d.Used = append(d.Used, t)
		} else {
			t.rows = nil
		}
	}
}

func (d *Database) find(name string) *Table {
	for _, t := range d.tables {
		if t.schema.Name == name {
			return t
		}
	}
	return nil
}

// Table implements catalog.Catalog.
func (d *Database) Table(name string) (catalog.Table, bool) {
	if t := d.find(name); t != nil {
		return t, true
	}
	return nil, false
}
