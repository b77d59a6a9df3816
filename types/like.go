package types

import (
	"strings"
	"unicode/utf8"
)

// Like reports whether text matches a pattern in which % is any run of characters, _ is any one
// character, and a backslash makes the next character literal.
func Like(text, pattern string) (bool, error) {
	if (len(pattern)-len(strings.TrimRight(pattern, `\`)))%2 == 1 {
		return false, Errorf(InvalidParameter, "LIKE pattern must not end with escape character")
	}
	// On a mismatch only the latest % needs to take one more character.
	at, next := 0, 0
	retryAt, retryNext := 0, -1
	for at < len(text) {
		if next < len(pattern) {
			c, width := pattern[next], 1
			switch c {
			case '%':
				next++
				retryAt, retryNext = at, next
				continue
			case '_':
				at, next = at+characterSize(text[at:]), next+1
				continue
			case '\\':
				c, width = pattern[next+1], 2
			}
			if c == text[at] {
				at, next = at+1, next+width
				continue
			}
		}
		if retryNext < 0 {
			return false, nil
		}
		retryAt += characterSize(text[retryAt:])
		at, next = retryAt, retryNext
	}
	return strings.TrimLeft(pattern[next:], "%") == "", nil
}

func characterSize(text string) int {
	_, size := utf8.DecodeRuneInString(text)
	return size
}
