package types

import (
	"strings"
	"unicode/utf8"
)

// Like reports whether text matches a pattern in which % is any run of characters, _ is any one
// character, and a backslash makes the next character literal.
func Like(text, pattern string) (bool, error) { return LikeChecked(text, pattern, nil) }

// LikeChecked is Like that calls check, unless it is nil, about once a millisecond, and stops at its error.
func LikeChecked(text, pattern string, check func() error) (bool, error) {
	const stepsPerCheck = 1 << 19
	if (len(pattern)-len(strings.TrimRight(pattern, `\`)))%2 == 1 {
		return false, Errorf(InvalidParameter, "LIKE pattern must not end with escape character")
	}
	// On a mismatch only the latest % needs to take one more character.
	at, next := 0, 0
	retryAt, retryNext, steps := 0, -1, 0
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
		steps += 1 + at - retryAt
		if steps > stepsPerCheck && check != nil {
			steps = 0
			if err := check(); err != nil {
				return false, err
			}
		}
		retryAt += characterSize(text[retryAt:])
		if retryNext == len(pattern) {
			return true, nil
		} else if c := pattern[retryNext]; c != '_' && c != '\\' {
			skipped := strings.IndexByte(text[retryAt:], c)
			if skipped < 0 {
				return false, nil
			}
			retryAt += skipped
		}
		at, next = retryAt, retryNext
	}
	return strings.TrimLeft(pattern[next:], "%") == "", nil
}

func characterSize(text string) int {
	_, size := utf8.DecodeRuneInString(text)
	return size
}
