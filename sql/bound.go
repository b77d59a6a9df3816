package sql

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/binder"
	"github.com/riffle/riffle/types"
)

// Bound is a statement whose names and types have been resolved. It is a pointer to one of Query,
// Explain, Insert, Update, Delete, Truncate, Transaction, CreateTable, AlterTable, CreateView, CreateIndex, Drop, CopyFrom, CopyTo, Set,
// Reset and Show.
type Bound interface{ bound() }

// Query is a statement, or a part of one, that gives rows.
type Query struct {
	Plan *operators.Query
	// Params holds the types of $1, $2 and so on. The caller casts each value to its type.
	Params []types.Type
	// Uses lists the tables and views that the text names, each once.
	Uses []string
	// NeedsValues is set if a parameter is the list of an ANY or ALL. The plan is then only right if it comes from BindValues.
	NeedsValues bool

	sources []source
}

// source is what a name stood for when a query was bound.
type source struct {
	binder.Source
	schema     *catalog.Schema
	statistics *catalog.Statistics
	access     *catalog.Access
}

// Stale reports whether a plan of the query should be made again: one of its tables or views has gone, or
// a catalog now gives another view, or a table with another Schema, Statistics or Access.
// A query of a catalog.Deferred table is always stale, since only binding looks at that.
func (q *Query) Stale(cat catalog.Catalog) bool {
	return slices.ContainsFunc(q.sources, func(old source) bool {
		table, isTable := cat.Table(old.Name)
		if old.View != nil {
			view, _ := cat.View(old.Name)
			return isTable || view != old.View
		}
		_, isDeferred := table.(catalog.Deferred)
		return !isTable || isDeferred || table.Schema() != old.schema || table.Statistics() != old.statistics || catalog.AccessOf(table) != old.access
	})
}

// Option is one entry in the options of EXPLAIN or COPY. The caller rejects those that it does not
// know.
type Option struct {
	// Name is in lower case.
	Name string
	// Value is as written, without quotes, or "true" when the option has none.
	Value string
}

// Explain is EXPLAIN.
type Explain struct {
	Query *Query
	// Analyze and Memo are the options ANALYZE and MEMO.
	Analyze, Memo bool
	// Candidates is the most plans to list, or 0 for just the chosen one.
	Candidates int
	// Format is "text", "json" or "dot".
	Format string
	// Why holds the names of rules and tags that follow WHY.
	Why []string
	// Options holds all the others.
	Options []Option
}

// Insert is INSERT. Rows gives every column of the table, in order and with the column's type.
// The caller checks NOT NULL, MaxLength and keys.
type Insert struct {
	Table string
	Rows  *Query
}

// Delete is DELETE. Rows gives the key of each row to remove, once.
type Delete struct {
	Table string
	// Key holds ordinals: those of the table's primary key, or that of the address of a catalog.Addressable.
	Key  []int
	Rows *Query
}

// Update is UPDATE. Rows gives each row to change, once: its key as for Delete, and then a new value for each of
// Columns, in the column's type. The caller checks NOT NULL, MaxLength and keys.
type Update struct {
	Table        string
	Key, Columns []int
	Rows         *Query
}

// Truncate is TRUNCATE.
type Truncate struct {
	Tables  []string
	Cascade bool
}

// Transaction is BEGIN READ ONLY, or else COMMIT or ROLLBACK.
type Transaction struct{ Begin bool }

// CreateTable is CREATE TABLE. The caller checks that the name is free.
type CreateTable struct {
	Schema                 *catalog.Schema
	IfNotExists, Temporary bool
	// Rows is set for CREATE TABLE AS, and matches the schema as Insert's does.
	Rows *Query
}

// AlterTable is ALTER TABLE ADD. Schema is a copy of the table's with the new keys appended, and
// with the columns of a new primary key made NOT NULL. The caller checks the rows against it.
type AlterTable struct {
	Schema *catalog.Schema
}

// CreateView is CREATE [OR REPLACE] VIEW. The caller checks that the name is free.
type CreateView struct {
	View               *catalog.View
	Replace, Temporary bool
	// Uses lists the tables and views that the view names, each once.
	Uses []string
}

// CreateIndex is CREATE [UNIQUE] INDEX. Its Name is empty if none was written.
type CreateIndex struct {
	Name, Table string
	// Columns are ordinals.
	Columns             []int
	Unique, IfNotExists bool
}

// ObjectKind is what a DROP removes, as SQL spells it.
type ObjectKind string

// The kinds of object.
const (
	TableObject ObjectKind = "table"
	ViewObject  ObjectKind = "view"
	IndexObject ObjectKind = "index"
)

// Drop is DROP TABLE, VIEW or INDEX. For tables and views, Names holds only those that exist: any
// other name is an error, or is left out under IF EXISTS.
type Drop struct {
	Kind              ObjectKind
	Names             []string
	IfExists, Cascade bool
}

// CopyFrom is COPY table FROM 'path'.
type CopyFrom struct {
	Table string
	// Columns holds the ordinals that the statement lists, and is nil when it lists none.
	Columns []int
	Path    string
	Options []Option
}

// CopyTo is COPY table TO 'path' or COPY (query) TO 'path'.
type CopyTo struct {
	Rows    *Query
	Path    string
	Options []Option
}

// Set is SET name = value. Value has no quotes, and the items of a list are joined by commas.
type Set struct{ Name, Value string }

// Reset is RESET name or SET name TO DEFAULT. Name is "all" for RESET ALL.
type Reset struct{ Name string }

// Show is SHOW name. Name is "all" for SHOW ALL.
type Show struct{ Name string }

func (*Query) bound()       {}
func (*Explain) bound()     {}
func (*Update) bound()      {}
func (*Delete) bound()      {}
func (*Truncate) bound()    {}
func (*Transaction) bound() {}
func (*Insert) bound()      {}
func (*CreateTable) bound() {}
func (*AlterTable) bound()  {}
func (*CreateView) bound()  {}
func (*CreateIndex) bound() {}
func (*Drop) bound()        {}
func (*CopyFrom) bound()    {}
func (*CopyTo) bound()      {}
func (*Set) bound()         {}
func (*Reset) bound()       {}
func (*Show) bound()        {}
