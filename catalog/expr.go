package catalog

import (
	"strings"

	"github.com/riffle/riffle/types"
)

// Expr is a filter on a Connector's rows, or a part of one. It is deterministic, cannot fail other
// than by overflow, and means what the scalar operator of the same name does.
type Expr struct {
	Kind ExprKind
	Type types.Type
	Args []*Expr

	// Column is the ordinal of a ColumnExpr.
	Column int
	// Value is that of a ConstExpr. A statement's parameter is NULL when a filter is offered, and
	// has its value when the filter is sent.
	Value types.Value
	// Compare is the operator of a CompareExpr, and Arith that of an ArithExpr.
	Compare types.CompareOp
	Arith   types.ArithOp
	// Function is that of a CallExpr, and is one of those that package builtin exports.
	Function *Function
}

// ExprKind is the operator of an Expr.
type ExprKind uint8

// The kinds of Expr. A connector declines any that it does not know.
const (
	ColumnExpr ExprKind = iota
	ConstExpr
	CompareExpr
	AndExpr
	OrExpr
	NotExpr
	IsNullExpr
	// InExpr tests its first argument against the others.
	InExpr
	// LikeExpr takes text and a pattern in which a backslash escapes.
	LikeExpr
	ArithExpr
	// CastExpr converts its argument to Type.
	CastExpr
	CoalesceExpr
	// CaseExpr takes pairs of a condition and a result, then the result for no true condition.
	CaseExpr
	CallExpr
)

// Describe returns the expression as text for people to read.
func (e *Expr) Describe(schema *Schema) string {
	args := make([]string, len(e.Args))
	for i, arg := range e.Args {
		args[i] = arg.Describe(schema)
		if len(arg.Args) > 0 && arg.Kind < CastExpr {
			args[i] = "(" + args[i] + ")"
		}
	}
	list := func(items []string) string { return "(" + strings.Join(items, ", ") + ")" }
	switch e.Kind {
	case ColumnExpr:
		return schema.Columns[e.Column].Name
	case ConstExpr:
		if e.Value.IsNull() || e.Type.IsNumeric() || e.Type == types.Bool {
			return e.Value.String()
		}
		return "'" + strings.ReplaceAll(e.Value.String(), "'", "''") + "'"
	case CompareExpr:
		return strings.Join(args, " "+e.Compare.String()+" ")
	case AndExpr:
		return strings.Join(args, " AND ")
	case OrExpr:
		return strings.Join(args, " OR ")
	case NotExpr:
		return "NOT " + args[0]
	case IsNullExpr:
		return args[0] + " IS NULL"
	case InExpr:
		return args[0] + " IN " + list(args[1:])
	case LikeExpr:
		return strings.Join(args, " LIKE ")
	case ArithExpr:
		return strings.Join(args, " "+e.Arith.String()+" ")
	case CastExpr:
		return "CAST(" + args[0] + " AS " + e.Type.String() + ")"
	case CoalesceExpr:
		return "coalesce" + list(args)
	case CaseExpr:
		return "case" + list(args)
	}
	return e.Function.Name + list(args)
}
