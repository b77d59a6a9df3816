package parser

import (
	"slices"

	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
)

// change reads UPDATE or DELETE.
func (p *parser) change(with []ast.CTE) *ast.Change {
	change := &ast.Change{With: with, Delete: p.at("delete"), At: p.advance()}
	others := "from"
	if change.Delete {
		others = "using"
		p.expect("from")
	}
	p.accept("only")
	change.Table = &ast.Table{Name: p.tableName()}
	if p.accept("as") || p.tok.IsName() && !p.at("set") && !p.at("returning") {
		change.Table.Alias.Name = p.name()
	}
	if !change.Delete {
		p.expect("set")
		change.Sets = slices.Concat(commaList(p, (*parser).assignments)...)
	}
	change.From = clause(p, others, func(p *parser) []ast.Source { return commaList(p, (*parser).source) })
	change.Where = clause(p, "where", (*parser).expr)
	p.refuse("returning", "RETURNING")
	return change
}

// assignments reads a = x, or (a, b) = (x, y).
func (p *parser) assignments() (sets []ast.Assignment) {
	if !p.at("(") {
		column := p.name()
		p.expect("=")
		return []ast.Assignment{{Column: column, Value: p.expr()}}
	}
	columns := p.names()
	p.expect("=")
	at := p.here()
	row, ok := p.expr().(*ast.Row)
	if !ok {
		panic(diagnose.Unsupported(at.Pos(), "assigning a list of columns from anything but a list of values"))
	}
	if len(row.Items) != len(columns) {
		panic(syntaxError(at, "there are %d values for %d columns", len(row.Items), len(columns)))
	}
	for i, column := range columns {
		sets = append(sets, ast.Assignment{Column: column, Value: row.Items[i]})
	}
	return sets
}

func (p *parser) truncate() *ast.Truncate {
	truncate := &ast.Truncate{At: p.advance()}
	p.accept("table")
	p.accept("only")
	truncate.Tables = commaList(p, (*parser).tableName)
	// No table has a sequence to restart.
	_ = p.acceptPair("restart", "identity") || p.acceptPair("continue", "identity")
	truncate.Cascade = !p.accept("restrict") && p.accept("cascade")
	return truncate
}

// begin reads the start of a transaction, which must be read-only. Any isolation level is met, since it reads one snapshot.
func (p *parser) begin() *ast.Transaction {
	at := p.advance()
	_ = p.accept("transaction") || p.accept("work")
	readOnly := false
	for !p.atEnd() {
		switch {
		case p.acceptPair("read", "only"):
			readOnly = true
		case p.acceptPair("read", "write"):
			readOnly = false
		case p.acceptPair("isolation", "level"):
			if p.oneOf("serializable", "repeatable", "read") != "serializable" {
				p.oneOf("read", "committed", "uncommitted")
			}
		default:
			panic(p.unexpected("READ ONLY"))
		}
		p.accept(",")
	}
	if !readOnly {
		panic(diagnose.Unsupported(at.Pos(), "a transaction that can write").Hint("write BEGIN READ ONLY; each change takes effect whole by itself"))
	}
	return &ast.Transaction{At: at, Begin: true}
}

func (p *parser) end() *ast.Transaction {
	end := &ast.Transaction{At: p.advance()}
	_ = p.accept("transaction") || p.accept("work")
	p.refuse("to", "a savepoint")
	return end
}
