package builtin

import (
	"cmp"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func regexpReplace(p *pattern, args []types.Value) types.Value {
	text, replacement := args[0].Text(), args[2].Text()
	// The nth match is replaced, or with 0 all are.
	nth := optionalInt(args, 4, vector.Count(!strings.Contains(p.flags, "g")))
	var out strings.Builder
	done, matches := 0, p.find(text, optionalInt(args, 3, 1), cmp.Or(nth, -1))
	for _, match := range matches[min(max(nth-1, 0), len(matches)):] {
		out.WriteString(text[done:match[0]])
		expand(&out, replacement, text, match)
		done = match[1]
	}
	out.WriteString(text[done:])
	return types.NewText(out.String())
}

// expand writes a replacement, in which \1 to \9 are groups and \& is the whole match.
func expand(out *strings.Builder, replacement, text string, match []int) {
	for i := 0; i < len(replacement); i++ {
		group := -1
		if replacement[i] == '\\' && i+1 < len(replacement) {
			if group = strings.IndexByte("&123456789", replacement[i+1]); group >= 0 || replacement[i+1] == '\\' {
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
func firstGroup(p *pattern, args []types.Value) types.Value {
	text, group := args[0].Text(), min(p.NumSubexp(), 1)
	match := p.FindStringSubmatchIndex(text)
	if match == nil || match[2*group] < 0 {
		return types.Null
	}
	return types.NewText(text[match[2*group]:match[2*group+1]])
}

func optionalInt(args []types.Value, at, absent int) int {
	if at >= len(args) || args[at].Kind() != types.KindInt64 {
		return absent
	}
	return int(min(args[at].Int(), math.MaxInt32))
}

// find returns the offsets in text of the groups of the first matches from a character on.
func (p *pattern) find(text string, start, most int) [][]int {
	rest := skipCharacters(text, int64(start-1))
	matches := p.FindAllStringSubmatchIndex(rest, most)
	for _, match := range matches {
		for i, offset := range match {
			match[i] += (len(text) - len(rest)) * vector.Count(offset >= 0)
		}
	}
	return matches
}

// nthGroup returns the bounds of the group that args[groupAt] names, in the match that a start and a count pick.
func (p *pattern) nthGroup(args []types.Value, groupAt int) (bounds []int, found bool) {
	nth, group := optionalInt(args, 3, 1), optionalInt(args, groupAt, 0)
	if group == 1 && p.NumSubexp() == 0 {
		group = 0
	}
	matches := p.find(args[0].Text(), optionalInt(args, 2, 1), nth)
	if len(matches) < nth || group > p.NumSubexp() {
		return nil, false
	}
	bounds = matches[nth-1][2*group:]
	return bounds, bounds[0] >= 0
}

func regexpCount(p *pattern, args []types.Value) types.Value {
	return types.NewInt(int64(len(p.find(args[0].Text(), optionalInt(args, 2, 1), -1))))
}

func regexpSubstr(p *pattern, args []types.Value) types.Value {
	if bounds, found := p.nthGroup(args, 5); found {
		return types.NewText(args[0].Text()[bounds[0]:bounds[1]])
	}
	return types.Null
}

// regexpInstr gives where a match starts, or with a fifth argument of 1 the position after it.
func regexpInstr(p *pattern, args []types.Value) types.Value {
	bounds, found := p.nthGroup(args, 6)
	if !found {
		return types.NewInt(0)
	}
	return types.NewInt(int64(1 + utf8.RuneCountInString(args[0].Text()[:bounds[min(optionalInt(args, 4, 0), 1)]])))
}
