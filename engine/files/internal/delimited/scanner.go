// Package delimited splits CSV and similar text into records and fields, and finds out how a file is laid out.
package delimited

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
)

// Dialect says how fields are separated and quoted. A zero byte means that there is none.
type Dialect struct {
	Separator, Quote byte
	// Escape makes a quote or itself literal inside quotes. A doubled quote always is.
	Escape byte
	// Padded is set when a space follows each separator.
	Padded bool
	// Comment begins a line that is passed over.
	Comment byte
	// Backslashes is set for PostgreSQL's text format, which has escapes in place of quotes.
	Backslashes bool
}

// Field is one cell. Its text is valid until the next record is read.
type Field struct {
	Text   []byte
	Quoted bool
}

// Blank reports whether the field has neither quotes nor anything but spaces.
func (f Field) Blank() bool {
	return !f.Quoted && (len(f.Text) == 0 || f.Text[0] <= ' ' && len(bytes.TrimSpace(f.Text)) == 0)
}

// SyntaxError is text that cannot be split into fields. Field counts from 1, and is 0 when unknown.
type SyntaxError struct {
	Line, Field   int
	Message, Hint string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// Scanner reads the records of a block.
type Scanner struct {
	// Fields is the current record, which starts on Line.
	Fields []Field
	Line   int

	dialect   Dialect
	text      []byte
	start, at int
	nextLine  int
	ends      [256]bool
	unescaped []byte
	err       error
}

// NewScanner returns a scanner before the block's first record.
func NewScanner(block Block, dialect Dialect) *Scanner {
	s := &Scanner{dialect: dialect, text: block.Text, nextLine: block.Line}
	s.ends['\n'], s.ends['\r'], s.ends[dialect.Separator] = true, true, dialect.Separator != 0
	return s
}

// Err returns what stopped Next before the end of the block.
func (s *Scanner) Err() error { return s.err }

// Next reads a record, and reports whether there was one.
func (s *Scanner) Next() bool {
	for s.dialect.Comment != 0 && s.at < len(s.text) && s.text[s.at] == s.dialect.Comment {
		s.at = len(s.text) - len(Block{Text: s.text[s.at:]}.From(1).Text)
		s.nextLine++
	}
	text, at := s.text, s.at
	if at >= len(text) {
		return false
	}
	s.Fields, s.unescaped, s.Line = s.Fields[:0], s.unescaped[:0], s.nextLine
	for {
		if s.dialect.Quote != 0 && at < len(text) && text[at] == s.dialect.Quote {
			at = s.quoted(at + 1)
			if s.err != nil {
				return false
			}
		} else if s.dialect.Backslashes {
			at = s.backslashed(at)
			if s.err != nil {
				return false
			}
		} else {
			start := at
			at = s.fieldEnd(at)
			s.Fields = append(s.Fields, Field{Text: text[start:at]})
		}
		if at == len(text) || text[at] != s.dialect.Separator {
			break
		}
		at++
		if s.dialect.Padded && at < len(text) && text[at] == ' ' {
			at++
		}
	}
	if at+1 < len(text) && text[at] == '\r' && text[at+1] == '\n' {
		at++
	}
	s.start, s.at = s.at, at+1
	s.nextLine++
	return true
}

// fieldEnd returns where a field without quotes ends. It passes over a word at a time, up to the
// first byte that is the separator or as low as a line end.
func (s *Scanner) fieldEnd(at int) int {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	text, separators := s.text, uint64(s.dialect.Separator)*ones
	for at+8 <= len(text) {
		word := binary.LittleEndian.Uint64(text[at:])
		others := word ^ separators
		found := ((others-ones)&^others | (word-('\r'+1)*ones)&^word) & highBits
		if found == 0 {
			at += 8
			continue
		}
		at += bits.TrailingZeros64(found) / 8
		if s.ends[text[at]] {
			return at
		}
		at++
	}
	for at < len(text) && !s.ends[text[at]] {
		at++
	}
	return at
}

// MayBeSeveral reports whether the record would be several of the same width if its quotes were plain
// text, as they are in many files with tabs or bars.
func (s *Scanner) MayBeSeveral(width int) bool {
	if s.nextLine == s.Line+1 {
		return false
	}
	swallows := func(f Field) bool { return bytes.IndexByte(f.Text, s.dialect.Separator) >= 0 && countLines(f.Text) > 0 }
	lines := NewScanner(Block{Text: s.text[s.start:min(s.at, len(s.text))]}, Dialect{Separator: s.dialect.Separator})
	for lines.Next() {
		if len(lines.Fields) != width && !lines.Blank() {
			return false
		}
	}
	return slices.ContainsFunc(s.Fields, swallows)
}

// Blank reports whether the record is an empty row.
func (s *Scanner) Blank() bool {
	for _, field := range s.Fields {
		if !field.Blank() {
			return false
		}
	}
	return true
}

// quoted reads the field whose text begins at start, and returns where it ends.
func (s *Scanner) quoted(start int) int {
	end, escaped := s.dialect.closingQuote(s.text, start)
	if end < 0 {
		s.fail("a quote is opened and never closed")
		return start
	}
	content := s.text[start:end]
	s.nextLine += countLines(content)
	if escaped {
		content = s.unescape(content)
	}
	end++
	for end < len(s.text) && s.text[end] == ' ' && !s.ends[' '] {
		end++
	}
	if end < len(s.text) && !s.ends[s.text[end]] {
		s.fail("text follows the closing quote")
	}
	s.Fields = append(s.Fields, Field{Text: content, Quoted: true})
	return end
}

func (s *Scanner) fail(message string) {
	s.err = &SyntaxError{
		Line: s.Line, Field: len(s.Fields) + 1, Message: message,
		Hint: "double each quote inside a quoted field, or set the option ESCAPE; QUOTE '' turns quoting off",
	}
}

func (s *Scanner) unescape(content []byte) []byte {
	start := len(s.unescaped)
	for i := 0; i < len(content); i++ {
		if s.dialect.escapes(content, i) {
			i++
		}
		s.unescaped = append(s.unescaped, content[i])
	}
	return s.unescaped[start:]
}

// escapes reports whether the byte at i, inside quotes, makes the next one literal.
func (d Dialect) escapes(text []byte, i int) bool {
	if i+1 >= len(text) {
		return false
	}
	if d.Escape != 0 && text[i] == d.Escape && text[i+1] == d.Escape {
		return true
	}
	return text[i+1] == d.Quote && (text[i] == d.Quote || d.Escape != 0 && text[i] == d.Escape)
}

// closingQuote finds the end of the quoted text that begins at start, or gives -1.
func (d Dialect) closingQuote(text []byte, start int) (end int, escaped bool) {
	for i := start; i < len(text); i++ {
		if d.Escape == 0 {
			skip := bytes.IndexByte(text[i:], d.Quote)
			if skip < 0 {
				break
			}
			i += skip
		}
		if d.escapes(text, i) {
			escaped = true
			i++
		} else if text[i] == d.Quote {
			return i, escaped
		}
	}
	return -1, escaped
}

// countLines counts line ends of all three kinds.
func countLines(text []byte) int {
	lines := bytes.Count(text, []byte("\n"))
	if returns := bytes.Count(text, []byte("\r")); returns > 0 {
		lines += returns - bytes.Count(text, []byte("\r\n"))
	}
	return lines
}
