package pattern

import (
	"cmp"
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"
)

// span is the characters from lo to hi.
type span struct{ lo, hi rune }

// charSet is spans that ascend and do not touch. It is never changed.
type charSet []span

func setOf(spans ...span) charSet {
	spans = slices.SortedFunc(slices.Values(spans), func(a, b span) int { return cmp.Compare(a.lo, b.lo) })
	var set charSet
	for _, s := range spans {
		if last := len(set) - 1; last >= 0 && s.lo <= set[last].hi+1 {
			set[last].hi = max(set[last].hi, s.hi)
		} else {
			set = append(set, s)
		}
	}
	return set
}

func only(r rune) charSet { return charSet{{r, r}} }

func union(sets ...charSet) charSet { return setOf(slices.Concat(sets...)...) }

func (s charSet) contains(r rune) bool {
	at, _ := slices.BinarySearchFunc(s, r, func(s span, r rune) int { return cmp.Compare(s.hi, r) })
	return at < len(s) && s[at].lo <= r
}

func (s charSet) complement() charSet {
	var rest charSet
	next := rune(0)
	for _, taken := range s {
		if taken.lo > next {
			rest = append(rest, span{next, taken.lo - 1})
		}
		next = taken.hi + 1
	}
	if next <= unicode.MaxRune {
		rest = append(rest, span{next, unicode.MaxRune})
	}
	return rest
}

func (s charSet) without(other charSet) charSet { return union(s.complement(), other).complement() }

// anyCase returns the characters from lo to hi, each in upper and lower case too.
func anyCase(lo, hi rune) charSet {
	spans := []span{{lo, hi}}
	for _, cased := range unicode.CaseRanges {
		for r := max(lo, rune(cased.Lo)); r <= min(hi, rune(cased.Hi)); r++ {
			spans = append(spans, span{unicode.ToLower(r), unicode.ToLower(r)}, span{unicode.ToUpper(r), unicode.ToUpper(r)})
		}
	}
	return setOf(spans...)
}

func fromTables(tables ...*unicode.RangeTable) charSet {
	var spans []span
	add := func(lo, hi, stride rune) {
		if stride == 1 {
			spans = append(spans, span{lo, hi})
			return
		}
		for r := lo; r <= hi; r += stride {
			spans = append(spans, span{r, r})
		}
	}
	for _, table := range tables {
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return setOf(spans...)
}

// classes are those of a UTF-8 locale in the GNU C library, in which only 0 to 9 are digits and other
// scripts' digits are letters.
var classes = sync.OnceValue(func() map[string]charSet {
	digit := setOf(span{'0', '9'})
	alnum := fromTables(unicode.L, unicode.Nl, unicode.Nd, unicode.Other_Alphabetic)
	noBreak := union(only(0xa0), only(0x2007), only(0x202f))
	space := union(setOf(span{'\t', '\r'}), fromTables(unicode.Z)).without(noBreak)
	printable := fromTables(unicode.L, unicode.M, unicode.N, unicode.P, unicode.S, unicode.Zs, unicode.Cf, unicode.Co)
	return map[string]charSet{
		"alnum": alnum, "alpha": alnum.without(digit), "digit": digit, "word": union(alnum, only('_')),
		"upper":  fromTables(unicode.Lu, unicode.Lt, unicode.Other_Uppercase),
		"lower":  fromTables(unicode.Ll, unicode.Other_Lowercase),
		"xdigit": setOf(span{'0', '9'}, span{'A', 'F'}, span{'a', 'f'}),
		"space":  space, "blank": union(only(' '), only('\t')),
		"print": printable, "graph": printable.without(space), "punct": printable.without(union(space, alnum)),
		"cntrl": setOf(span{0, 0x1f}, span{0x7f, 0x9f}), "ascii": setOf(span{0, 0x7f}),
	}
})

func isWordCharacter(r rune) bool { return r == '_' || IsAlphanumeric(r) }

// IsAlphanumeric reports whether r is in the class alnum.
func IsAlphanumeric(r rune) bool {
	if r < utf8.RuneSelf {
		return r|0x20 >= 'a' && r|0x20 <= 'z' || r >= '0' && r <= '9'
	}
	return classes()["alnum"].contains(r)
}
