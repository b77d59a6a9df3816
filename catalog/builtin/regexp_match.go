package builtin

import (
	"iter"
	"strings"

	"github.com/riffle/riffle/catalog/builtin/internal/pattern"
	"github.com/riffle/riffle/types"
)

// all yields the matches from the search's start on.
func (s *search) all(m *pattern.Matcher, withGroups bool) iter.Seq[[]int] {
	if s.start > 1 && int64(s.start-1) > characters(s.text) {
		return func(func([]int) bool) {}
	}
	return m.All(s.text, len(firstCharacters(s.text, int64(s.start-1))), withGroups)
}

// find returns the bounds of the search's group in its nth match, or -1.
func (s *search) find(m *pattern.Matcher) (start, end int) {
	group, n := s.group, 0
	if group == 1 && s.Groups() == 0 {
		group = 0
	}
	for match := range s.all(m, group > 0) {
		n++
		if n == s.nth && group <= s.Groups() {
			return match[2*group], match[2*group+1]
		}
	}
	return -1, -1
}

func regexpLike(s *search, m *pattern.Matcher) types.Value { return types.NewBool(m.Matches(s.text)) }

// regexpReplace replaces the nth match, or with 0 all.
func regexpReplace(s *search, m *pattern.Matcher) types.Value {
	var out strings.Builder
	done, n := 0, 0
	for match := range s.all(m, strings.Contains(s.replacement, `\`)) {
		n++
		if n < s.nth {
			continue
		}
		out.WriteString(s.text[done:match[0]])
		expand(&out, s.replacement, s.text, match)
		done = match[1]
		if s.nth != 0 {
			break
		}
	}
	out.WriteString(s.text[done:])
	return types.NewText(out.String())
}

// expand writes a replacement, in which \1 to \9 are groups and \& is the whole match.
func expand(out *strings.Builder, replacement, text string, match []int) {
	for i := 0; i < len(replacement); i++ {
		group := -1
		if replacement[i] == '\\' && i+1 < len(replacement) {
			group = strings.IndexByte("&123456789", replacement[i+1])
			if group >= 0 || replacement[i+1] == '\\' {
				i++
			}
		}
		if group < 0 {
			out.WriteByte(replacement[i])
		} else if 2*group < len(match) && match[2*group] >= 0 {
			out.WriteString(text[match[2*group]:match[2*group+1]])
		}
	}
}

// firstGroup is SUBSTRING(text FROM pattern): the first group, or the match when there is no group.
func firstGroup(s *search, m *pattern.Matcher) types.Value {
	s.group = 1
	return regexpSubstr(s, m)
}

func regexpCount(s *search, m *pattern.Matcher) types.Value {
	count := int64(0)
	for range s.all(m, false) {
		count++
	}
	return types.NewInt(count)
}

func regexpSubstr(s *search, m *pattern.Matcher) types.Value {
	if start, end := s.find(m); start >= 0 {
		return types.NewText(s.text[start:end])
	}
	return types.Null
}

// regexpInstr gives where a match starts, or the position after it.
func regexpInstr(s *search, m *pattern.Matcher) types.Value {
	start, end := s.find(m)
	if start < 0 {
		return types.NewInt(0)
	}
	return types.NewInt(1 + characters(s.text[:[...]int{start, end}[s.atEnd]]))
}
