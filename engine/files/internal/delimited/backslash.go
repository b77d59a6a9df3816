package delimited

import (
	"bytes"
	"strconv"
	"strings"
)

// In PostgreSQL's text format, a backslash and a letter stand for the control character below it.
const (
	escapeLetters  = "bfnrtv"
	escapeControls = "\b\f\n\r\t\v"
)

// NullMarker is NULL as PostgreSQL and MySQL dump it.
const NullMarker = `\N`

// backslashed reads a field of PostgreSQL's text format that begins at start, and returns where it ends.
// A field with escapes counts as quoted, so that it is not taken for NULL.
func (s *Scanner) backslashed(start int) int {
	end, escaped := start, false
	for ; end < len(s.text) && !s.ends[s.text[end]]; end++ {
		if s.text[end] == '\\' && end+1 < len(s.text) {
			escaped = true
			end++
		}
	}
	raw := s.text[start:end]
	if !escaped || string(raw) == NullMarker {
		s.Fields = append(s.Fields, Field{Text: raw})
		return end
	}
	s.nextLine += countLines(raw)
	from := len(s.unescaped)
	for len(raw) > 0 {
		b, size := raw[0], 1
		if b == '\\' && len(raw) > 1 {
			b, size = readEscape(raw)
		}
		s.unescaped, raw = append(s.unescaped, b), raw[size:]
	}
	if (Block{Text: s.unescaped[from:]}).CheckEncoding("") != nil {
		s.err = &SyntaxError{Line: s.Line, Field: len(s.Fields) + 1, Message: "the escapes do not make valid UTF-8"}
	}
	s.Fields = append(s.Fields, Field{Text: s.unescaped[from:], Quoted: true})
	return end
}

// IsEndMarker reports whether the record is the line with which psql ends data in the text format.
func (s *Scanner) IsEndMarker() bool {
	return s.dialect.Backslashes && len(s.Fields) == 1 && string(s.Fields[0].Text) == "." && s.text[s.start] == '\\'
}

// readEscape returns the byte that text begins by escaping, and the length of the escape.
func readEscape(text []byte) (b byte, size int) {
	if i := strings.IndexByte(escapeLetters, text[1]); i >= 0 {
		return escapeControls[i], 2
	}
	from, base := 1, 8
	if text[1] == 'x' {
		from, base = 2, 16
	}
	for end := min(len(text), 4); end > from; end-- {
		if code, err := strconv.ParseUint(string(text[from:end]), base, 16); err == nil {
			return byte(code), end
		}
	}
	return text[1], 2
}

// AppendEscaped appends a value as PostgreSQL's text format spells it.
func AppendEscaped(text []byte, value string, separator byte) []byte {
	if strings.HasPrefix(value, "\uFEFF") {
		// At the start of a file it would be taken for a byte order mark.
		text, value = append(text, `\xef\xbb\xbf`...), value[len("\uFEFF"):]
	}
	for _, b := range []byte(value) {
		if i := strings.IndexByte(escapeControls, b); i >= 0 {
			text = append(text, '\\', escapeLetters[i])
		} else if b == 0 {
			text = append(text, `\000`...)
		} else if b == '\\' || b == separator {
			text = append(text, '\\', b)
		} else {
			text = append(text, b)
		}
	}
	return text
}

// OnlyEscapes reports whether every backslash in text begins an escape that PostgreSQL writes.
func OnlyEscapes(text []byte) bool {
	for {
		_, rest, found := bytes.Cut(text, []byte(`\`))
		if !found {
			return true
		}
		if len(rest) == 0 || strings.IndexByte(escapeLetters+`\`, rest[0]) < 0 {
			return false
		}
		text = rest[1:]
	}
}
