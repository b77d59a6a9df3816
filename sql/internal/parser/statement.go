package parser

import (
	"strings"

	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/lexer"
)

func (p *parser) statement() ast.Statement {
	if p.atQuery() || p.at("(") || p.at("update") || p.at("delete") {
		query, change := p.queryOrChange(true)
		if change != nil {
			return change
		}
		return query
	}
	switch p.keyword() {
	case "explain":
		return p.explain()
	case "insert":
		return p.insert()
	case "truncate":
		return p.truncate()
	case "begin", "start":
		return p.begin()
	case "commit", "end", "rollback", "abort":
		return p.end()
	case "create":
		return p.create()
	case "alter":
		return p.alterTable()
	case "drop":
		return p.drop()
	case "copy":
		return p.copyStatement()
	case "set", "reset", "show":
		return p.setting()
	}
	p.refuseStatement()
	panic(p.unexpected("a statement"))
}

// refuseStatement names any of PostgreSQL's other statements.
func (p *parser) refuseStatement() {
	switch p.keyword() {
	case "analyze", "analyse":
		panic(diagnose.Unsupported(p.tok.Start, "ANALYZE").Hint("statistics are gathered as rows are loaded"))
	case "merge", "savepoint", "release", "vacuum", "grant", "revoke", "prepare", "execute", "deallocate", "declare", "fetch", "close", "call", "do",
		"comment", "lock", "listen", "notify", "reindex", "cluster", "refresh", "discard", "checkpoint", "load":
		panic(diagnose.Unsupported(p.tok.Start, spell(p.tok.Text)))
	}
}

func (p *parser) explain() *ast.Explain {
	explain := &ast.Explain{At: p.advance()}
	if p.at("(") && !p.atParenthesizedQuery() {
		explain.Options = p.options()
	}
	for p.at("analyze") || p.at("analyse") || p.at("verbose") {
		explain.Options = append(explain.Options, ast.Option{At: p.advance(), Name: p.previous.Text, Value: "true"})
	}
	switch p.keyword() {
	case "insert", "create", "update", "delete", "copy":
		panic(diagnose.Unsupported(p.tok.Start, "EXPLAIN of "+spell(p.tok.Text)).Hint("explain the query alone"))
	}
	explain.Query = p.query()
	return explain
}

// options reads (name [value], ...).
func (p *parser) options() []ast.Option {
	p.expect("(")
	options := commaList(p, func(p *parser) ast.Option {
		option := ast.Option{At: p.here(), Name: p.label().Text, Value: "true"}
		if p.accept("=") || !p.at(",") && !p.at(")") {
			option.Value = p.optionValue()
		}
		return option
	})
	p.expect(")")
	return options
}

// optionValue reads a word as written, a string, a signed number, * or a list of names.
func (p *parser) optionValue() string {
	switch {
	case p.tok.Kind == lexer.String:
		return p.stringValue()
	case p.at("("):
		p.advance()
		names := commaList(p, func(p *parser) string { return p.name().Text })
		p.expect(")")
		return strings.Join(names, ",")
	case p.at("-") || p.at("+"):
		sign := strings.TrimPrefix(p.tok.Text, "+")
		p.advance()
		if p.tok.Kind != lexer.Number {
			panic(p.unexpected("a number"))
		}
		p.advance()
		return sign + p.previous.Text
	case p.tok.Kind == lexer.Quoted || p.tok.Kind == lexer.Number || p.at("*"):
		p.advance()
		return p.previous.Text
	case p.tok.Kind <= lexer.Reserved:
		p.advance()
		return p.text[p.previous.Start:p.previous.End]
	}
	panic(p.unexpected("a value"))
}

func (p *parser) insert() *ast.Insert {
	insert := &ast.Insert{At: p.advance()}
	p.expect("into")
	insert.Table = p.tableName()
	if p.at("(") && !p.atParenthesizedQuery() {
		insert.Columns = p.names()
	}
	if at := p.here(); insert.Columns == nil && p.acceptPair("default", "values") {
		insert.Rows = &ast.Query{At: at, Body: &ast.Values{At: at, Rows: [][]ast.Expr{{&ast.Default{At: at}}}}}
	} else {
		insert.Rows = p.query()
	}
	p.refuse("on", "ON CONFLICT")
	p.refuse("returning", "RETURNING")
	return insert
}

func (p *parser) setting() *ast.Setting {
	setting := &ast.Setting{At: p.advance(), Verb: p.previous.Text}
	if setting.Verb == "set" {
		p.refuse("local", "SET LOCAL")
		p.refuse("transaction", "SET TRANSACTION")
		p.accept("session")
	}
	if p.acceptPair("time", "zone") {
		setting.Name = "timezone"
		if setting.Verb == "set" && (p.accept("default") || p.accept("local")) {
			setting.Verb = "reset"
		} else if setting.Verb == "set" {
			setting.Value = p.optionValue()
		}
		return setting
	}
	setting.Name = p.label().Text
	if p.accept(".") {
		setting.Name += "." + p.label().Text
	}
	if setting.Verb != "set" {
		return setting
	}
	p.oneOf("=", "to")
	if p.accept("default") {
		setting.Verb = "reset"
	} else {
		setting.Value = strings.Join(commaList(p, (*parser).optionValue), ",")
	}
	return setting
}
