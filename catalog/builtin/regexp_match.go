package builtin

import (
	"strings"

	"github.com/riffle/riffle/catalog/builtin/internal/pattern"
	"github.com/riffle/riffle/catalog/lift"
	"github.com/riffle/riffle/vector"
)

// searcher is a search with the matcher that serves it.
type searcher struct {
	search
	*pattern.Matcher
}

// begin starts on a text, from the search's position.
func (s *searcher) begin(text string) {
	offset := 0
	if s.start > 1 {
		offset = len(firstCharacters(text, int64(s.start-1))) + vector.Count(int64(s.start-1) > characters(text))
	}
	s.Start(text, offset)
}

// find returns the bounds of the search's group in its nth match, or -1.
func (s *searcher) find(text string) (start, end int) {
	group := s.group
	if group == 1 && s.Groups() == 0 {
		group = 0
	}
	s.begin(text)
	for n := 1; group <= s.Groups(); n++ {
		match := s.Next(group > 0 && n == s.nth)
		if match == nil {
			break
		} else if n == s.nth {
			return match[2*group], match[2*group+1]
		}
	}
	return -1, -1
}

func regexpLike(s *searcher) lift.Form {
	return lift.Partial1(func(text string) (int64, error) { return int64(vector.Count(s.Matches(text))), nil })
}

// regexpReplace replaces the nth match, or with 0 all.
func regexpReplace(s *searcher) lift.Form {
	return lift.Append3(func(out []byte, text, _, replacement string) ([]byte, error) {
		withGroups, limit := holdsByte(replacement, '\\'), len(out)+vector.MaxStringLength
		s.begin(text)
		done := 0
		for n := 1; n <= s.nth || s.nth == 0; n++ {
			match := s.Next(withGroups)
			if match == nil {
				break
			} else if n < s.nth {
				continue
			}
			out, done = expand(append(out, text[done:match[0]]...), replacement, text, match), match[1]
			if len(out) > limit {
				return out, vector.TooLong()
			}
		}
		return append(out, text[done:]...), nil
	})
}

// expand appends a replacement, in which \1 to \9 are groups and \& is the whole match.
func expand(out []byte, replacement, text string, match []int) []byte {
	for i := 0; i < len(replacement); i++ {
		group := -1
		if replacement[i] == '\\' && i+1 < len(replacement) {
			group = strings.IndexByte("&123456789", replacement[i+1])
			if group >= 0 || replacement[i+1] == '\\' {
				i++
			}
		}
		if group < 0 {
			out = append(out, replacement[i])
		} else if 2*group < len(match) && match[2*group] >= 0 {
			out = append(out, text[match[2*group]:match[2*group+1]]...)
		}
	}
	return out
}

// firstGroup is SUBSTRING(text FROM pattern): the first group, or the match when there is no group.
func firstGroup(s *searcher) lift.Form {
	s.group = 1
	return regexpSubstr(s)
}

func regexpCount(s *searcher) lift.Form {
	return lift.Partial1(func(text string) (count int64, _ error) {
		for s.begin(text); s.Next(false) != nil; {
			count++
		}
		return count, nil
	})
}

func regexpSubstr(s *searcher) lift.Form {
	return lift.Partial1(func(text string) (string, error) {
		if start, end := s.find(text); start >= 0 {
			return text[start:end], nil
		}
		return "", lift.ErrNull
	})
}

// regexpInstr gives where a match starts, or the position after it.
func regexpInstr(s *searcher) lift.Form {
	return lift.Partial1(func(text string) (int64, error) {
		start, end := s.find(text)
		if start < 0 {
			return 0, nil
		}
		return 1 + characters(text[:[...]int{start, end}[s.atEnd]]), nil
	})
}
