// Package lexer cuts SQL text into tokens. It keeps no state but an offset, so that looking ahead
// costs no memory.
package lexer

import (
	"strings"
	"unicode/utf8"
)

// Kind is a class of token.
type Kind uint8

// The kinds of token.
const (
	// Word is a name or a keyword that may serve as one, in lower case.
	Word Kind = iota
	// Reserved is a keyword that is never a name, in lower case.
	Reserved
	// Symbol is an operator or punctuation.
	Symbol
	// Quoted is a name in double quotes.
	Quoted
	String
	Number
	// Param is $1. Its text is the digits.
	Param
	// Invalid is text that makes no token. Its text says why.
	Invalid
	// Unterminated is a quote or comment that is still open at the end. Its text says which.
	Unterminated
	EOF
)

// Token is one token. Text has quotes and escapes removed.
type Token struct {
	Text       string
	Start, End int
	Kind       Kind
}

// Is reports whether t is the given keyword or symbol.
func (t *Token) Is(text string) bool { return t.Kind <= Symbol && t.Text == text }

// IsName reports whether t can name a table or column.
func (t *Token) IsName() bool { return t.Kind == Word || t.Kind == Quoted }

const byteOrderMark = "\uFEFF"

// Next returns the first token at or after an offset.
func Next(text string, at int) Token {
	at, closed := skipBlank(text, at)
	switch {
	case !closed:
		return Token{"unterminated /* comment", at, len(text), Unterminated}
	case at == len(text):
		return Token{"", at, at, EOF}
	}
	c := text[at]
	switch {
	case c|0x20 == 'e' && byteAt(text, at+1) == '\'':
		return escapeString(text, at)
	case c|0x20 == 'n' && byteAt(text, at+1) == '\'':
		return quoted(text, at+1, String)
	case isLetter(c):
		return word(text, at)
	case isDigit(c), c == '.' && isDigit(byteAt(text, at+1)):
		return number(text, at)
	case c == '\'':
		return quoted(text, at, String)
	case c == '"':
		return quoted(text, at, Quoted)
	case c == '$':
		return dollar(text, at)
	}
	return symbol(text, at)
}

// skipBlank skips white space and comments. It stops at a comment that is never closed.
func skipBlank(text string, at int) (end int, closed bool) {
	for at < len(text) {
		switch c := text[at]; {
		case c == ' ' || c >= '\t' && c <= '\r':
			at++
		case c == '-' && byteAt(text, at+1) == '-':
			length := strings.IndexAny(text[at:], "\r\n")
			if length < 0 {
				return len(text), true
			}
			at += length
		case c == '/' && byteAt(text, at+1) == '*':
			after, ok := skipComment(text, at)
			if !ok {
				return at, false
			}
			at = after
		case c == byteOrderMark[0] && strings.HasPrefix(text[at:], byteOrderMark):
			at += len(byteOrderMark)
		default:
			return at, true
		}
	}
	return at, true
}

func skipComment(text string, at int) (end int, closed bool) {
	for depth := 0; at+1 < len(text); {
		switch text[at : at+2] {
		case "/*":
			depth, at = depth+1, at+2
		case "*/":
			depth, at = depth-1, at+2
			if depth == 0 {
				return at, true
			}
		default:
			at++
		}
	}
	return at, false
}

func word(text string, start int) Token {
	end, hasUpper, bits := start, false, byte(0)
	for ; end < len(text); end++ {
		c := text[end]
		if !isLetter(c) && !isDigit(c) && c != '$' {
			break
		}
		hasUpper, bits = hasUpper || isUpper(c), bits|c
	}
	if bits >= utf8.RuneSelf && !utf8.ValidString(text[start:end]) {
		return Token{notUTF8, start, end, Invalid}
	}
	folded, kind := fold(text[start:end], hasUpper)
	return Token{folded, start, end, kind}
}

func number(text string, start int) Token {
	end := skipDigits(text, start)
	if byteAt(text, end) == '.' {
		end = skipDigits(text, end+1)
	}
	if byteAt(text, end)|0x20 == 'e' {
		digits := end + 1
		if sign := byteAt(text, digits); sign == '+' || sign == '-' {
			digits++
		}
		if isDigit(byteAt(text, digits)) {
			end = skipDigits(text, digits)
		}
	}
	if isLetter(byteAt(text, end)) {
		return Token{"trailing junk after a number", start, word(text, end).End, Invalid}
	}
	return Token{text[start:end], start, end, Number}
}

func symbol(text string, start int) Token {
	rest := text[start:]
	if strings.IndexByte("(),.;+*/%=[]", rest[0]) >= 0 {
		return Token{rest[:1], start, start + 1, Symbol}
	}
	for _, long := range [...]string{
		"<=", ">=", "<>", "!=", "::", "||/", "|/", "^@", "||", "!~~*", "!~~", "!~*", "!~", "~~*", "~~", "~*", "<<", ">>",
		"->>", "->", "@>", "<@", "&&",
	} {
		// The slash of |/ may start a comment instead.
		if strings.HasPrefix(rest, long) && !strings.HasPrefix(rest[len(long)-1:], "/*") {
			return Token{long, start, start + len(long), Symbol}
		}
	}
	return Token{rest[:1], start, start + 1, Symbol}
}

func skipDigits(text string, at int) int {
	for isDigit(byteAt(text, at)) {
		at++
	}
	return at
}

// byteAt returns 0 past the end.
func byteAt(text string, at int) byte {
	if at < len(text) {
		return text[at]
	}
	return 0
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 || c == '_' || c >= utf8.RuneSelf }
