package pattern

import (
	"strings"
	"unicode/utf8"
)

// prefilter rules out texts and offsets without an automaton.
type prefilter struct {
	// Every match starts with prefix, and holds required.
	prefix, required string
	// anchored is set when a match can start only where the text does.
	anchored bool
	// opens flags the bytes that a match may start with, unless it may be empty.
	opens      [256]bool
	mayBeEmpty bool
}

func newPrefilter(root *node) prefilter {
	var p prefilter
	p.mayBeEmpty = p.addOpenings(root)
	var run []byte
	atStart := true
	// The last atom ends the last run.
	for _, atom := range append(atomsOf(root, nil), &node{kind: choice}) {
		switch {
		case atom.kind == assertion:
			p.anchored = p.anchored || atStart && len(run) == 0 && atom.holds == textStart
		case atom.kind == character && len(atom.set) == 1 && atom.set[0].lo == atom.set[0].hi && atom.set[0].lo != utf8.RuneError:
			run = utf8.AppendRune(run, atom.set[0].lo)
		case atStart:
			p.prefix, run, atStart = string(run), nil, false
		case len(run) > max(len(p.required), len(p.prefix)):
			p.required, run = string(run), nil
		default:
			run = nil
		}
	}
	return p
}

// atomsOf appends the parts that every match of n has one after another.
func atomsOf(n *node, atoms []*node) []*node {
	if n.kind != sequence && n.kind != group && n.kind != empty {
		return append(atoms, n)
	}
	for _, part := range n.parts {
		atoms = atomsOf(part, atoms)
	}
	return atoms
}

// addOpenings reports whether n may match no characters.
func (p *prefilter) addOpenings(n *node) bool {
	switch n.kind {
	case character:
		for _, s := range n.set {
			for c := s.lo; c <= s.hi && c < utf8.RuneSelf; c++ {
				p.opens[c] = true
			}
			for c := utf8.RuneSelf; s.hi >= utf8.RuneSelf && c < len(p.opens); c++ {
				p.opens[c] = !isContinuation(byte(c))
			}
		}
		return false
	case choice:
		mayBeEmpty := false
		for _, part := range n.parts {
			mayBeEmpty = p.addOpenings(part) || mayBeEmpty
		}
		return mayBeEmpty
	case repeat:
		return p.addOpenings(n.parts[0]) || n.least == 0
	}
	for _, part := range n.parts {
		if !p.addOpenings(part) {
			return false
		}
	}
	return true
}

func isContinuation(b byte) bool { return !utf8.RuneStart(b) }

// candidate returns the first offset from at on where a match may start, or -1.
func (p *prefilter) candidate(text string, at int) int {
	switch {
	case at > len(text) || p.anchored && at > 0:
		return -1
	case p.anchored || p.mayBeEmpty:
		return at
	case p.prefix != "":
		if found := strings.Index(text[at:], p.prefix); found >= 0 {
			return at + found
		}
		return -1
	}
	for ; at < len(text); at++ {
		if p.opens[text[at]] {
			return at
		}
	}
	return -1
}

func (p *prefilter) rulesOut(text string) bool {
	return p.required != "" && !strings.Contains(text, p.required)
}
