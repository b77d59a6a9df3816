package ast

import "github.com/riffle/riffle/catalog"

// Statement is a pointer to a Query or to one of the statements in this file.
type Statement interface{ Pos() int }

// Option is an option of EXPLAIN or COPY.
type Option struct {
	At
	Name, Value string
}

// Explain is EXPLAIN.
type Explain struct {
	At
	Options []Option
	Query   *Query
}

// Insert is INSERT.
type Insert struct {
	At
	Table   Name
	Columns []Name
	Rows    *Query
}

// Change is UPDATE or DELETE. From holds the tables after FROM in the first, and after USING in the second.
type Change struct {
	At
	Delete bool
	With   []CTE
	Table  *Table
	Sets   []Assignment
	From   []Source
	Where  Expr
}

// Assignment is an entry of UPDATE's SET.
type Assignment struct {
	Column Name
	Value  Expr
}

// Truncate is TRUNCATE.
type Truncate struct {
	At
	Tables  []Name
	Cascade bool
}

// Transaction is BEGIN READ ONLY, or else COMMIT or ROLLBACK.
type Transaction struct {
	At
	Begin bool
}

// CreateTable is CREATE TABLE. With As, its columns have names only.
type CreateTable struct {
	At
	Name                   Name
	IfNotExists, Temporary bool
	Columns                []ColumnDef
	// Keys includes those that are written after a column.
	Keys   []Key
	As     *Query
	NoData bool
}

// ColumnDef declares a column.
type ColumnDef struct {
	Name    Name
	Type    TypeName
	NotNull bool
}

// KeyKind is a sort of key.
type KeyKind uint8

// The kinds of key.
const (
	PrimaryKey KeyKind = iota
	UniqueKey
	ForeignKey
)

// Key declares a key.
type Key struct {
	At
	Kind               KeyKind
	Columns            []Name
	Parent             Name
	ParentColumns      []Name
	NotEnforced        bool
	OnDelete, OnUpdate catalog.Action
}

// AlterTable is ALTER TABLE with one or more of ADD key.
type AlterTable struct {
	At
	Table Name
	Keys  []Key
}

// CreateView is CREATE VIEW. Text is the query as written.
type CreateView struct {
	At
	Name               Name
	Replace, Temporary bool
	Columns            []Name
	Query              *Query
	Text               string
}

// CreateIndex is CREATE INDEX.
type CreateIndex struct {
	At
	Name, Table         Name
	Columns             []Name
	Unique, IfNotExists bool
}

// Drop is DROP, whose Kind is "table", "view" or "index".
type Drop struct {
	At
	Kind              string
	Names             []Name
	IfExists, Cascade bool
}

// CopyFrom is COPY FROM.
type CopyFrom struct {
	At
	Table   Name
	Columns []Name
	Path    string
	Options []Option
}

// CopyTo is COPY TO. A table is rewritten as a query.
type CopyTo struct {
	At
	Rows    *Query
	Path    string
	Options []Option
}

// Setting is SET, RESET or SHOW, whose Verb is "set", "reset" or "show".
type Setting struct {
	At
	Verb, Name, Value string
}
