package ruledsl

import (
	"bytes"
	"fmt"
	"go/token"
	"slices"
	"strings"
)

// A clause's keyword and its text each start at a fixed column, and a line that continues one further in.
const (
	clauseIndent       = "    "
	keywordWidth       = 8
	continuationIndent = "                "
)

// Format returns a .rules file in the standard layout. It changes only white space, and keeps
// comments and the line breaks within a clause. Its error is an *Error.
func Format(name string, source []byte) ([]byte, error) {
	_, p, err := parse(name, source)
	if err != nil {
		return nil, err
	}
	var f formatter
	last := len(p.words) - 1
	for i, start := range p.starts {
		f.declaration(p.words[start:append(p.starts, last)[i+1]])
	}
	f.startLine(p.words[last], "", true)
	return append(bytes.TrimRight(f.out.Bytes(), "\n"), '\n'), nil
}

type formatter struct {
	out bytes.Buffer
	// line is the source line on which the last word or comment ended.
	line         int
	lastImported bool
}

func (f *formatter) write(w word) {
	f.out.WriteString(strings.TrimRight(w.text, " \t"))
	f.line = w.pos.Line + strings.Count(w.text, "\n")
}

// startLine ends the line, and writes the comments before a word. With apart set, an empty line comes first.
func (f *formatter) startLine(w word, indent string, apart bool) {
	comments := w.comments
	for ; len(comments) > 0 && comments[0].pos.Line == f.line; comments = comments[1:] {
		f.out.WriteString(" ")
		f.write(comments[0])
	}
	for i, next := range append(slices.Clip(comments), w) {
		if f.out.Len() > 0 {
			f.out.WriteString("\n")
			// An empty line after a comment says that it is not the next declaration's.
			if i == 0 && apart || indent == "" && next.pos.Line > f.line+1 {
				f.out.WriteString("\n")
			}
		}
		f.out.WriteString(indent)
		if i < len(comments) {
			f.write(next)
		}
	}
}

func (f *formatter) declaration(words []word) {
	imports := words[0].text == "import"
	f.startLine(words[0], "", !imports || !f.lastImported)
	f.lastImported = imports
	for indent := clauseIndent; len(words) > 0; indent = continuationIndent {
		end := 1 + slices.IndexFunc(words[1:], startsClause)
		if end == 0 {
			end = len(words)
		}
		f.run(words[:end], indent)
		words = words[end:]
		if len(words) > 0 {
			f.startLine(words[0], clauseIndent, false)
		}
	}
}

// run writes a clause, or the part of a declaration before its clauses.
func (f *formatter) run(words []word, indent string) {
	f.write(words[0])
	for i := 1; i < len(words); i++ {
		switch w := words[i]; {
		case len(w.comments) > 0 || i > 1 && w.pos.Line > f.line:
			f.startLine(w, indent, false)
		case i == 1 && startsClause(words[0]):
			fmt.Fprintf(&f.out, "%*s", keywordWidth-len(words[0].text), "")
		case spaced(words, i):
			f.out.WriteString(" ")
		}
		f.write(words[i])
	}
}

// spaced reports whether a space comes before a word of a run.
func spaced(words []word, i int) bool {
	before, inClause := words[i-1], startsClause(words[0])
	switch before.kind {
	case token.LPAREN, token.LBRACK, token.PERIOD, token.NOT, token.ELLIPSIS:
		return false
	case token.SUB, token.MUL:
		// Two minus signs together would be another token.
		if !inClause || !endsOperand(words, i-2) {
			return words[i].kind == token.SUB
		}
	}
	switch words[i].kind {
	case token.RPAREN, token.RBRACK, token.COMMA, token.COLON:
		return false
	case token.PERIOD:
		return before.kind == token.INT
	case token.ELLIPSIS:
		return !inClause || before.kind == token.INT || before.kind == token.COMMA
	case token.LBRACK:
		return !inClause
	case token.LPAREN:
		return !endsOperand(words, i-1)
	}
	return true
}

func endsOperand(words []word, i int) bool {
	w := words[i]
	if i == 0 || w.text == "in" && words[0].text == string(Each) {
		return false
	}
	return w.kind.IsLiteral() || w.kind == token.RPAREN || w.kind == token.RBRACK
}
