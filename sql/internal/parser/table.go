package parser

import (
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/lexer"
)

func (p *parser) createTable(at ast.At) *ast.CreateTable {
	table := &ast.CreateTable{At: at, IfNotExists: p.ifNotExists(), Name: p.tableName()}
	if p.at("as") || p.atBareNames() {
		for _, name := range p.optionalNames() {
			table.Columns = append(table.Columns, ast.ColumnDef{Name: name})
		}
		p.expect("as")
		table.As = p.query()
		if p.accept("with") {
			table.NoData = p.accept("no")
			p.expect("data")
		}
		return table
	}
	p.expect("(")
	for more := true; more; more = p.accept(",") {
		p.refuse("like", "CREATE TABLE with LIKE")
		if p.atTableKey() {
			table.Keys = append(table.Keys, p.tableKey())
		} else {
			p.columnDef(table)
		}
	}
	p.expect(")")
	p.refuse("inherits", "INHERITS")
	p.refuse("partition", "a partitioned table")
	p.refuse("with", "a storage parameter")
	return table
}

// atBareNames reports whether the list here is of names with no types, followed by AS.
func (p *parser) atBareNames() bool {
	tok := p.tok
	for tok.Is("(") || tok.Is(",") {
		tok = lexer.Next(p.text, lexer.Next(p.text, tok.End).End)
	}
	after := lexer.Next(p.text, tok.End)
	return tok.Is(")") && after.Is("as")
}

func (p *parser) columnDef(table *ast.CreateTable) {
	column := ast.ColumnDef{Name: p.name(), Type: p.typeName()}
	for nullable := false; ; {
		if p.accept("constraint") {
			p.name()
		}
		p.refuse("check", "a CHECK constraint")
		p.refuse("generated", "a generated column")
		at := p.here()
		switch {
		case p.acceptPair("not", "null"):
			column.NotNull = true
		case p.accept("null"):
			nullable = true
		case p.accept("default"):
			if !p.accept("null") {
				panic(diagnose.Unsupported(at.Pos(), "a DEFAULT other than NULL"))
			}
		case p.at("collate"):
			p.collation()
		case p.at("primary") || p.at("unique") || p.at("references"):
			key := ast.Key{At: at, Kind: ast.ForeignKey, Columns: []ast.Name{column.Name}}
			if !p.at("references") {
				key.Kind = p.uniqueKind()
			}
			table.Keys = append(table.Keys, p.keyTail(key))
		default:
			table.Columns = append(table.Columns, column)
			return
		}
		if nullable && column.NotNull {
			panic(syntaxError(at, "column %q is declared both NULL and NOT NULL", column.Name.Text))
		}
	}
}

func (p *parser) atTableKey() bool {
	switch p.keyword() {
	case "constraint", "primary", "unique", "foreign", "check":
		return true
	}
	return false
}

func (p *parser) tableKey() ast.Key {
	if p.accept("constraint") {
		p.name()
	}
	p.refuse("check", "a CHECK constraint")
	p.refuse("exclude", "an EXCLUDE constraint")
	key := ast.Key{At: p.here(), Kind: ast.ForeignKey}
	if p.accept("foreign") {
		p.expect("key")
		// The TPC-H kit's script names its foreign keys here.
		if p.tok.IsName() {
			p.advance()
		}
	} else {
		key.Kind = p.uniqueKind()
	}
	key.Columns = p.names()
	return p.keyTail(key)
}

func (p *parser) uniqueKind() ast.KeyKind {
	if p.oneOf("primary", "unique") == "primary" {
		p.expect("key")
		return ast.PrimaryKey
	}
	p.acceptPair("nulls", "distinct")
	p.refuse("nulls", "NULLS NOT DISTINCT")
	return ast.UniqueKey
}

// keyTail reads what follows a key's columns.
func (p *parser) keyTail(key ast.Key) ast.Key {
	if key.Kind == ast.ForeignKey {
		p.expect("references")
		key.Parent, key.ParentColumns = p.tableName(), p.optionalNames()
		p.acceptPair("match", "simple")
		p.refuse("match", "a foreign key's MATCH FULL or PARTIAL")
		for p.accept("on") {
			if p.oneOf("delete", "update") == "delete" {
				key.OnDelete = p.action()
			} else {
				key.OnUpdate = p.action()
			}
		}
	}
	p.acceptPair("not", "deferrable")
	p.refuse("deferrable", "a DEFERRABLE key")
	if p.atPair("not", "valid") {
		panic(diagnose.Unsupported(p.tok.Start, "NOT VALID").Hint("write NOT ENFORCED for a key that is trusted without a check"))
	}
	key.NotEnforced = !p.accept("enforced") && p.acceptPair("not", "enforced")
	return key
}

func (p *parser) action() catalog.Action {
	switch p.oneOf("cascade", "restrict", "no", "set") {
	case "cascade":
		return catalog.Cascade
	case "restrict":
		return catalog.Restrict
	case "set":
		// Every default is NULL.
		p.oneOf("null", "default")
		return catalog.SetNull
	}
	p.expect("action")
	return catalog.NoAction
}

func (p *parser) alterTable() *ast.AlterTable {
	alter := &ast.AlterTable{At: p.advance()}
	if !p.accept("table") {
		panic(p.otherObject("ALTER", "TABLE"))
	}
	if p.atPair("if", "exists") {
		panic(diagnose.Unsupported(p.tok.Start, "ALTER TABLE IF EXISTS"))
	}
	p.accept("only")
	alter.Table = p.tableName()
	alter.Keys = commaList(p, func(p *parser) ast.Key {
		const hint = "ALTER TABLE can add a PRIMARY KEY, UNIQUE or FOREIGN KEY"
		switch p.keyword() {
		case "drop", "alter", "rename", "set", "owner", "enable", "disable", "validate", "attach", "detach":
			panic(diagnose.Unsupported(p.tok.Start, "ALTER TABLE "+spell(p.tok.Text)).Hint(hint))
		}
		p.expect("add")
		if p.at("column") || p.tok.IsName() {
			panic(diagnose.Unsupported(p.tok.Start, "ALTER TABLE ADD COLUMN").Hint(hint))
		}
		return p.tableKey()
	})
	return alter
}
