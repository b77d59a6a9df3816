package pattern

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/riffle/riffle/types"
)

const (
	// maxTurns is the greatest count in braces.
	maxTurns = 255
	maxDepth = 500
	// invalidPattern is the state of a malformed pattern.
	invalidPattern types.State = "2201B"
)

// parser reads PostgreSQL's advanced regular expressions. After a failure it reads nothing more.
type parser struct {
	source, rest string
	err          error
	groups       int
	depth        int

	ignoresCase, literal, expanded bool
	// stopsAtLines keeps . and [^ from a line break, and anchorsAtLines lets ^ and $ match beside one.
	stopsAtLines, anchorsAtLines bool
}

func (p *parser) setFlag(flag rune) error {
	switch flag {
	case 'c', 'i':
		p.ignoresCase = flag == 'i'
	case 'm', 'n', 'p', 's', 'w':
		p.stopsAtLines, p.anchorsAtLines = flag != 's' && flag != 'w', flag != 's' && flag != 'p'
	case 't', 'x':
		p.expanded = flag == 'x'
	case 'q':
		p.literal = true
	case 'b', 'e':
		return types.Errorf(types.FeatureNotSupported, "the regular expression flag %q is not supported", flag)
	default:
		return types.Errorf(types.InvalidParameter, "unknown regular expression flag %q: use g, i, c, n, s, p, w, q, t or x", flag)
	}
	return nil
}

func (p *parser) stop(err error) *node {
	if p.err == nil {
		p.err = err
	}
	p.rest = ""
	return newNode(empty, 0)
}

func (p *parser) fail(format string, args ...any) *node {
	return p.stop(types.Errorf(invalidPattern, "invalid regular expression %.200q: %s", p.source, fmt.Sprintf(format, args...)))
}

func (p *parser) refuse(what string) *node {
	return p.stop(types.Errorf(types.FeatureNotSupported, "%s is not supported, in the regular expression %.200q", what, p.source))
}

func (p *parser) take(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) next() rune {
	r, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return r
}

func (p *parser) parse() (*node, error) {
	if p.literal && (p.expanded || p.stopsAtLines || p.anchorsAtLines) {
		p.fail("the flag q goes with neither x nor one for lines")
	}
	if !p.literal {
		p.options()
	}
	if p.literal {
		var atoms []*node
		for _, r := range p.rest {
			atoms = append(atoms, newCharacter(p.cased(r, r)))
		}
		return newSequence(atoms), p.err
	}
	root := p.choice()
	if p.rest != "" {
		p.fail("its parentheses are not balanced")
	}
	return root, p.err
}

// options reads the flags that may start a pattern.
func (p *parser) options() {
	p.literal = p.take("***=")
	if p.literal {
		return
	}
	p.take("***:")
	if len(p.rest) < 3 || p.rest[:2] != "(?" || !unicode.IsLetter(rune(p.rest[2])) {
		return
	}
	flags, rest, closed := strings.Cut(p.rest[2:], ")")
	p.rest = rest
	for _, flag := range flags {
		if err := p.setFlag(flag); err != nil {
			p.stop(err)
		}
	}
	if !closed {
		p.fail("its flags have no closing parenthesis")
	}
}

// skipComments passes over (?#...), and under the flag x over blanks and what follows a #.
func (p *parser) skipComments() {
	for before := ""; before != p.rest; {
		before = p.rest
		if p.take("(?#") {
			_, p.rest, _ = strings.Cut(p.rest, ")")
		}
		if p.expanded {
			p.rest = strings.TrimLeftFunc(p.rest, classes()["space"].contains)
			if p.take("#") {
				_, p.rest, _ = strings.Cut(p.rest, "\n")
			}
		}
	}
}

func (p *parser) choice() *node {
	branches := []*node{p.sequence()}
	for p.take("|") {
		branches = append(branches, p.sequence())
	}
	if len(branches) == 1 {
		return branches[0]
	}
	return newNode(choice, longer, branches...)
}

func (p *parser) sequence() *node {
	var atoms []*node
	for p.skipComments(); p.rest != "" && p.rest[0] != '|' && p.rest[0] != ')'; p.skipComments() {
		if len(atoms) > maxSize {
			return p.fail("it is too long")
		}
		atom := p.atom()
		if atom.kind != assertion {
			atom = p.quantified(atom)
		}
		atoms = append(atoms, atom)
	}
	return newSequence(atoms)
}

func (p *parser) atBound() bool {
	return len(p.rest) > 1 && p.rest[0] == '{' && p.rest[1] >= '0' && p.rest[1] <= '9'
}

func (p *parser) atom() *node {
	if p.atBound() || strings.IndexByte("*+?", p.rest[0]) >= 0 {
		return p.fail("%q has nothing to repeat", p.rest[:1])
	}
	switch r := p.next(); r {
	case '(':
		return p.parenthesized()
	case '[':
		return p.bracket()
	case '\\':
		return p.escape()
	case '.':
		return newCharacter(p.allBut(nil))
	case '^':
		return p.anchor(textStart, lineStart)
	case '$':
		return p.anchor(textEnd, lineEnd)
	default:
		return newCharacter(p.cased(r, r))
	}
}

func (p *parser) anchor(ofText, ofLine boundary) *node {
	if p.anchorsAtLines {
		return newAssertion(ofLine)
	}
	return newAssertion(ofText)
}

func (p *parser) cased(lo, hi rune) charSet {
	if p.ignoresCase {
		return anyCase(lo, hi)
	}
	return charSet{{lo, hi}}
}

func (p *parser) allBut(set charSet) charSet {
	if p.stopsAtLines {
		set = union(set, only('\n'))
	}
	return set.complement()
}

func (p *parser) parenthesized() *node {
	number := 0
	switch {
	case p.take("?=") || p.take("?!"):
		return p.refuse("lookahead")
	case p.take("?<=") || p.take("?<!"):
		return p.refuse("lookbehind")
	case p.depth == maxDepth:
		return p.fail("it is nested more than %d deep", maxDepth)
	case !p.take("?:"):
		p.groups++
		number = p.groups
	}
	p.depth++
	inside := p.choice()
	p.depth--
	if !p.take(")") {
		return p.fail("its parentheses are not balanced")
	}
	if number == 0 {
		return inside
	}
	n := newNode(group, 0, inside)
	n.number = number
	return n
}

func (p *parser) quantified(atom *node) *node {
	p.skipComments()
	least, most, prefers := 0, unbounded, longer
	switch {
	case p.take("*"):
	case p.take("+"):
		least = 1
	case p.take("?"):
		most = 1
	case p.atBound():
		least, most, prefers = p.bound()
	default:
		return atom
	}
	if p.take("?") && prefers != 0 {
		prefers = shorter
	}
	return newRepeat(atom, least, most, prefers)
}

// bound reads {m}, which has no preference of its own, {m,} or {m,n}.
func (p *parser) bound() (least, most int, prefers preference) {
	inside, rest, closed := strings.Cut(p.rest[1:], "}")
	p.rest = rest
	from, to, ranged := strings.Cut(inside, ",")
	count := func(digits string) int {
		n, err := strconv.ParseUint(digits, 10, 16)
		if err != nil || n > maxTurns || !closed {
			p.fail("braces must hold one or two counts of up to %d", maxTurns)
			return 0
		}
		return int(n)
	}
	switch least = count(from); {
	case !ranged:
		return least, least, 0
	case to == "":
		return least, unbounded, longer
	}
	most = count(to)
	if most < least {
		p.fail("the counts in braces are out of order")
		return 0, 0, 0
	}
	return least, most, longer
}
