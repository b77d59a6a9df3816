package parser

import (
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
)

func (p *parser) copyStatement() ast.Statement {
	at := p.advance()
	if p.at("(") {
		rows := p.parenthesizedQuery()
		p.expect("to")
		return &ast.CopyTo{At: at, Rows: rows, Path: p.copyPath(), Options: p.copyOptions()}
	}
	table, columns := p.tableName(), p.optionalNames()
	if p.oneOf("from", "to") == "to" {
		rows := &ast.Query{At: table.At, Body: selectFrom(table, columns)}
		return &ast.CopyTo{At: at, Rows: rows, Path: p.copyPath(), Options: p.copyOptions()}
	}
	from := &ast.CopyFrom{At: at, Table: table, Columns: columns, Path: p.copyPath(), Options: p.copyOptions()}
	p.refuse("where", "COPY with WHERE")
	return from
}

// selectFrom returns SELECT columns FROM table, or SELECT * when there are no columns.
func selectFrom(table ast.Name, columns []ast.Name) *ast.Select {
	sel := &ast.Select{At: table.At, From: []ast.Source{&ast.Table{Name: table}}}
	for _, column := range columns {
		sel.Items = append(sel.Items, ast.SelectItem{Expr: &ast.Column{Name: column}})
	}
	if len(columns) == 0 {
		sel.Items = []ast.SelectItem{{Expr: &ast.Star{At: table.At}}}
	}
	return sel
}

func (p *parser) copyPath() string {
	if p.at("stdin") || p.at("stdout") || p.at("program") {
		panic(diagnose.Unsupported(p.tok.Start, "COPY with "+spell(p.tok.Text)).Hint("give the path of a file, in single quotes"))
	}
	return p.stringValue()
}

// copyOptions reads a list in parentheses, or the older form without them.
func (p *parser) copyOptions() []ast.Option {
	p.accept("with")
	if p.at("(") {
		return p.options()
	}
	var options []ast.Option
	for {
		option := ast.Option{At: p.here(), Name: p.keyword(), Value: "true"}
		switch option.Name {
		case "csv", "binary":
			p.advance()
			option.Name, option.Value = "format", option.Name
		case "header":
			p.advance()
		case "delimiter", "null", "quote", "escape", "encoding":
			p.advance()
			p.accept("as")
			option.Value = p.stringValue()
		default:
			return options
		}
		options = append(options, option)
	}
}
