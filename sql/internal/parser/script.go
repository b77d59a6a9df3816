package parser

import (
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
func Next(script string, offset int) (Parsed, error) {
	first := lexer.Next(script, offset)
	for first.Is(";") {
		offset, first = first.End, lexer.Next(script, first.End)
	}
	if first.Kind == lexer.EOF {
		return Parsed{Start: len(script), End: len(script)}, nil
	}
	p := parser{text: script, start: first.Start, tok: first}
	tree, err := p.wholeStatement()
	if err != nil {
		for p.tok.Kind != lexer.EOF && !p.at(";") {
			p.tok = lexer.Next(script, p.tok.End)
		}
		return Parsed{Start: p.start, End: p.tok.Start}, err
	}
	hints, hintsStart := lexer.Hints(script, offset, p.previous.End)
	return Parsed{Tree: tree, Start: min(p.start, hintsStart), End: p.previous.End, Hints: hints}, nil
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
