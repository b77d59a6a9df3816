package pattern

import "cmp"

type kind uint8

const (
	empty kind = iota
	character
	assertion
	sequence
	choice
	repeat
	group
)

// preference is whether a part takes as much as it can, or as little. One of fixed length has neither.
type preference uint8

const (
	longer preference = 1 << iota
	shorter
	mixed = longer | shorter
)

const (
	unbounded = -1
	// maxSize is the most instructions that a pattern may take, with its repeats written out.
	maxSize = 100_000
)

// node is a part of a pattern. A sequence that captures has two parts.
type node struct {
	kind        kind
	parts       []*node
	set         charSet
	holds       boundary
	least, most int
	number      int

	// prefers is the node's own preference, and within has all those in it.
	prefers, within preference
	captures        bool
	size            int
	// width is the number of characters in every match, or unbounded if that varies.
	width int
}

// newNode returns a node with what follows from its parts. The first preference among them is its own, unless it has one.
func newNode(k kind, prefers preference, parts ...*node) *node {
	n := &node{kind: k, parts: parts, prefers: prefers, within: prefers, captures: k == group, size: 1}
	for i, part := range parts {
		switch {
		case part.width == unbounded || n.width == unbounded || k == repeat || k == choice && i > 0 && part.width != n.width:
			n.width = unbounded
		case k != choice || i == 0:
			n.width += part.width
		}
		n.prefers = cmp.Or(n.prefers, part.prefers)
		n.within |= part.within
		n.captures = n.captures || part.captures
		n.size = min(n.size+part.size, maxSize+1)
	}
	return n
}

func newCharacter(set charSet) *node { return &node{kind: character, set: set, size: 1, width: 1} }

func newAssertion(holds boundary) *node { return &node{kind: assertion, holds: holds, size: 1} }

// newSequence nests atoms so that they divide a match as in PostgreSQL: a run of atoms that capture
// nothing and agree in preference takes its share as one.
func newSequence(atoms []*node) *node {
	var pieces, run []*node
	var within preference
	endRun := func() {
		if len(run) > 0 {
			pieces = append(pieces, newNode(sequence, 0, run...))
		}
		run, within = nil, 0
	}
	for _, atom := range atoms {
		within |= atom.within
		if atom.captures || within == mixed {
			endRun()
			pieces = append(pieces, atom)
		} else {
			run = append(run, atom)
		}
	}
	endRun()
	if len(pieces) == 0 {
		return newNode(empty, 0)
	}
	n := pieces[len(pieces)-1]
	for i := len(pieces) - 2; i >= 0; i-- {
		n = newNode(sequence, 0, pieces[i], n)
	}
	return n
}

// newRepeat repeats body. When that captures and must match, its last turn stands apart, and takes
// what the earlier ones leave.
func newRepeat(body *node, least, most int, prefers preference) *node {
	if most == 0 {
		return newNode(empty, 0)
	}
	if body.captures && least > 0 {
		if most != unbounded {
			most--
		}
		earlier := turns(body, least-1, most, prefers)
		earlier.captures = false
		return newNode(sequence, prefers, earlier, body)
	}
	return turns(body, least, most, prefers)
}

func turns(body *node, least, most int, prefers preference) *node {
	n := newNode(repeat, prefers, body)
	n.least, n.most, n.size = least, most, min(n.size*max(least+1, most), maxSize+1)
	if least == most && body.width != unbounded {
		n.width = min(least*body.width, maxSize+1)
	}
	return n
}

// context is what lies on one side of an offset.
type context uint8

const (
	edge context = iota
	lineBreak
	wordCharacter
	otherCharacter
	contexts
)

func contextOf(r rune) context {
	switch {
	case r == '\n':
		return lineBreak
	case isWordCharacter(r):
		return wordCharacter
	}
	return otherCharacter
}

// boundary is what an assertion asks of an offset.
type boundary uint8

const (
	textStart boundary = iota
	textEnd
	lineStart
	lineEnd
	wordStart
	wordEnd
	wordEdge
	notWordEdge
)

func (b boundary) between(before, after context) bool {
	wordBefore, wordAfter := before == wordCharacter, after == wordCharacter
	switch b {
	case textStart:
		return before == edge
	case textEnd:
		return after == edge
	case lineStart:
		return before <= lineBreak
	case lineEnd:
		return after <= lineBreak
	case wordStart:
		return !wordBefore && wordAfter
	case wordEnd:
		return wordBefore && !wordAfter
	}
	return (wordBefore != wordAfter) == (b == wordEdge)
}
