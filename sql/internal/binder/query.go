package binder

import (
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/limits"
)

// need says whether anything reads a query's columns.
type need bool

const (
	withColumns need = true
	rowsOnly    need = false
)

func (b *binder) query(query *ast.Query, need need) rowset {
	b.queryDepth++
	if b.queryDepth > limits.QueryDepth {
		panic(diagnose.PastLimit(query.Pos(), limits.QueryDepth, "nested queries"))
	}
	outer := b.ctes
	b.descend(query, len(query.With))
	clause := b.beginWith(query.With)
	var rows rowset
	switch sel, isSelect := query.Body.(*ast.Select); {
	case isSelect:
		rows = b.selectBlock(sel, query.OrderBy, need)
	case query.OrderBy == nil:
		rows = b.body(query.Body)
	default:
		// Any other body is sorted as SELECT * FROM (body).
		from := &ast.Derived{At: query.At, Query: &ast.Query{At: query.At, Body: query.Body}}
		sel = &ast.Select{At: query.At, Items: []ast.SelectItem{{Expr: &ast.Star{At: query.At}}}, From: []ast.Source{from}}
		rows = b.selectBlock(sel, query.OrderBy, withColumns)
	}
	if query.Limit != nil || query.Offset != nil {
		rows = b.limit(rows, query)
	}
	rows.node, b.ctes = b.endWith(clause, rows.node), outer
	b.depth -= len(query.With)
	b.queryDepth--
	return rows
}

func (b *binder) body(body ast.Body) rowset {
	switch body := body.(type) {
	case *ast.Select:
		return b.selectBlock(body, nil, withColumns)
	case *ast.SetOp:
		return b.setOp(body)
	case *ast.Values:
		return b.values(body, nil)
	}
	return b.query(body.(*ast.Query), withColumns)
}

// rename gives the first outputs the names in a list of column aliases.
func rename(outputs []output, owner ast.Name, names []ast.Name) {
	checkAliases(owner, names, len(outputs))
	for i, name := range names {
		outputs[i].name = name.Text
	}
}

func checkAliases(owner ast.Name, names []ast.Name, width int) {
	if len(names) > width {
		panic(diagnose.At(names[width].Pos(), diagnose.InvalidColumnReference, "%q has %d columns, but %d names are given", owner.Text, width, len(names)))
	}
}
