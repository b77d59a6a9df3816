package binder

import (
	"cmp"

	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/types"
)

// columnName returns the name that PostgreSQL gives a select item with no alias.
func columnName(e ast.Expr) string {
	// A cast or CASE takes the name of what is inside, and has a name of its own to fall back on.
	fallback := ""
	for {
		switch inner := e.(type) {
		case *ast.Column:
			return inner.Text
		case *ast.Call:
			return cmp.Or(inner.Label, inner.Name)
		case *ast.Subquery:
			if inner.Exists {
				return "exists"
			}
			return firstColumnName(inner.Query)
		case *ast.Cast:
			e, fallback = inner.Arg, cmp.Or(fallback, internalTypeName(inner.To.Name))
		case *ast.Case:
			e, fallback = inner.Else, cmp.Or(fallback, "case")
		case *ast.Interval:
			return cmp.Or(fallback, "interval")
		default:
			return cmp.Or(fallback, unnamedCol)
		}
	}
}

func firstColumnName(body ast.Body) string {
	for {
		switch inner := body.(type) {
		case *ast.Query:
			body = inner.Body
		case *ast.SetOp:
			body = inner.Inputs[0]
		case *ast.Select:
			if len(inner.Items) == 0 {
				return unnamedCol
			}
			return cmp.Or(inner.Items[0].Alias, columnName(inner.Items[0].Expr))
		default:
			return "column1"
		}
	}
}

// internalTypeName returns a type's name in PostgreSQL's catalog.
func internalTypeName(name string) string {
	t, _ := types.Named(name)
	switch names := t.Kind.Names(); {
	case name == "char" || name == "character":
		return "bpchar"
	case t != types.Text && len(names) > 1:
		return names[1]
	}
	return name
}
