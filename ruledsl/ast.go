// Package ruledsl parses, checks and formats Riffle's rule language, which docs/rule-language.md
// describes. Parse reads one file. CheckOperators and then CheckRules resolve a package's names and
// types against its Go code, and package gen compiles the result to Go. Each mistake is an *Error
// with its line and column.
//
// Format and Error are for any tool. The syntax tree is for package gen, and grows with the language.
package ruledsl

import (
	"go/token"
	gotypes "go/types"
)

// Version is the newest version of the language. A file states its own on its first line.
const Version = 2

// File is a parsed .rules file.
type File struct {
	Name      string
	Imports   []*Import
	Operators []*Operator
	Rules     []*Rule
}

// Import makes a Go package's names, and its operators, available under its name.
type Import struct {
	Pos  token.Position
	Path string
}

// Sort is the keyword that declares an operator or a class.
type Sort string

// The sorts of declaration.
const (
	ScalarSort   Sort = "scalar"
	LogicalSort  Sort = "logical"
	PhysicalSort Sort = "physical"
	ClassSort    Sort = "class"
)

// Operator declares an operator or a class of them.
type Operator struct {
	Pos    token.Position
	Doc    string
	Sort   Sort
	Name   string
	Fields []*Field
	Is     []Name
	// List is set for a class that lists its members, and has no fields of its own.
	List []Name

	// The checker sets the rest. Members are the operators that List comes to.
	Package          *gotypes.Package
	Classes, Members []*Operator
}

// Field is an input or a field of an operator.
type Field struct {
	Pos      token.Position
	Name     string
	Variadic bool
	TypeName TypeName
	// Default, if set, lets a rule leave the field out.
	Default, writtenDefault *Expr

	// Input is set by the checker for a relational input or a scalar's argument. For any other
	// field it sets Type, and Plain when that is a comparable type without operators.Field's methods.
	Input bool
	Type  gotypes.Type
	Plain bool
}

// Name is an identifier, with the package that qualifies it, if any.
type Name struct {
	Pos            token.Position
	Package, Ident string
}

// String returns the name as written.
func (n Name) String() string {
	if n.Package != "" {
		return n.Package + "." + n.Ident
	}
	return n.Ident
}

// TypeName names a Go type, or a pointer to one.
type TypeName struct {
	Name
	Pointer bool
}

// Kind is the keyword that declares a rule.
type Kind string

// The kinds of rule.
const (
	Normalize Kind = "normalize"
	Explore   Kind = "explore"
	Implement Kind = "implement"
	Enforce   Kind = "enforce"
)

// Rule is a rule of any kind.
type Rule struct {
	Pos  token.Position
	Doc  string
	Kind Kind
	Name string
	Tags []string
	// Source is the rule as written, without its comment.
	Source string
	Match  *Pattern
	// Needs is the property that an enforcer provides.
	Needs    *Need
	Clauses  []*Clause
	Yield    *Expr
	Examples []string
}

// Need binds a required physical property of one type.
type Need struct {
	Var      *Var
	TypeName TypeName
}

// Var is a name that a rule binds.
type Var struct {
	Pos  token.Position
	Name string

	// The checker sets the rest. Pattern is the operator pattern that the name labels, if any.
	Type    gotypes.Type
	Pattern *Pattern
	// Used reports whether the rule reads the value, and OpUsed whether it reads the matched operator.
	Used, OpUsed bool
}

// Pattern matches a value. With no Operators it matches anything.
type Pattern struct {
	Pos token.Position
	// Var is nil for _ and for an operator pattern without a label.
	Var       *Var
	Operators []Name
	Args      []*Pattern
	// AnyArgs is set when Args end in "...", which matches the fields that they leave out.
	AnyArgs bool
	// Field is set on an argument that names its field.
	Field Name

	// The checker sets Matches to the operators or classes named, and Shape to the one whose
	// fields Args stand for. Shape is nil for alternatives that share no class.
	Matches []*Operator
	Shape   *Operator
	// It also gives Args an entry for each field. That of a field which is left out matches only Default.
	Default *Expr
}

// ClauseKind is the keyword that starts a clause between match and yield.
type ClauseKind string

// The kinds of clause.
const (
	Let  ClauseKind = "let"
	When ClauseKind = "when"
	Each ClauseKind = "each"
)

// Clause is a binding, a guard or a loop.
type Clause struct {
	Kind ClauseKind
	// Vars are bound by let, and Pattern by each.
	Vars    []*Var
	Pattern *Pattern
	Expr    *Expr
	// Source is the expression as written.
	Source string
}

// ExprKind says what an Expr is.
type ExprKind uint8

// The kinds of expression. The parser makes those up to Index, and the checker turns each Ident,
// and some Selectors and Calls, into one of the later ones.
const (
	Ident    ExprKind = iota // Text
	Literal                  // Text, as Go spells it
	Unary                    // Text Args[0]
	Binary                   // Args[0] Text Args[1]
	Selector                 // Args[0].Text
	Call                     // Args[0](Args[1:])
	Index                    // Args[0][Args[1]]

	Variable     // Var
	Global       // Object
	Query        // the query being optimized
	MatchedOp    // the operator that Var's pattern matched
	Construct    // Operator(Args[1:]), or the operator that Var matched, with Args[1:] for its fields
	FieldDefault // Args[0], for a field that a constructor leaves out
	MatchedField // the field Text of the operator that Var matched
)

// Implicit is a first argument that a call receives without the rule passing it.
type Implicit uint8

// The implicit arguments.
const (
	NoImplicit      Implicit = iota
	ImplicitContext          // *memo.Context
	ImplicitQuery            // *operators.Query
)

// Expr is an expression.
type Expr struct {
	Pos  token.Position
	Kind ExprKind
	Text string
	Args []*Expr
	// Spread is set when a call's last argument is followed by "...".
	Spread bool
	// Field is set on an argument that names its field.
	Field Name

	// The checker sets the rest.
	Type     gotypes.Type
	Var      *Var
	Object   gotypes.Object
	Operator *Operator
	Implicit Implicit
}
