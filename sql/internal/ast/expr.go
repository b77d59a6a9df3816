// Package ast is the syntax tree of SQL statements. Nothing changes a tree once it is parsed.
package ast

import (
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// At is a node's offset in the text, in bytes.
type At int

// Pos returns the offset.
func (a At) Pos() int { return int(a) }

// Expr is an expression: a pointer to one of the types in this file. An operator's position is that
// of its symbol or keyword.
type Expr interface{ Pos() int }

// Name is the name of a table, column or other object. It is empty when an optional one is absent.
type Name struct {
	At
	Text   string
	Quoted bool
	// Qualified is set when Text is several names, joined by dots.
	Qualified bool
}

// Column is name or table.name.
type Column struct {
	Name
	Table string
}

// Star is * or table.*.
type Star struct {
	At
	Table string
}

// LiteralKind is a literal's lexical class.
type LiteralKind uint8

// The kinds of literal.
const (
	Null LiteralKind = iota
	True
	False
	Number
	String
)

// Literal is a constant. A number's text may have a minus sign.
type Literal struct {
	At
	Kind LiteralKind
	Text string
}

// Interval is INTERVAL 'text' [From [TO To]]. With one field, From and To are the same.
type Interval struct {
	At
	Text     string
	From, To string
}

// Param is $Index.
type Param struct {
	At
	Index int
}

// Default is the keyword DEFAULT in a row of VALUES.
type Default struct{ At }

// Unary is a prefix operator: "not" or a symbol.
type Unary struct {
	At
	Op  string
	Arg Expr
}

// Binary is an infix operator: a symbol, IsDistinct or IsNotDistinct.
type Binary struct {
	At
	Op          string
	Left, Right Expr
}

// The Binary operators that are not symbols.
const (
	IsDistinct    = "IS DISTINCT FROM"
	IsNotDistinct = "IS NOT DISTINCT FROM"
)

// Logic is a chain of AND, or of OR.
type Logic struct {
	At
	Or   bool
	Args []Expr
}

// Is is IS [NOT] followed by What: "null", "true", "false" or "unknown".
type Is struct {
	At
	Arg  Expr
	What string
	Not  bool
}

// Between is [NOT] BETWEEN [SYMMETRIC].
type Between struct {
	At
	Arg, Low, High Expr
	Not, Symmetric bool
}

// Match is [NOT] followed by Op: "like", "ilike" or "similar".
type Match struct {
	At
	Op                   string
	Arg, Pattern, Escape Expr
	Not                  bool
}

// Quantified is Left Op ANY or ALL, over a subquery or else a list. IN is = ANY, and NOT IN is <> ALL.
type Quantified struct {
	At
	Op    string
	Left  Expr
	All   bool
	Query *Query
	List  []Expr
	// Param, if set, stands for the list.
	Param *Param
}

// Given is an item of the list that a parameter was given. No text parses to one.
type Given struct {
	At
	Value types.Value
}

// Subquery is a query in parentheses, as a value or under EXISTS.
type Subquery struct {
	At
	Query  *Query
	Exists bool
	// Text is the whole expression as written.
	Text string
}

// Row is (a, b) or ROW(a, b).
type Row struct {
	At
	Items []Expr
}

// Case is CASE, with or without an operand.
type Case struct {
	At
	Operand Expr
	Whens   []When
	Else    Expr
}

// When is one branch of a Case.
type When struct{ Test, Result Expr }

// Cast is CAST(Arg AS To), Arg::To, or To 'text'.
type Cast struct {
	At
	Arg Expr
	To  TypeName
}

// TypeName is a type as written. The words of a long name are joined by single spaces.
type TypeName struct {
	At
	Name      string
	Modifiers []int
}

// Call is a call of any sort of function. Forms with keywords, such as EXTRACT, are rewritten as calls.
type Call struct {
	At
	Name string
	// Label names the result column, where that is not Name.
	Label          string
	Args           []Expr
	Star, Distinct bool
	// OrderBy is written after the arguments, or in WITHIN GROUP.
	OrderBy     []SortItem
	WithinGroup bool
	Filter      Expr
	Over        *Window
}

// Window is a window's definition. Base names the window that it extends.
type Window struct {
	At
	Base      Name
	Partition []Expr
	OrderBy   []SortItem
	Frame     *Frame
	// Bare marks OVER name, which takes the base's frame too.
	Bare bool
}

// Frame is a window's frame. Unit is "rows", "range" or "groups".
type Frame struct {
	At
	Unit       string
	Start, End Bound
	Exclude    operators.Exclusion
}

// Bound is one end of a Frame.
type Bound struct {
	Kind   operators.BoundKind
	Offset Expr
}
