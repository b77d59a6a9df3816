// Package sql parses PostgreSQL's dialect of SQL and binds it to logical plans.
// Every error that it returns is a *types.Error.
package sql

import (
	"context"
	"iter"

	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/lexer"
	"github.com/riffle/riffle/sql/internal/parser"
	"github.com/riffle/riffle/sql/outline"
)

// Statement is one parsed statement. It can be bound any number of times, from any goroutine.
type Statement struct {
	script string
	parsed parser.Parsed
}

// Text returns the statement as written, without its semicolon.
func (s *Statement) Text() string { return s.script[s.parsed.Start:s.parsed.End] }

// IsQuery reports whether Bind gives a Query for the statement.
func (s *Statement) IsQuery() bool {
	_, ok := s.parsed.Tree.(*ast.Query)
	return ok
}

// Statements parses a script one statement at a time. After a syntax error it goes on from the
// next semicolon. Errors, here and from Bind, give their line within the script.
func Statements(script string) iter.Seq2[*Statement, error] {
	return func(yield func(*Statement, error) bool) {
		for statements := NewScript(script); statements.More(); {
			if !yield(statements.Next(context.Background())) {
				return
			}
		}
	}
}

// Parse parses a whole script, and stops at the first error.
func Parse(script string) ([]*Statement, error) {
	var statements []*Statement
	for statement, err := range Statements(script) {
		if err != nil {
			return nil, err
		}
		statements = append(statements, statement)
	}
	return statements, nil
}

// ParseOne parses text that holds exactly one statement.
func ParseOne(text string) (*Statement, error) {
	return NewScript(text).Only(context.Background())
}

// Incomplete reports whether a shell should read more: text ends inside a quote or a comment, or
// its last statement has no semicolon.
func Incomplete(text string) bool { return parser.Incomplete(text) }

// Keywords lists the words that the parser knows, in upper case, for completion.
func Keywords() []string { return lexer.Keywords() }

// Outline returns the parts of a statement as they are written. A query is one part.
func Outline(text string) ([]outline.Part, error) {
	_, err := ParseOne(text)
	if err != nil {
		return nil, err
	}
	return parser.Outline(context.Background(), text)
}
