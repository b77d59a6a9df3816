package parser

import (
	"context"

	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/lexer"
)

// Parsed is a statement and its place in a script.
type Parsed struct {
	// Tree is nil when the script has no more statements.
	Tree ast.Statement
	// Start and End enclose the statement with its hints, and without its semicolon.
	Start, End int
	// Hints is the inside of its first /*+ */ comment.
	Hints string
}

// Next parses the first statement at or after an offset. Even after an error, the next one is to be
// looked for from End.
func Next(ctx context.Context, script string, offset int) (Parsed, error) {
	first, offset := firstToken(script, offset)
	if first.Kind == lexer.EOF {
		return Parsed{Start: len(script), End: len(script)}, nil
	}
	p := parser{ctx: ctx, text: script, start: first.Start, tok: first}
	tree, err := p.wholeStatement()
	if err != nil && ctx.Err() != nil {
		return Parsed{Start: p.start, End: len(script)}, err
	} else if err != nil {
		for p.tok.Kind != lexer.EOF && !p.at(";") {
			p.tok = lexer.Next(script, p.tok.End)
		}
		return Parsed{Start: p.start, End: p.tok.Start}, err
	}
	hints, hintsStart := lexer.Hints(script, offset, p.previous.End)
	return Parsed{Tree: tree, Start: min(p.start, hintsStart), End: p.previous.End, Hints: hints}, nil
}

// More reports whether there is a statement at or after an offset.
func More(script string, offset int) bool {
	first, _ := firstToken(script, offset)
	return first.Kind != lexer.EOF
}

// firstToken skips empty statements, and also returns where the last of those ends.
func firstToken(script string, offset int) (lexer.Token, int) {
	first := lexer.Next(script, offset)
	for first.Is(";") {
		offset, first = first.End, lexer.Next(script, first.End)
	}
	return first, offset
}

func (p *parser) wholeStatement() (tree ast.Statement, err error) {
	defer diagnose.Catch(p.text, &err)
	tree = p.statement()
	if !p.atEnd() {
		panic(p.unexpected("the end of the statement"))
	}
	return tree, nil
}

func (p *parser) atEnd() bool { return p.tok.Kind == lexer.EOF || p.at(";") }

// Incomplete reports whether anything but white space and whole comments follows the last semicolon.
func Incomplete(script string) bool {
	open := false
	for tok := lexer.Next(script, 0); tok.Kind != lexer.EOF; tok = lexer.Next(script, tok.End) {
		open = !tok.Is(";")
	}
	return open
}
