package parser

import (
	"context"
	"slices"

	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/lexer"
	"github.com/riffle/riffle/sql/outline"
)

// Outline parses the first statement of text, and returns its parts.
func Outline(ctx context.Context, text string) ([]outline.Part, error) {
	first, _ := firstToken(text, 0)
	p := parser{ctx: ctx, text: text, start: first.Start, tok: first, outlining: true}
	_, err := p.wholeStatement()
	if err != nil {
		return nil, err
	}
	return p.parts, nil
}

// markToken records the token just read.
func (p *parser) markToken() {
	kind := outline.Token
	if p.previous.Kind == lexer.String || p.previous.Kind == lexer.Number {
		kind = outline.Literal
	}
	p.parts = append(p.parts, outline.Part{Kind: kind, Start: p.previous.Start, End: p.previous.End, Word: p.previous.Text})
}

// mark gathers all that was read since start into one part.
func (p *parser) mark(kind outline.Kind, start ast.At) {
	if p.outlining {
		p.gather(kind, start.Pos())
	}
}

func (p *parser) gather(kind outline.Kind, start int) {
	first := len(p.parts)
	for first > 0 && p.parts[first-1].Start >= start {
		first--
	}
	if first == len(p.parts) {
		return
	}
	inner := slices.Clone(p.parts[first:])
	whole := outline.Part{Kind: kind, Start: start, End: p.previous.End, Word: inner[0].Word, Parts: inner}
	p.parts = append(p.parts[:first], whole)
}

// markExpr marks an expression, by the kind of its tree.
func (p *parser) markExpr(e ast.Expr, start ast.At) {
	if !p.outlining {
		return
	}
	kind := outline.Expr
	switch e := e.(type) {
	case *ast.Column:
		if e.At == start && !p.previous.Is(")") {
			kind = outline.Column
		}
	case *ast.Call:
		if e.At == start {
			kind = outline.Call
		}
	case *ast.Logic:
		if p.parts[len(p.parts)-1].Kind != outline.Token {
			kind = outline.Logic
		}
	}
	p.gather(kind, start.Pos())
}

// clause reads what follows a keyword, if that comes next.
func clause[T any](p *parser, keyword string, body func(*parser) T) (read T) {
	start := p.here()
	if p.accept(keyword) {
		read = body(p)
		p.mark(outline.Clause, start)
	}
	return read
}
