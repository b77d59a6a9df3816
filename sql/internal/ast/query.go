package ast

// Query is a query with the clauses that apply to the whole of it.
type Query struct {
	At
	With          []CTE
	Body          Body
	OrderBy       []SortItem
	Limit, Offset Expr
	WithTies      bool
}

// Body is a pointer to a Select, SetOp, Values or Query.
type Body interface{ Pos() int }

// CTE is one query of a WITH.
type CTE struct {
	Name    Name
	Columns []Name
	Query   *Query
	// Recursive marks each query of a WITH RECURSIVE.
	Recursive bool
	// Mentions counts the tables of this name in the whole statement, once that has been parsed.
	Mentions *int
}

// SortItem is one key of an ORDER BY, with its defaults filled in.
type SortItem struct {
	Expr                   Expr
	Descending, NullsFirst bool
}

// Select is a SELECT up to its ORDER BY.
type Select struct {
	At
	Distinct   bool
	DistinctOn []Expr
	Items      []SelectItem
	From       []Source
	Where      Expr
	// GroupBy holds expressions and GroupingSets.
	GroupBy []Expr
	// GroupDistinct marks GROUP BY DISTINCT, which drops repeated sets.
	GroupDistinct bool
	Having        Expr
	Windows       []NamedWindow
}

// SelectItem is an entry of a select list.
type SelectItem struct {
	Expr  Expr
	Alias string
}

// GroupingSets is ROLLUP, CUBE or GROUPING SETS, whose Kind is "rollup", "cube" or "sets".
// An item is an expression, a Row that may be empty or, under "sets", another GroupingSets.
type GroupingSets struct {
	At
	Kind  string
	Items []Expr
}

// NamedWindow is an entry of a WINDOW clause.
type NamedWindow struct {
	Name   Name
	Window *Window
}

// SetOp is a chain of one operator, "union", "intersect" or "except", applied from the left.
type SetOp struct {
	At
	Op     string
	All    bool
	Inputs []Body
}

// Values is VALUES.
type Values struct {
	At
	Rows [][]Expr
}

// Source is an item of FROM: a pointer to a Table, Derived, TableFunction or Join.
type Source interface{ Pos() int }

// Alias renames a Source and its first columns.
type Alias struct {
	Name    Name
	Columns []Name
}

// Table names a table, view or WITH query. A schema other than public stays in the name, before a dot.
type Table struct {
	Name
	Alias Alias
}

// Derived is a subquery in FROM.
type Derived struct {
	At
	Query   *Query
	Lateral bool
	Alias   Alias
}

// TableFunction is a call in FROM.
type TableFunction struct {
	Name
	Args  []Expr
	Alias Alias
}

// Join is a JOIN, whose Kind is "inner", "left", "right" or "full". A cross join is an inner one
// with no condition.
type Join struct {
	At
	Kind        string
	Left, Right Source
	On          Expr
	Using       []Name
	Natural     bool
	Alias       Alias
}
