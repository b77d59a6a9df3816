package parser

import (
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/lexer"
)

func (p *parser) create() ast.Statement {
	at := p.advance()
	replace := p.acceptPair("or", "replace")
	temporary := p.accept("temp") || p.accept("temporary")
	// No table is logged, so this word asks for nothing.
	_ = temporary || p.accept("unlogged")
	switch {
	case p.accept("view"):
		view := p.createView(at, replace)
		view.Temporary = temporary
		return view
	case replace && p.tok.Kind <= lexer.Reserved:
		panic(diagnose.Unsupported(p.tok.Start, "CREATE OR REPLACE "+spell(p.tok.Text)))
	case p.accept("table"):
		table := p.createTable(at)
		table.Temporary = temporary
		return table
	case p.at("index") || p.at("unique"):
		return p.createIndex(at)
	}
	panic(p.otherObject("CREATE", "TABLE, VIEW or INDEX"))
}

// otherObject returns the error for a verb applied to a kind of object that it does not take.
func (p *parser) otherObject(verb, wanted string) diagnose.Failure {
	switch p.keyword() {
	case "materialized", "recursive":
		return diagnose.Unsupported(p.tok.Start, verb+" "+spell(p.tok.Text)+" VIEW")
	case "view", "index", "schema", "database", "function", "procedure", "trigger", "sequence", "type", "domain",
		"extension", "role", "user", "aggregate", "statistics", "rule", "policy", "server", "system":
		return diagnose.Unsupported(p.tok.Start, verb+" "+spell(p.tok.Text))
	}
	return p.unexpected(wanted)
}

func (p *parser) ifNotExists() bool {
	if !p.acceptPair("if", "not") {
		return false
	}
	p.expect("exists")
	return true
}

func (p *parser) createView(at ast.At, replace bool) *ast.CreateView {
	view := &ast.CreateView{At: at, Replace: replace, Name: p.tableName(), Columns: p.optionalNames()}
	p.expect("as")
	start := p.tok.Start
	view.Query = p.query()
	view.Text = p.text[start:p.previous.End]
	p.refuse("with", "WITH CHECK OPTION")
	return view
}

func (p *parser) createIndex(at ast.At) *ast.CreateIndex {
	index := &ast.CreateIndex{At: at, Unique: p.accept("unique")}
	p.expect("index")
	p.refuse("concurrently", "CREATE INDEX CONCURRENTLY")
	index.IfNotExists = p.ifNotExists()
	if index.IfNotExists || !p.at("on") {
		index.Name = p.name()
	}
	p.expect("on")
	index.Table = p.tableName()
	if p.accept("using") {
		if method := p.name(); method.Text != "btree" && method.Text != "hash" {
			panic(diagnose.Unsupported(method.Pos(), "an index USING "+method.Text))
		}
	}
	p.expect("(")
	index.Columns = commaList(p, func(p *parser) ast.Name {
		// An index serves lookups by equality, for which direction makes no difference.
		item := p.sortItem()
		column, ok := item.Expr.(*ast.Column)
		if !ok || column.Table != "" {
			panic(diagnose.Unsupported(item.Expr.Pos(), "an index on an expression"))
		}
		return column.Name
	})
	p.expect(")")
	p.refuse("include", "an index with INCLUDE")
	p.refuse("nulls", "NULLS NOT DISTINCT")
	p.refuse("where", "a partial index")
	return index
}

func (p *parser) drop() *ast.Drop {
	drop := &ast.Drop{At: p.advance(), Kind: p.keyword()}
	if !p.accept("table") && !p.accept("view") && !p.accept("index") {
		panic(p.otherObject("DROP", "TABLE, VIEW or INDEX"))
	}
	drop.IfExists = p.acceptPair("if", "exists")
	drop.Names = commaList(p, (*parser).tableName)
	drop.Cascade = !p.accept("restrict") && p.accept("cascade")
	return drop
}
