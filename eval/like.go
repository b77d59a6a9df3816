package eval

import (
	"strings"

	"github.com/riffle/riffle/types"
)

// compileLike returns a matcher for a pattern, or false if the pattern is malformed.
func compileLike(pattern string) (func(string) bool, bool) {
	if _, err := types.Like("", pattern); err != nil {
		return nil, false
	}
	parts, ok := literalParts(pattern)
	if !ok {
		return func(s string) bool {
			matched, _ := types.Like(s, pattern)
			return matched
		}, true
	}
	prefix, suffix := parts[0], parts[len(parts)-1]
	if len(parts) == 1 {
		return func(s string) bool { return s == prefix }, true
	}
	middle := parts[1 : len(parts)-1]
	return func(s string) bool {
		if len(s) < len(prefix)+len(suffix) || prefix != "" && !strings.HasPrefix(s, prefix) || suffix != "" && !strings.HasSuffix(s, suffix) {
			return false
		}
		s = s[len(prefix) : len(s)-len(suffix)]
		for _, part := range middle {
			at := strings.Index(s, part)
			if at < 0 {
				return false
			}
			s = s[at+len(part):]
		}
		return true
	}, true
}

// literalParts returns the text around each % of a well-formed pattern, or false if it has a _.
func literalParts(pattern string) ([]string, bool) {
	var parts []string
	var part []byte
	for i := 0; i < len(pattern); i++ {
		switch pattern[i] {
		case '_':
			return nil, false
		case '%':
			parts, part = append(parts, string(part)), part[:0]
			continue
		case '\\':
			i++
		}
		part = append(part, pattern[i])
	}
	return append(parts, string(part)), true
}
