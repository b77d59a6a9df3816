// Package catalog describes what a query can name: tables with their keys and statistics, views
// and functions. A host implements Catalog and Table over its own storage.
//
// A Table says more of itself by also being Ordered, Indexed, Partitioned or a Connector.
package catalog

import (
	"fmt"
	"strings"

	"github.com/riffle/riffle/types"
)

// Catalog resolves names. One statement sees one unchanging Catalog.
type Catalog interface {
	// Table returns the table of that exact name.
	Table(name string) (Table, bool)
	// View returns the view of that exact name.
	View(name string) (*View, bool)
	// Names lists the tables and views, for suggestions and completion.
	Names() []string
	// Functions returns the functions that a query may call.
	Functions() *Functions
}

// Zoned is a Catalog for a session with a time zone. Any other's is UTC.
type Zoned interface {
	Catalog
	TimeZone() *types.Zone
}

// Table is a table as one statement sees it.
type Table interface {
	Schema() *Schema
	// Statistics returns nil when nothing is known of the data.
	Statistics() *Statistics
}

// Ordered is a Table whose scans return rows in a known order.
type Ordered interface {
	Table
	// Orderings lists sequences of column ordinals. The rows ascend by each sequence, and those
	// columns hold no NULL.
	Orderings() [][]int
}

// Schema is a table's definition. Columns are referred to by their ordinal, from 0.
type Schema struct {
	Name        string
	Columns     []Column
	Keys        []Key
	ForeignKeys []ForeignKey
}

// Column is a column of a table.
type Column struct {
	Name    string
	Type    types.Type
	NotNull bool
	// MaxLength is the n of varchar(n), in characters, or 0 for no limit.
	MaxLength int
	// TextKind says what trailing blanks mean in a column of text.
	TextKind TextKind
	// DroppedDigits is how many of the six digits of a second are rounded away: 6 - p for timestamp(p).
	DroppedDigits int
	// Alias, if set, is a second name that a query may use, such as the one in a file's header.
	Alias string
}

// TypeName returns the column's type as CREATE TABLE would declare it.
func (c *Column) TypeName() string {
	name := c.Type.String()
	switch {
	case c.DroppedDigits > 0:
		word, zone, _ := strings.Cut(name, " ")
		return strings.TrimSpace(fmt.Sprintf("%s(%d) %s", word, types.SecondDigits-c.DroppedDigits, zone))
	case c.TextKind == Char && c.MaxLength > 0:
		return fmt.Sprintf("char(%d)", c.MaxLength)
	case c.MaxLength > 0:
		return fmt.Sprintf("varchar(%d)", c.MaxLength)
	}
	return [...]string{PlainText: name, Varchar: "varchar", Char: "bpchar"}[c.TextKind]
}

// TextKind is the name that text was declared by, which decides when its trailing blanks count.
type TextKind uint8

// The kinds of text.
const (
	// PlainText counts them.
	PlainText TextKind = iota
	// Varchar counts them, unless it is compared with Char.
	Varchar
	// Char never does, and is stored without them.
	Char
)

// Key is a PRIMARY KEY or UNIQUE constraint. Rows with a NULL in one of its columns are exempt.
type Key struct {
	Columns []int
	Primary bool
	// NotEnforced keys are trusted without being checked.
	NotEnforced bool
}

// ForeignKey says that each row without a NULL in Columns matches a row of the table named
// Parent on ParentColumns, which are a key there.
type ForeignKey struct {
	Columns       []int
	Parent        string
	ParentColumns []int
	// NotEnforced keys are trusted without being checked.
	NotEnforced bool
	// OnDelete and OnUpdate say what becomes of a row when the one that it refers to goes, or changes its key.
	OnDelete, OnUpdate Action
}

// Action is what a foreign key does about a row that would lose its parent.
type Action uint8

// The actions. NoAction and Restrict refuse the change, and the first allows it if another row takes over the key.
const (
	NoAction Action = iota
	Restrict
	SetNull
	Cascade
)

// String returns the action as SQL spells it.
func (a Action) String() string {
	return [...]string{"NO ACTION", "RESTRICT", "SET NULL", "CASCADE"}[a]
}

// Addressable is a Table whose rows UPDATE and DELETE identify by an address. Those of any other are identified by its primary key.
type Addressable interface {
	// WithAddress returns the same rows with one more column, which is their address.
	WithAddress() Table
}

// View is a named query.
type View struct {
	Name string
	// Columns renames the query's first columns.
	Columns []string
	SQL     string
}

// Ordinal returns the position of the column of that exact name.
func (s *Schema) Ordinal(name string) (int, bool) {
	for i := range s.Columns {
		if s.Columns[i].Name == name {
			return i, true
		}
	}
	return 0, false
}
