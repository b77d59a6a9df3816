package ruledsl

import (
	"go/scanner"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

// word is a token. The language uses Go's, and line ends mean nothing in it.
type word struct {
	pos  token.Position
	kind token.Token
	text string
	// doc is the comment on the lines directly above.
	doc string
	// comments are all those between the previous word and this one.
	comments []word
}

func (w word) String() string {
	if w.kind == token.EOF {
		return "the end of the file"
	}
	return strconv.Quote(w.text)
}

func scan(name string, source []byte) []word {
	file := token.NewFileSet().AddFile(name, -1, len(source))
	var s scanner.Scanner
	s.Init(file, source, func(pos token.Position, message string) { fail(pos, "%s", message) }, scanner.ScanComments)
	var words []word
	var doc []string
	var comments []word
	docLine := 0
	for {
		at, kind, text := s.Scan()
		pos := file.PositionFor(at, false)
		if pos.Line != docLine+1 {
			doc = nil
		}
		switch {
		case kind == token.COMMENT:
			comments = append(comments, word{pos: pos, kind: kind, text: text})
			if len(words) == 0 || words[len(words)-1].pos.Line != pos.Line {
				doc, docLine = append(doc, strings.TrimPrefix(strings.TrimPrefix(text, "//"), " ")), pos.Line
			}
			continue
		case kind == token.SEMICOLON && text == "\n":
			continue
		case text == "":
			text = kind.String()
		}
		words = append(words, word{pos: pos, kind: kind, text: text, doc: strings.Join(doc, "\n"), comments: comments})
		doc, comments = nil, nil
		if kind == token.EOF {
			return words
		}
	}
}

// maxNesting bounds the parser's recursion, and so that of everything that walks a rule.
const maxNesting = 200

type parser struct {
	source []byte
	words  []word
	at     int
	depth  int
	// language is the version that the file states.
	language int
	// starts holds the index of each declaration's first word.
	starts []int
}

func (p *parser) peek() word { return p.words[p.at] }

func (p *parser) take() word {
	w := p.peek()
	if w.kind != token.EOF {
		p.at++
	}
	return w
}

func (p *parser) sees(text string) bool { return p.peek().text == text && p.peek().kind != token.EOF }

func (p *parser) seesNext(text string) bool {
	return p.at+1 < len(p.words) && p.words[p.at+1].text == text
}

func (p *parser) accept(text string) bool {
	if !p.sees(text) {
		return false
	}
	p.at++
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		fail(p.peek().pos, "expected %q, found %s", text, p.peek())
	}
}

func startsClause(w word) bool {
	return slices.Contains([]string{"match", "let", "when", "each", "yield", "example"}, w.text)
}

func (p *parser) ident(what string) word {
	w := p.take()
	if startsClause(w) {
		fail(w.pos, "expected %s, found the keyword %s", what, w)
	}
	if w.kind.IsKeyword() {
		fail(w.pos, "expected %s, found %s, which Go reserves", what, w)
	}
	if w.kind != token.IDENT {
		fail(w.pos, "expected %s, found %s", what, w)
	}
	return w
}

func (p *parser) quoted(what string) string {
	w := p.take()
	text, err := strconv.Unquote(w.text)
	if w.kind != token.STRING || err != nil {
		fail(w.pos, "expected %s in quotes, found %s", what, w)
	}
	return text
}

// list parses items separated by commas, through the closing token.
func (p *parser) list(closing string, item func()) {
	for !p.accept(closing) {
		item()
		if !p.sees(closing) && !p.accept(",") {
			fail(p.peek().pos, "expected \",\" or %q, found %s", closing, p.peek())
		}
	}
}

// since returns the source from a position to the end of the last token taken.
func (p *parser) since(start token.Position) string {
	last := p.words[p.at-1]
	return string(p.source[start.Offset : last.pos.Offset+len(last.text)])
}

func (p *parser) descend() {
	p.depth++
	if p.depth > maxNesting {
		fail(p.peek().pos, "nested more than %d deep", maxNesting)
	}
}
