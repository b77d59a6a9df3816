package parser

import (
	"path/filepath"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/lexer"
	"github.com/riffle/riffle/sql/outline"
)

func (p *parser) source() ast.Source {
	p.descend()
	source := p.sourcePrimary()
	for p.atJoin() {
		start := p.here()
		source = p.join(source)
		p.mark(outline.Join, start)
	}
	p.depth--
	return source
}

func (p *parser) atJoin() bool {
	switch p.keyword() {
	case "join", "inner", "left", "right", "full", "cross", "natural":
		return true
	}
	return false
}

func (p *parser) join(left ast.Source) *ast.Join {
	join := &ast.Join{At: p.here(), Kind: "inner", Left: left, Natural: p.accept("natural")}
	cross := !join.Natural && p.accept("cross")
	if !cross && !p.accept("inner") && !p.at("join") {
		join.Kind = p.oneOf("join", "left", "right", "full")
		p.accept("outer")
	}
	p.expect("join")
	if cross || join.Natural {
		join.Right = p.sourcePrimary()
		return join
	}
	// In a JOIN b JOIN c ON x ON y, the right side is itself a join.
	join.Right = p.source()
	if p.oneOf("on", "using") == "on" {
		join.On = p.expr()
		return join
	}
	join.Using = p.names()
	p.refuse("as", "an alias after USING")
	return join
}

func (p *parser) sourcePrimary() ast.Source {
	start := p.here()
	source := p.aliasedSource()
	p.mark(outline.Source, start)
	return source
}

func (p *parser) aliasedSource() ast.Source {
	lateral := p.accept("lateral")
	switch {
	case p.at("(") && lateral:
		return &ast.Derived{At: p.here(), Query: p.parenthesizedQuery(), Lateral: true, Alias: p.alias()}
	case p.at("("):
		return p.parenthesizedSource()
	case p.tok.Kind == lexer.String && !lateral:
		return p.file()
	}
	p.accept("only")
	name := p.tableName()
	if p.accept("(") {
		call := &ast.TableFunction{Name: name}
		if !p.at(")") {
			call.Args = p.exprs()
		}
		p.expect(")")
		if p.atPair("with", "ordinality") {
			panic(diagnose.Unsupported(p.tok.Start, "WITH ORDINALITY"))
		}
		call.Alias = p.alias()
		return call
	}
	if lateral {
		panic(syntaxError(name.At, "LATERAL must be followed by a subquery"))
	}
	table := p.tables.add(ast.Table{Name: p.mention(name), Alias: p.alias()})
	p.refuse("tablesample", "TABLESAMPLE")
	return table
}

// file reads a path in FROM. Unless it has an alias, it goes by its last part, up to the first dot.
func (p *parser) file() ast.Source {
	at := p.here()
	path := p.stringValue()
	table := &ast.Table{Name: ast.Name{At: at, Text: catalog.PathName(path), Quoted: true}, Alias: p.alias()}
	if table.Alias.Name.Text == "" {
		stem, _, _ := strings.Cut(filepath.Base(path), ".")
		table.Alias.Name = ast.Name{At: at, Text: strings.ToLower(stem), Quoted: true}
	}
	return table
}

// parenthesizedSource reads a subquery or a join. After two parentheses, only what follows the
// inner one tells which.
func (p *parser) parenthesizedSource() ast.Source {
	at := p.advance()
	start := p.here()
	var source ast.Source
	if p.atQuery() {
		source = &ast.Derived{At: at, Query: p.query()}
	} else {
		source = p.source()
	}
	switch inner := source.(type) {
	case *ast.Derived:
		if inner.Alias.Name.Text == "" {
			if p.atQueryTail() {
				inner.Query = p.queryFrom(inner.Query)
			}
			p.mark(outline.Query, start)
			p.expect(")")
			inner.Alias = p.alias()
			return inner
		}
	case *ast.Join:
		p.expect(")")
		if inner.Alias.Name.Text == "" {
			inner.Alias = p.alias()
		}
		return inner
	}
	p.expect(")")
	return source
}

func (p *parser) alias() ast.Alias {
	if !p.accept("as") && !p.tok.IsName() {
		return ast.Alias{}
	}
	return ast.Alias{Name: p.name(), Columns: p.optionalNames()}
}

// mention counts a table's name, if a WITH query has it.
func (p *parser) mention(name ast.Name) ast.Name {
	if count := p.mentions[name.Text]; count != nil {
		*count++
	}
	return name
}
