package parser

import (
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/outline"
)

func (p *parser) isTest(arg ast.Expr) ast.Expr {
	at, word := p.advance(), p.previous.Text
	if word != "is" {
		return &ast.Is{At: at, Arg: arg, What: "null", Not: word == "notnull"}
	}
	not := p.accept("not")
	what := p.oneOf("null", "true", "false", "unknown", "distinct")
	if what != "distinct" {
		return &ast.Is{At: at, Arg: arg, What: what, Not: not}
	}
	p.expect("from")
	op := ast.IsDistinct
	if not {
		op = ast.IsNotDistinct
	}
	return &ast.Binary{At: at, Op: op, Left: arg, Right: p.exprAbove(precIs)}
}

// match reads [NOT] BETWEEN, IN, LIKE, ILIKE or SIMILAR TO.
func (p *parser) match(arg ast.Expr) ast.Expr {
	at, not := p.here(), p.accept("not")
	op := p.tok.Text
	p.advance()
	switch op {
	case "between":
		between := &ast.Between{At: at, Arg: arg, Not: not, Symmetric: !p.accept("asymmetric") && p.accept("symmetric")}
		between.Low = p.exprAbove(precIs)
		p.expect("and")
		between.High = p.exprAbove(precMatch)
		return between
	case "in":
		in := &ast.Quantified{At: at, Left: arg, Op: "=", All: not}
		if not {
			in.Op = "<>"
		}
		in.Query, in.List = p.queryOrList()
		return in
	case "similar":
		p.expect("to")
	default:
		if p.atQuantifier() {
			return p.quantified(at, arg, likeSymbol(op, not))
		}
	}
	match := &ast.Match{At: at, Op: op, Arg: arg, Not: not, Pattern: p.exprAbove(precMatch)}
	if p.accept("escape") {
		match.Escape = p.exprAbove(precMatch)
	}
	return match
}

// likeSymbol returns PostgreSQL's operator for [NOT] LIKE or ILIKE.
func likeSymbol(keyword string, not bool) string {
	symbol := "~~"
	if keyword == "ilike" {
		symbol += "*"
	}
	if not {
		return "!" + symbol
	}
	return symbol
}

func (p *parser) atQuantifier() bool { return p.at("any") || p.at("some") || p.at("all") }

// quantified reads ANY or ALL with a subquery or ARRAY[list].
func (p *parser) quantified(at ast.At, left ast.Expr, op string) ast.Expr {
	quantified := &ast.Quantified{At: at, Op: op, Left: left, All: p.at("all")}
	p.advance()
	if p.acceptPair("(", "array") {
		p.expect("[")
		quantified.List = p.exprs()
		p.expect("]", ")")
		return quantified
	}
	query, list := p.queryOrList()
	if query == nil && len(list) == 1 {
		if param, ok := list[0].(*ast.Param); ok {
			quantified.Param = param
			return quantified
		}
		if items, ok := ArrayItems(list[0]); ok {
			quantified.List = items
			return quantified
		}
	}
	if query == nil {
		panic(diagnose.Unsupported(list[0].Pos(), "ANY or ALL over an array value").Hint("give a subquery, or ARRAY[a, b]"))
	}
	quantified.Query = query
	return quantified
}

// queryOrList reads a query or a list of expressions, in parentheses. After two parentheses, only
// what follows the inner one tells which.
func (p *parser) queryOrList() (query *ast.Query, list []ast.Expr) {
	p.expect("(")
	start := p.here()
	if p.atQuery() {
		query = p.query()
	} else {
		list = p.exprs()
		if inner, ok := list[0].(*ast.Subquery); ok && len(list) == 1 && !inner.Exists {
			query, list = p.queryFrom(inner.Query), nil
			p.mark(outline.Query, start)
		}
	}
	p.expect(")")
	return query, list
}
