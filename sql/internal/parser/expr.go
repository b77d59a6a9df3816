package parser

import (
	"strings"

	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/lexer"
)

// precedence is how tightly an operator binds, as in PostgreSQL.
type precedence uint8

const (
	precNone precedence = iota
	precOr
	precAnd
	precNot
	precIs
	precCompare
	precMatch // BETWEEN, IN, LIKE
	precOther // ||, ~ and the rest
	precAdd
	precMultiply
	precPower
	precZone
	precCollate
	precSign
	precCast
)

func (p *parser) expr() ast.Expr { return p.exprAbove(precNone) }

func (p *parser) exprs() []ast.Expr { return commaList(p, (*parser).expr) }

// exprAbove reads an expression whose operators bind more tightly than floor.
func (p *parser) exprAbove(floor precedence) ast.Expr {
	p.descend()
	start := p.here()
	left := p.prefix()
	p.markExpr(left, start)
	for prec := p.infixPrecedence(); prec > floor; prec = p.infixPrecedence() {
		left = p.infix(left, prec)
		p.markExpr(left, start)
	}
	p.depth--
	return left
}

func (p *parser) infixPrecedence() precedence {
	switch p.keyword() {
	case "or":
		return precOr
	case "and":
		return precAnd
	case "is", "isnull", "notnull":
		return precIs
	case "=", "<>", "!=", "<", "<=", ">", ">=":
		return precCompare
	case "between", "in", "like", "ilike":
		return precMatch
	case "not":
		if next := p.peek(); next.Is("between") || next.Is("in") || next.Is("like") || next.Is("ilike") || next.Is("similar") {
			return precMatch
		}
	case "similar":
		if p.atPair("similar", "to") {
			return precMatch
		}
	case "||", "~", "~*", "!~", "!~*", "~~", "~~*", "!~~", "!~~*", "&", "|", "#", "<<", ">>", "^@":
		return precOther
	case "+", "-":
		return precAdd
	case "*", "/", "%":
		return precMultiply
	case "^":
		return precPower
	case "at":
		if p.atPair("at", "time") {
			return precZone
		}
	case "collate":
		return precCollate
	case "::":
		return precCast
	default:
		p.refuseInfix()
	}
	return precNone
}

func (p *parser) refuseInfix() {
	switch word := p.keyword(); word {
	case "[":
		panic(diagnose.Unsupported(p.tok.Start, "an array subscript"))
	case "->", "->>", "@>", "<@", "&&":
		panic(diagnose.Unsupported(p.tok.Start, "the operator "+word))
	}
}

func (p *parser) prefix() ast.Expr {
	switch op := p.keyword(); op {
	case "not":
		return &ast.Unary{At: p.advance(), Op: op, Arg: p.exprAbove(precNot)}
	case "~", "@":
		return &ast.Unary{At: p.advance(), Op: op, Arg: p.exprAbove(precOther)}
	case "|/", "||/":
		name := map[string]string{"|/": "sqrt", "||/": "cbrt"}[op]
		return &ast.Call{At: p.advance(), Name: name, Label: "?column?", Args: []ast.Expr{p.exprAbove(precOther)}}
	case "-", "+":
		at, arg := p.advance(), p.exprAbove(precSign)
		// The sign is part of a number, so that -2147483648 is an integer.
		if number, ok := arg.(*ast.Literal); ok && number.Kind == ast.Number && op == "-" {
			digits, negative := strings.CutPrefix(number.Text, "-")
			number.At, number.Text = at, digits
			if !negative {
				number.Text = "-" + digits
			}
			return number
		}
		return &ast.Unary{At: at, Op: op, Arg: arg}
	}
	return p.primary()
}

func (p *parser) infix(left ast.Expr, prec precedence) ast.Expr {
	switch prec {
	case precOr, precAnd:
		op := p.tok.Text
		chain := &ast.Logic{At: p.here(), Or: prec == precOr}
		args := append(make([]ast.Expr, 0, shortList), left)
		for p.accept(op) {
			args = append(args, p.exprAbove(prec))
		}
		chain.Args = append(chain.Args, args...)
		return chain
	case precIs:
		return p.isTest(left)
	case precMatch:
		return p.match(left)
	case precZone:
		at := p.advance()
		p.expect("time")
		p.expect("zone")
		return &ast.Call{At: at, Name: "timezone", Args: []ast.Expr{p.exprAbove(prec), left}}
	case precCollate:
		p.collation()
		return left
	case precCast:
		return &ast.Cast{At: p.advance(), Arg: left, To: p.typeName()}
	default:
		return p.binary(left, prec)
	}
}

func (p *parser) binary(left ast.Expr, prec precedence) ast.Expr {
	at, op := p.advance(), p.previous.Text
	if op == "!=" {
		op = "<>"
	}
	if p.atQuantifier() {
		return p.quantified(at, left, op)
	}
	var right ast.Expr
	if prec == precAdd && p.atDays() {
		right = &ast.Interval{At: p.advance(), Text: p.previous.Text, From: "day", To: "day"}
		p.advance()
	} else {
		right = p.exprAbove(prec)
	}
	if prec == precCompare && p.infixPrecedence() == precCompare {
		panic(syntaxError(p.here(), "syntax error at or near %q: comparisons do not chain", p.tok.Text).Hint("join them with AND"))
	}
	return p.binaries.add(ast.Binary{At: at, Op: op, Left: left, Right: right})
}

// atDays recognizes the "14 days" of the TPC-DS kit. At the end of a select item, the word is an
// alias instead, as it is in PostgreSQL.
func (p *parser) atDays() bool {
	if p.tok.Kind != lexer.Number {
		return false
	}
	unit := p.peek()
	if !unit.Is("days") && !unit.Is("day") {
		return false
	}
	after := lexer.Next(p.text, unit.End)
	endsItem := after.Kind == lexer.EOF || after.Is(",") || after.Is(";") || after.Is(")") || after.Is("from") || after.Is("union")
	return p.depth != p.itemDepth || !endsItem
}

// collation accepts only the collations that compare by bytes, as all text does.
func (p *parser) collation() {
	p.advance()
	if name := p.label(); name.Text != "C" && name.Text != "POSIX" && name.Text != "default" {
		panic(diagnose.Unsupported(name.Pos(), `COLLATE "`+name.Text+`"`).Hint(`text compares by bytes, as under COLLATE "C"`))
	}
}
