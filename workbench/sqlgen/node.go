package sqlgen

import (
	"strconv"
	"strings"
)

// kind is the type of an expression, or the role of another piece of syntax. Shrinking replaces a
// node only by another of its kind.
type kind uint8

const (
	intKind kind = iota
	decimalKind
	floatKind
	textKind
	dateKind
	boolKind
	timestampKind
	intervalKind
	bytesKind
	numericKind
	timeKind
	instantKind
	uuidKind
	// queryKind is the first that is not a type.
	queryKind
	fromKind
	// optionalKind may be left out.
	optionalKind
	// fixedKind is never replaced.
	fixedKind
)

// node is a piece of SQL: text in which each @ stands for the next of parts. Nodes are immutable.
type node struct {
	kind  kind
	text  string
	parts []*node
}

var nothing = &node{kind: optionalKind}

func syntax(k kind, text string, parts ...*node) *node {
	return &node{kind: k, text: text, parts: parts}
}

// list joins items with commas. All but the first may be left out.
func list(items []*node) *node {
	parts := []*node{items[0]}
	for _, item := range items[1:] {
		parts = append(parts, syntax(optionalKind, ", @", item))
	}
	return syntax(fixedKind, strings.Repeat("@", len(parts)), parts...)
}

func outputName(position int) string { return "c" + strconv.Itoa(position+1) }

func (n *node) String() string {
	var out strings.Builder
	n.write(&out)
	return out.String()
}

func (n *node) write(out *strings.Builder) {
	rest := n.text
	for _, part := range n.parts {
		var piece string
		piece, rest, _ = strings.Cut(rest, "@")
		out.WriteString(piece)
		part.write(out)
	}
	out.WriteString(rest)
}
