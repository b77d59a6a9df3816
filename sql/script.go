package sql

import (
	"context"

	"github.com/riffle/riffle/sql/internal/parser"
	"github.com/riffle/riffle/types"
)

// Script parses text one statement at a time, each under its own context.
type Script struct {
	text   string
	offset int
}

// NewScript starts at the beginning of text.
func NewScript(text string) *Script { return &Script{text: text} }

// More reports whether there is another statement.
func (s *Script) More() bool { return parser.More(s.text, s.offset) }

// Next parses the next statement. After an error the script goes on from the next semicolon,
// unless ctx has ended.
func (s *Script) Next(ctx context.Context) (*Statement, error) {
	parsed, err := parser.Next(ctx, s.text, s.offset)
	s.offset = parsed.End
	if err != nil {
		return nil, err
	}
	if parsed.Tree == nil {
		return nil, types.Errorf(types.SyntaxError, "expected one statement, but found none")
	}
	return &Statement{s.text, parsed}, nil
}

// Only is Next for a statement that must be the last.
func (s *Script) Only(ctx context.Context) (*Statement, error) {
	statement, err := s.Next(ctx)
	if err == nil && s.More() {
		return nil, types.Errorf(types.SyntaxError, "expected one statement, but found more")
	}
	return statement, err
}
