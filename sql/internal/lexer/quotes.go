package lexer

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	notUTF8            = "the text is not valid UTF-8"
	unterminatedString = "unterminated quoted string"
)

// quoted reads 'text' or "name", in which a doubled quote stands for one.
func quoted(text string, start int, kind Kind) Token {
	quote := text[start : start+1]
	end, doubled := start+1, false
	for {
		length := strings.Index(text[end:], quote)
		if length < 0 {
			if kind == Quoted {
				return Token{"unterminated quoted name", start, len(text), Unterminated}
			}
			return Token{unterminatedString, start, len(text), Unterminated}
		}
		end += length + 1
		if byteAt(text, end) != quote[0] {
			break
		}
		end, doubled = end+1, true
	}
	value := text[start+1 : end-1]
	if doubled {
		value = strings.ReplaceAll(value, quote+quote, quote)
	}
	if kind == Quoted && value == "" {
		return Token{"a quoted name cannot be empty", start, end, Invalid}
	}
	return checked(Token{value, start, end, kind})
}

func checked(t Token) Token {
	if !utf8.ValidString(t.Text) {
		t.Text, t.Kind = notUTF8, Invalid
	}
	return t
}

// dollar reads a parameter or $tag$text$tag$.
func dollar(text string, start int) Token {
	if end := skipDigits(text, start+1); end > start+1 {
		return Token{text[start+1 : end], start, end, Param}
	}
	body := start + 1
	for isLetter(byteAt(text, body)) || isDigit(byteAt(text, body)) {
		body++
	}
	if byteAt(text, body) != '$' {
		return Token{"$", start, start + 1, Symbol}
	}
	body++
	tag := text[start:body]
	length := strings.Index(text[body:], tag)
	if length < 0 {
		return Token{unterminatedString, start, len(text), Unterminated}
	}
	return checked(Token{text[body : body+length], start, body + length + len(tag), String})
}

// escapeString reads E'text', in which a backslash escapes.
func escapeString(text string, start int) Token {
	var value []byte
	valid := true
	for at := start + 2; at < len(text); {
		switch c := text[at]; {
		case c == '\\' && at+1 < len(text):
			var ok bool
			value, at, ok = appendEscape(value, text, at+1)
			valid = valid && ok
		case c != '\'':
			value, at = append(value, c), at+1
		case byteAt(text, at+1) == '\'':
			value, at = append(value, c), at+2
		case !valid:
			return Token{"invalid Unicode escape", start, at + 1, Invalid}
		default:
			return checked(Token{string(value), start, at + 1, String})
		}
	}
	return Token{unterminatedString, start, len(text), Unterminated}
}

// appendEscape decodes the escape whose backslash is just before text[at].
func appendEscape(value []byte, text string, at int) (longer []byte, end int, ok bool) {
	c := text[at]
	if i := strings.IndexByte("bfnrt", c); i >= 0 {
		return append(value, "\b\f\n\r\t"[i]), at + 1, true
	}
	switch c {
	case 'u', 'U':
		width := 4
		if c == 'U' {
			width = 8
		}
		code, length := leadingNumber(text[at+1:], 16, width)
		return utf8.AppendRune(value, code), at + 1 + length, length == width && utf8.ValidRune(code)
	case 'x':
		if code, length := leadingNumber(text[at+1:], 16, 2); length > 0 {
			return append(value, byte(code)), at + 1 + length, true
		}
	}
	if code, length := leadingNumber(text[at:], 8, 3); length > 0 {
		return append(value, byte(code)), at + length, true
	}
	return append(value, c), at + 1, true
}

// leadingNumber reads up to width digits.
func leadingNumber(text string, base, width int) (code rune, length int) {
	for length = min(width, len(text)); length > 0; length-- {
		if n, err := strconv.ParseUint(text[:length], base, 31); err == nil {
			return rune(n), length
		}
	}
	return 0, 0
}
