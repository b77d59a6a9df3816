package parser

import (
	"strings"

	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/lexer"
)

func (p *parser) typeName() ast.TypeName {
	if !p.tok.IsName() {
		panic(p.unexpected("a type"))
	}
	name := ast.TypeName{At: p.advance(), Name: p.previous.Text}
	switch {
	case name.Name == "double" && p.accept("precision"):
		name.Name = "double precision"
	case (name.Name == "character" || name.Name == "char") && p.accept("varying"):
		name.Name = "varchar"
	case name.Name == "interval" && p.intervalField() != "":
		panic(diagnose.Unsupported(p.tok.Start, "an interval type with fields"))
	}
	if p.accept("(") {
		name.Modifiers = commaList(p, (*parser).integer)
		p.expect(")")
	}
	if name.Name == "timestamp" || name.Name == "time" {
		if p.acceptPair("with", "time") {
			p.expect("zone")
			name.Name += "tz"
		} else if p.acceptPair("without", "time") {
			p.expect("zone")
		}
	}
	p.refuse("[", "an array type")
	p.refuse("array", "an array type")
	return name
}

// typedLiteral reads type 'text', or returns nil when something else is here.
func (p *parser) typedLiteral() ast.Expr {
	// Most words are columns. This spares them a look at the next token.
	if end := p.tok.End; end == len(p.text) || strings.IndexByte(".,)", p.text[end]) >= 0 {
		return nil
	}
	next := p.peek()
	switch {
	case p.at("interval") && (next.Kind == lexer.String || next.Kind == lexer.Number):
		return p.interval()
	case (p.at("x") || p.at("b")) && next.Kind == lexer.String && next.Start == p.tok.End:
		panic(diagnose.Unsupported(p.tok.Start, "a bit string").Hint(`write bytes as '\x00ff'::bytea`))
	case next.Kind == lexer.String, next.Is("precision") && p.at("double"),
		(p.at("timestamp") || p.at("time")) && (next.Is("without") || next.Is("with")), next.Is("(") && p.literalAfterModifiers(next):
		to := p.typeName()
		return &ast.Cast{At: to.At, To: to, Arg: p.literals.add(ast.Literal{At: p.here(), Kind: ast.String, Text: p.stringValue()})}
	}
	return nil
}

// literalAfterModifiers reports whether numbers in parentheses, and then a string or a zone, come from a token on.
func (p *parser) literalAfterModifiers(open lexer.Token) bool {
	tok := lexer.Next(p.text, open.End)
	for tok.Kind == lexer.Number || tok.Is(",") {
		tok = lexer.Next(p.text, tok.End)
	}
	if !tok.Is(")") {
		return false
	}
	tok = lexer.Next(p.text, tok.End)
	after := lexer.Next(p.text, tok.End)
	return tok.Kind == lexer.String || (tok.Is("with") || tok.Is("without")) && after.Is("time")
}

func (p *parser) interval() ast.Expr {
	p.advance()
	interval := &ast.Interval{At: p.advance(), Text: p.previous.Text}
	bareNumber := p.previous.Kind == lexer.Number
	interval.From = p.intervalField()
	if interval.From == "" {
		if bareNumber {
			panic(p.unexpected("a unit such as DAY"))
		}
		return interval
	}
	p.advance()
	interval.To = interval.From
	if p.at("(") && interval.From != "second" {
		// The standard's leading precision only says how many digits the number may have.
		p.advance()
		p.integer()
		p.expect(")")
	}
	if p.accept("to") {
		interval.To = p.intervalField()
		if interval.To == "" {
			panic(p.unexpected("a unit such as SECOND"))
		}
		p.advance()
	}
	return p.withPrecision(interval, "interval", interval.At)
}

// withPrecision reads any number of digits of a second in parentheses, as a cast of e to a type with that precision.
func (p *parser) withPrecision(e ast.Expr, typeName string, at ast.At) ast.Expr {
	if !p.accept("(") {
		return e
	}
	to := ast.TypeName{At: at, Name: typeName, Modifiers: []int{p.integer()}}
	p.expect(")")
	return &ast.Cast{At: at, Arg: e, To: to}
}

// intervalField returns the unit that the current word names, or "".
func (p *parser) intervalField() string {
	switch unit := strings.TrimSuffix(p.keyword(), "s"); unit {
	case "year", "month", "week", "day", "hour", "minute", "second":
		return unit
	}
	return ""
}
