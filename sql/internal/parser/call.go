package parser

import (
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/lexer"
	"github.com/riffle/riffle/sql/outline"
)

// call reads from the parenthesis after a function's name.
func (p *parser) call(name ast.Name) ast.Expr {
	if name.Text == "exists" {
		query := p.parenthesizedQuery()
		return &ast.Subquery{At: name.At, Query: query, Exists: true, Text: p.text[name.At:p.previous.End]}
	}
	call := &ast.Call{At: name.At, Name: name.Text}
	p.expect("(")
	switch call.Name {
	case "row":
		row := &ast.Row{At: name.At, Items: p.exprs()}
		p.expect(")")
		return row
	case "extract":
		p.extractArgs(call)
	case "position":
		part := p.exprAbove(precMatch)
		p.expect("in")
		call.Label, call.Name, call.Args = call.Name, "strpos", []ast.Expr{p.expr(), part}
	case "substring":
		p.substringArgs(call)
	case "overlay":
		p.overlayArgs(call)
	case "make_interval":
		p.intervalArgs(call)
	case "try_cast":
		panic(diagnose.Unsupported(name.Pos(), "TRY_CAST").Hint("guard the cast: CASE WHEN x ~ '^[0-9]+$' THEN x::integer END"))
	case "trim":
		p.trimArgs(call)
	default:
		p.plainArgs(call)
	}
	p.expect(")")
	p.callClauses(call)
	return call
}

func (p *parser) plainArgs(call *ast.Call) {
	call.Star = p.accept("*")
	if call.Star || p.at(")") {
		return
	}
	p.refuse("variadic", "VARIADIC")
	call.Distinct = !p.accept("all") && p.accept("distinct")
	call.Args = commaList(p, func(p *parser) ast.Expr {
		if p.tok.Kind == lexer.Word && p.atNamedArgument() {
			panic(diagnose.Unsupported(p.tok.Start, "a named argument"))
		}
		return p.expr()
	})
	call.OrderBy = p.orderBy()
	p.refuseNullTreatment()
}

func (p *parser) atNamedArgument() bool {
	next := p.peek()
	return (next.Is("=") || next.Is(":")) && next.End < len(p.text) && (p.text[next.End] == '>' || p.text[next.End] == '=')
}

func (p *parser) refuseNullTreatment() {
	if p.atPair("ignore", "nulls") || p.atPair("respect", "nulls") {
		panic(diagnose.Unsupported(p.tok.Start, spell(p.tok.Text)+" NULLS"))
	}
}

// callClauses reads WITHIN GROUP, FILTER and OVER.
func (p *parser) callClauses(call *ast.Call) {
	if call.OrderBy == nil && p.acceptPair("within", "group") {
		p.expect("(")
		if !p.at("order") {
			panic(p.unexpected("ORDER BY"))
		}
		call.WithinGroup, call.OrderBy = true, p.orderBy()
		p.expect(")")
	}
	start := p.here()
	if p.acceptPair("filter", "(") {
		p.expect("where")
		call.Filter = p.expr()
		p.expect(")")
		p.mark(outline.Clause, start)
	}
	p.refuseNullTreatment()
	switch {
	case !p.accept("over"):
	case p.at("("):
		call.Over = p.window()
	default:
		call.Over = &ast.Window{At: p.here(), Base: p.name(), Bare: true}
	}
}

func (p *parser) extractArgs(call *ast.Call) {
	field := &ast.Literal{At: p.here(), Kind: ast.String}
	if p.tok.Kind == lexer.String {
		field.Text = p.stringValue()
	} else {
		field.Text = p.name().Text
	}
	p.expect("from")
	call.Args = []ast.Expr{field, p.expr()}
}

func (p *parser) substringArgs(call *ast.Call) {
	call.Args = p.exprs()
	if len(call.Args) == 1 && p.accept("similar") {
		call.Args = append(call.Args, p.expr())
		p.expect("escape")
		call.Args = append(call.Args, p.expr())
	}
	if len(call.Args) > 1 {
		return
	}
	var start, length ast.Expr
	if p.accept("from") {
		start = p.expr()
	}
	if p.accept("for") {
		length = p.expr()
	}
	switch {
	case start == nil && p.accept("from"):
		start = p.expr()
	case start == nil && length == nil:
		panic(p.unexpected("FROM or FOR"))
	case start == nil:
		start = &ast.Literal{At: call.At, Kind: ast.Number, Text: "1"}
	}
	call.Args = append(call.Args, start)
	if length != nil {
		call.Args = append(call.Args, length)
	}
}

func (p *parser) overlayArgs(call *ast.Call) {
	call.Args = p.exprs()
	if len(call.Args) > 1 {
		return
	}
	p.expect("placing")
	call.Args = append(call.Args, p.expr())
	p.expect("from")
	call.Args = append(call.Args, p.expr())
	if p.accept("for") {
		call.Args = append(call.Args, p.expr())
	}
}

func (p *parser) trimArgs(call *ast.Call) {
	switch {
	case p.accept("leading"):
		call.Name = "ltrim"
	case p.accept("trailing"):
		call.Name = "rtrim"
	default:
		p.accept("both")
		call.Name = "btrim"
	}
	if !p.at("from") {
		call.Args = p.exprs()
	}
	if len(call.Args) <= 1 && p.accept("from") {
		call.Args = append(p.exprs(), call.Args...)
	}
}
