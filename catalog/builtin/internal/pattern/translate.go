package pattern

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Syntax is another system's regular expressions.
type Syntax uint8

// RE2 is DuckDB's syntax, and Java is Spark's.
const (
	RE2 Syntax = iota
	Java
)

// Translate returns a pattern in another syntax that has a match in the same texts. It reports
// false for word boundaries in RE2, where they are only ASCII.
func (p *Pattern) Translate(to Syntax) (string, bool) {
	t := translator{to: to, possible: true}
	t.write(p.root)
	return t.String(), t.possible
}

type translator struct {
	strings.Builder
	to       Syntax
	possible bool
}

func (t *translator) write(n *node) {
	switch n.kind {
	case character:
		t.WriteString(spellSet(n.set))
	case assertion:
		t.WriteString(t.spellBoundary(n.holds))
	case choice:
		t.enclose(n.parts, "|")
	case repeat:
		t.enclose(n.parts, "")
		if n.most == unbounded {
			fmt.Fprintf(t, "{%d,}", n.least)
		} else {
			fmt.Fprintf(t, "{%d,%d}", n.least, n.most)
		}
	default:
		for _, part := range n.parts {
			t.write(part)
		}
	}
}

func (t *translator) enclose(parts []*node, separator string) {
	t.WriteString("(?:")
	for i, part := range parts {
		if i > 0 {
			t.WriteString(separator)
		}
		t.write(part)
	}
	t.WriteString(")")
}

func (t *translator) spellBoundary(b boundary) string {
	if b <= lineEnd {
		return [...][4]string{RE2: {`\A`, `\z`, `(?m:^)`, `(?m:$)`}, Java: {`\A`, `\z`, `(?<![^\n])`, `(?![^\n])`}}[t.to][b]
	}
	t.possible = t.possible && t.to == Java
	template := [...]string{
		wordStart: `(?<!W)(?=W)`, wordEnd: `(?<=W)(?!W)`,
		wordEdge: `(?:(?<!W)(?=W)|(?<=W)(?!W))`, notWordEdge: `(?:(?<=W)(?=W)|(?<!W)(?!W))`,
	}[b]
	return strings.ReplaceAll(template, "W", spellSet(classes()["word"]))
}

// spellSet lists every range, since the systems' named classes all differ.
func spellSet(set charSet) string {
	switch {
	case len(set) == 0:
		return `[^\s\S]`
	case len(set) == 1 && set[0].lo == set[0].hi:
		return spellCharacter(set[0].lo)
	}
	var ranges strings.Builder
	for _, s := range set {
		ranges.WriteString(spellCharacter(s.lo))
		if s.hi > s.lo {
			ranges.WriteString("-" + spellCharacter(s.hi))
		}
	}
	return "[" + ranges.String() + "]"
}

func spellCharacter(r rune) string {
	if r < utf8.RuneSelf && IsAlphanumeric(r) {
		return string(r)
	}
	return fmt.Sprintf(`\x{%X}`, r)
}
