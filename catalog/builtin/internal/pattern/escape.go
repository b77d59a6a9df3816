package pattern

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

var escapedBoundaries = map[byte]boundary{'A': textStart, 'Z': textEnd, 'm': wordStart, 'M': wordEnd, 'y': wordEdge, 'Y': notWordEdge}

// escape reads what follows a backslash outside brackets.
func (p *parser) escape() *node {
	if set := p.escapedClass(); set != nil {
		return newCharacter(set)
	}
	if p.rest != "" {
		if holds, ok := escapedBoundaries[p.rest[0]]; ok {
			p.next()
			return newAssertion(holds)
		}
	}
	r := p.escapedCharacter()
	return newCharacter(p.cased(r, r))
}

// escapedClass reads d, s, w or their capitals, if one comes next.
func (p *parser) escapedClass() charSet {
	if p.rest == "" || strings.IndexByte("dswDSW", p.rest[0]) < 0 {
		return nil
	}
	letter := p.next()
	set := classes()[map[rune]string{'d': "digit", 's': "space", 'w': "word"}[unicode.ToLower(letter)]]
	if unicode.IsUpper(letter) {
		return set.complement()
	}
	return set
}

func (p *parser) escapedCharacter() rune {
	if p.rest == "" {
		p.fail("it ends with a backslash")
		return 0
	}
	if p.rest[0] == '0' {
		return p.code("01234567", 1, 3)
	}
	const hexadecimal = "0123456789abcdefABCDEF"
	switch r := p.next(); {
	case r >= utf8.RuneSelf || !IsAlphanumeric(r):
		return r
	case strings.ContainsRune("abBefnrtv", r):
		return rune("\a\b\\\x1b\f\n\r\t\v"[strings.IndexRune("abBefnrtv", r)])
	case r == 'c' && p.rest != "":
		return p.next() & 0x1f
	case r == 'u':
		return p.code(hexadecimal, 4, 4)
	case r == 'U':
		return p.code(hexadecimal, 8, 8)
	case r == 'x':
		return p.code(hexadecimal, 1, maxTurns)
	case unicode.IsDigit(r):
		p.refuse("a back-reference")
	default:
		p.fail(`there is no escape \%c here`, r)
	}
	return 0
}

// code reads a character's number, in octal or hexadecimal digits.
func (p *parser) code(digits string, fewest, most int) rune {
	length := min(len(p.rest)-len(strings.TrimLeft(p.rest, digits)), most)
	code, err := strconv.ParseUint(p.rest[:length], min(len(digits), 16), 32)
	if length < fewest || err != nil || code > unicode.MaxRune {
		p.fail("an escape does not give a character's code")
		return 0
	}
	p.rest = p.rest[length:]
	return rune(code)
}

// bracket reads what follows a [.
func (p *parser) bracket() *node {
	switch {
	case p.take("[:<:]]"):
		return newAssertion(wordStart)
	case p.take("[:>:]]"):
		return newAssertion(wordEnd)
	}
	negated := p.take("^")
	var members []charSet
	for first := true; first || !p.take("]"); first = false {
		if p.rest == "" {
			return p.fail("its brackets are not balanced")
		}
		if !first && p.atRange() {
			return p.fail("a range in brackets has no start")
		}
		members = append(members, p.member())
	}
	if negated {
		return newCharacter(p.allBut(union(members...)))
	}
	return newCharacter(union(members...))
}

func (p *parser) atRange() bool { return len(p.rest) > 1 && p.rest[0] == '-' && p.rest[1] != ']' }

// member reads a class, a character or a range.
func (p *parser) member() charSet {
	lo, class := p.element()
	if class != nil {
		return class
	}
	hi := lo
	if p.atRange() {
		p.next()
		hi, class = p.element()
		if class != nil || hi < lo {
			p.fail("a range in brackets is out of order")
			return nil
		}
	}
	return p.cased(lo, hi)
}

func (p *parser) element() (rune, charSet) {
	switch {
	case p.take("[:"):
		name := p.until(":]")
		if p.ignoresCase && (name == "upper" || name == "lower") {
			name = "alpha"
		}
		if classes()[name] == nil {
			p.fail("there is no class [:%s:]", name)
		}
		return 0, classes()[name]
	case p.take("[."):
		return p.single(p.until(".]")), nil
	case p.take("[="):
		r := p.single(p.until("=]"))
		return 0, p.cased(r, r)
	case p.take(`\`):
		if class := p.escapedClass(); class != nil {
			return 0, class
		}
		return p.escapedCharacter(), nil
	}
	return p.next(), nil
}

func (p *parser) until(closing string) string {
	inside, rest, closed := strings.Cut(p.rest, closing)
	p.rest = rest
	if !closed {
		p.fail("its brackets are not balanced")
	}
	return inside
}

func (p *parser) single(name string) rune {
	r, size := utf8.DecodeRuneInString(name)
	if size != len(name) || name == "" {
		p.refuse("a named collating element")
	}
	return r
}
