package parser

import (
	"slices"
	"strconv"
	"strings"

	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/lexer"
)

// This file reads the common idioms that are written with arrays, named arguments or functions that
// give rows, as what they mean without those.

func number(at ast.At, n int) *ast.Literal {
	return &ast.Literal{At: at, Kind: ast.Number, Text: strconv.Itoa(n)}
}

// matchGroup reads the subscript of (regexp_match(text, pattern [, flags]))[n].
func (p *parser) matchGroup(match *ast.Call) ast.Expr {
	p.expect("[")
	at, group := p.here(), p.integer()
	p.expect("]")
	if group == 0 {
		panic(syntaxError(at, "the groups of regexp_match count from 1"))
	}
	args := []ast.Expr{match.Args[0], match.Args[1], number(at, 1), number(at, 1), &ast.Literal{At: at, Kind: ast.String}, number(at, group)}
	copy(args[4:5], match.Args[2:])
	return &ast.Call{At: match.At, Name: "regexp_substr", Label: match.Name, Args: args}
}

// intervalArgs reads the arguments of make_interval, of which any may be named.
func (p *parser) intervalArgs(call *ast.Call) {
	names := []string{"years", "months", "weeks", "days", "hours", "mins", "secs"}
	for more := !p.at(")"); more; more = p.accept(",") {
		position, at := len(call.Args), p.here()
		if p.tok.Kind == lexer.Word && p.atNamedArgument() {
			position = slices.Index(names, p.tok.Text)
			if position < 0 {
				panic(syntaxError(at, "make_interval has no argument %q", p.tok.Text).Hint("it has " + strings.Join(names, ", ")))
			}
			// The arrow is two symbols.
			p.advance()
			p.advance()
			p.advance()
		}
		for len(call.Args) <= position {
			call.Args = append(call.Args, nil)
		}
		if call.Args[position] != nil {
			panic(syntaxError(at, "the argument %s is given twice", names[position]))
		}
		call.Args[position] = p.expr()
	}
	for i, arg := range call.Args {
		if arg == nil {
			call.Args[i] = number(call.At, 0)
		}
	}
}

// seriesToFrom turns SELECT generate_series(...), with nothing else, into a query of the series.
func seriesToFrom(sel *ast.Select) {
	if len(sel.Items) != 1 || sel.From != nil || sel.Where != nil || sel.GroupBy != nil || sel.Having != nil {
		return
	}
	item := &sel.Items[0]
	expr := &item.Expr
	if cast, ok := item.Expr.(*ast.Cast); ok {
		expr = &cast.Arg
	}
	if call, ok := (*expr).(*ast.Call); ok && call.Name == "generate_series" && call.Over == nil && call.Filter == nil && call.OrderBy == nil && !call.Distinct {
		name := ast.Name{At: call.At, Text: call.Name}
		sel.From, *expr = []ast.Source{&ast.TableFunction{Name: name, Args: call.Args}}, &ast.Column{Name: name}
	}
}

// overlaps reads the OVERLAPS after a period.
func (p *parser) overlaps(first *ast.Row) ast.Expr {
	at := p.advance()
	p.expect("(")
	args := slices.Concat(first.Items, p.exprs())
	p.expect(")")
	if len(first.Items) != 2 || len(args) != 4 {
		panic(syntaxError(at, "OVERLAPS takes two periods, each a start with an end or a length"))
	}
	return &ast.Call{At: at, Name: "overlaps", Args: args}
}
