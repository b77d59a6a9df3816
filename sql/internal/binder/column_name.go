package binder

import (
	"cmp"

	"github.com/riffle/riffle/sql/internal/ast"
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

func internalTypeName(name string) string {
	switch name {
	case "boolean":
		return "bool"
	case "smallint":
		return "int2"
	case "integer", "int":
		return "int4"
	case "bigint":
		return "int8"
	case "real":
		return "float4"
	case "double precision", "float":
		return "float8"
	case "decimal", "dec":
		return "numeric"
	case "char", "character":
		return "bpchar"
	}
	return name
}
