package parser

import (
	"strconv"

	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/lexer"
	"github.com/riffle/riffle/sql/internal/limits"
)

func (p *parser) primary() ast.Expr {
	switch p.tok.Kind {
	case lexer.Word, lexer.Quoted:
		return p.named()
	case lexer.Number:
		return p.literal(ast.Number)
	case lexer.String:
		return p.literals.add(ast.Literal{At: p.here(), Kind: ast.String, Text: p.stringValue()})
	case lexer.Param:
		index, err := strconv.Atoi(p.tok.Text)
		if err != nil || index < 1 || index > limits.Params {
			panic(syntaxError(p.here(), "parameters are numbered from $1 to $%d", limits.Params))
		}
		return &ast.Param{At: p.advance(), Index: index}
	default:
		return p.keywordPrimary()
	}
}

func (p *parser) literal(kind ast.LiteralKind) *ast.Literal {
	return p.literals.add(ast.Literal{At: p.advance(), Kind: kind, Text: p.previous.Text})
}

func (p *parser) keywordPrimary() ast.Expr {
	switch word := p.keyword(); word {
	case "(":
		return p.parenthesized()
	case "null":
		return p.literal(ast.Null)
	case "true":
		return p.literal(ast.True)
	case "false":
		return p.literal(ast.False)
	case "default":
		return &ast.Default{At: p.advance()}
	case "case":
		return p.caseExpr()
	case "cast":
		cast := &ast.Cast{At: p.advance()}
		p.expect("(")
		cast.Arg = p.expr()
		p.expect("as")
		cast.To = p.typeName()
		p.expect(")")
		return cast
	case "left", "right":
		if p.atPair(word, "(") {
			return p.call(p.label())
		}
	case "current_date":
		return &ast.Call{At: p.advance(), Name: word}
	case "current_timestamp", "localtimestamp", "localtime":
		call := &ast.Call{At: p.advance(), Name: word}
		return p.withPrecision(call, map[string]string{"current_timestamp": "timestamptz", "localtimestamp": "timestamp", "localtime": "time"}[word], call.At)
	case "current_time", "array":
		panic(diagnose.Unsupported(p.tok.Start, spell(word)))
	}
	panic(p.unexpected("an expression"))
}

func (p *parser) parenthesized() ast.Expr {
	at := p.here()
	query, list := p.queryOrList()
	switch {
	case query != nil:
		return &ast.Subquery{At: at, Query: query, Text: p.text[at:p.previous.End]}
	case len(list) > 1:
		row := &ast.Row{At: at, Items: list}
		if p.atPair("overlaps", "(") {
			return p.overlaps(row)
		}
		return row
	}
	if call, ok := list[0].(*ast.Call); ok && call.Name == "regexp_match" && (len(call.Args) == 2 || len(call.Args) == 3) && p.at("[") {
		return p.matchGroup(call)
	}
	return list[0]
}

// named reads what starts with a name: a column, a call or a typed literal.
func (p *parser) named() ast.Expr {
	if p.tok.Kind == lexer.Word {
		if literal := p.typedLiteral(); literal != nil {
			return literal
		}
	}
	name := p.label()
	start := name.At
	var schema, table string
	for schema == "" && p.accept(".") {
		schema, table = table, name.Text
		if p.accept("*") {
			return &ast.Star{At: start, Table: table}
		}
		name = p.label()
	}
	name.At = start
	switch {
	case !p.at("("):
		return p.columns.add(ast.Column{Name: name, Table: table})
	case table != "" && table != "pg_catalog" && table != defaultSchema:
		name.Text = table + "." + name.Text
	}
	return p.call(name)
}

func (p *parser) caseExpr() *ast.Case {
	expr := &ast.Case{At: p.advance()}
	if !p.at("when") {
		expr.Operand = p.expr()
	}
	for len(expr.Whens) == 0 || p.at("when") {
		p.expect("when")
		test := p.expr()
		p.expect("then")
		expr.Whens = append(expr.Whens, ast.When{Test: test, Result: p.expr()})
	}
	if p.accept("else") {
		expr.Else = p.expr()
	}
	p.expect("end")
	return expr
}
