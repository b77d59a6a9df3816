// Package parser turns SQL text into syntax trees, by recursive descent and without backtracking.
package parser

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/riffle/riffle/internal/pool"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/lexer"
	"github.com/riffle/riffle/sql/internal/limits"
	"github.com/riffle/riffle/sql/outline"
	"github.com/riffle/riffle/types"
)

// parser reads one statement. It reports an error by panicking with a diagnose.Failure.
type parser struct {
	ctx    context.Context
	tokens int
	text   string
	// start is the offset of the statement.
	start         int
	tok, previous lexer.Token

	depth, queryDepth int
	// itemDepth is the depth of the select item being read, at its top level.
	itemDepth int

	// parts are the outline so far, which is only kept on request.
	outlining bool
	parts     []outline.Part

	// mentions has the count for each name of a WITH query so far.
	mentions map[string]*int

	columns  slab[ast.Column]
	literals slab[ast.Literal]
	binaries slab[ast.Binary]
	tables   slab[ast.Table]
}

// slab allocates the commonest nodes several at a time.
type slab[T any] []T

const minSlab, maxSlab = 4, 64

func (s *slab[T]) add(node T) *T {
	if len(*s) == cap(*s) {
		*s = make([]T, 0, min(max(minSlab, 2*cap(*s)), maxSlab))
	}
	*s = append(*s, node)
	return &(*s)[len(*s)-1]
}

// A token takes about bytesPerToken once it is parsed and bound. They are counted towards the memory limit some at a time.
const bytesPerToken, countedTokens = 128, 4096

// advance moves on, and returns the position of the token that it leaves.
func (p *parser) advance() ast.At {
	p.previous, p.tok = p.tok, lexer.Next(p.text, p.tok.End)
	if p.previous.End-p.start > limits.StatementBytes {
		panic(diagnose.PastLimit(p.start, limits.StatementBytes, "bytes of text"))
	}
	diagnose.CheckCanceled(p.ctx)
	p.tokens++
	if p.tokens%countedTokens == 0 {
		if err, ok := errors.AsType[*types.Error](pool.From(p.ctx).Reserve(p.ctx, "its text", countedTokens*bytesPerToken)); ok {
			panic(diagnose.Failure{Err: err, Offset: p.start})
		}
	}
	if p.outlining {
		p.markToken()
	}
	return ast.At(p.previous.Start)
}

func (p *parser) here() ast.At { return ast.At(p.tok.Start) }

func (p *parser) peek() lexer.Token { return lexer.Next(p.text, p.tok.End) }

func (p *parser) at(text string) bool { return p.tok.Is(text) }

// keyword returns the current keyword or symbol, or "".
func (p *parser) keyword() string {
	if p.tok.Kind > lexer.Symbol {
		return ""
	}
	return p.tok.Text
}

func (p *parser) atPair(first, second string) bool {
	if !p.at(first) {
		return false
	}
	next := p.peek()
	return next.Is(second)
}

func (p *parser) accept(text string) bool {
	if !p.at(text) {
		return false
	}
	p.advance()
	return true
}

func (p *parser) acceptPair(first, second string) bool {
	if !p.atPair(first, second) {
		return false
	}
	p.advance()
	p.advance()
	return true
}

// expect reads the given keywords or symbols in turn.
func (p *parser) expect(texts ...string) {
	for _, text := range texts {
		if !p.accept(text) {
			panic(p.unexpected(spell(text)))
		}
	}
}

// oneOf reads any one of the given keywords.
func (p *parser) oneOf(choices ...string) string {
	for _, choice := range choices {
		if p.accept(choice) {
			return p.previous.Text
		}
	}
	panic(p.unexpected(strings.ReplaceAll(strings.ToUpper(strings.Join(choices, ",")), ",", " or ")))
}

// refuse fails at a keyword that starts an unsupported feature.
func (p *parser) refuse(keyword, feature string) {
	if p.at(keyword) {
		panic(diagnose.Unsupported(p.tok.Start, feature))
	}
}

// descend counts one level of nesting. The caller takes it off p.depth.
func (p *parser) descend() {
	p.depth++
	if p.depth > limits.Depth {
		panic(diagnose.PastLimit(p.tok.Start, limits.Depth, "levels of nesting"))
	}
}

func (p *parser) name() ast.Name {
	if !p.tok.IsName() {
		failure := p.unexpected("a name")
		if p.tok.Kind == lexer.Reserved {
			failure = failure.Hint(spell(p.tok.Text) + ` is a reserved word: to use it as a name, write "` + p.tok.Text + `"`)
		}
		panic(failure)
	}
	return p.label()
}

// label reads a name in a place where even a reserved word is one.
func (p *parser) label() ast.Name {
	if !p.tok.IsName() && p.tok.Kind != lexer.Reserved {
		panic(p.unexpected("a name"))
	}
	return ast.Name{At: p.advance(), Text: p.previous.Text, Quoted: p.previous.Kind == lexer.Quoted}
}

// defaultSchema is the schema that every table is in, unless a host's catalog has others.
const defaultSchema = "public"

func (p *parser) tableName() ast.Name {
	name := p.name()
	if p.accept(".") {
		schema := name
		name = p.label()
		name.At = schema.At
		if schema.Text != defaultSchema {
			name.Text, name.Qualified = schema.Text+"."+name.Text, true
			// An attached database has schemas of its own.
			if p.accept(".") {
				name.Text += "." + p.label().Text
			}
		}
	}
	return name
}

// names reads a list in parentheses.
func (p *parser) names() []ast.Name {
	p.expect("(")
	names := commaList(p, (*parser).name)
	p.expect(")")
	return names
}

func (p *parser) optionalNames() []ast.Name {
	if !p.at("(") {
		return nil
	}
	return p.names()
}

// shortList is how many items of a list are gathered on the stack.
const shortList = 8

func commaList[T any](p *parser, item func(*parser) T) []T {
	list := p.here()
	items := make([]T, 0, shortList)
	for len(items) == 0 || p.accept(",") {
		start := p.here()
		items = append(items, item(p))
		p.mark(outline.Item, start)
	}
	p.mark(outline.List, list)
	return append([]T(nil), items...)
}

func (p *parser) integer() int {
	n, err := strconv.ParseInt(p.tok.Text, 10, 32)
	if p.tok.Kind != lexer.Number || err != nil {
		panic(p.unexpected("an integer"))
	}
	p.advance()
	return int(n)
}

// stringValue reads a string. As in standard SQL, it continues in a string on a later line.
func (p *parser) stringValue() string {
	if p.tok.Kind != lexer.String {
		panic(p.unexpected("a quoted string"))
	}
	parts := []string{p.tok.Text}
	for p.advance(); p.tok.Kind == lexer.String && strings.Contains(p.text[p.previous.End:p.tok.Start], "\n"); p.advance() {
		parts = append(parts, p.tok.Text)
	}
	return strings.Join(parts, "")
}

func syntaxError(at ast.At, format string, args ...any) diagnose.Failure {
	return diagnose.At(at.Pos(), types.SyntaxError, format, args...)
}
