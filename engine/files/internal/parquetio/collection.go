package parquetio

import (
	"context"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/riffle/riffle/internal/jsontext"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// isCollection is true of a list or a map: a repeated field, or the group around one.
func isCollection(field *parquet.Column) bool {
	inner := field.Columns()
	return field.Repeated() || len(inner) == 1 && inner[0].Repeated() && (field.Type().LogicalType() != nil || field.Type().ConvertedType() != nil)
}

// leafCursor goes through the values of a leaf, each with its levels.
type leafCursor struct {
	values                   *vector.Vector
	definitions, repetitions []byte
	next                     int
}

// node assembles a field's values from those of its leaves, as in Dremel.
type node struct {
	*parquet.Column
	children []*node
	leaves   []*leafCursor
}

// readCollection returns the JSON text of each row.
func (f *File) readCollection(ctx context.Context, group int, field *parquet.Column) (*vector.Vector, error) {
	root, err := f.openNode(ctx, group, field)
	if err != nil {
		return nil, err
	}
	var text []byte
	var nulls []bool
	ends := []int64{0}
	for first := root.leaves[0]; first.next < first.values.Len(); {
		// A struct around a bare repeated field may itself be NULL.
		null := root.definition() < field.MaxDefinitionLevel()-vector.Count(field.Repeated())
		if null {
			root.skip()
		} else {
			text = root.appendField(text)
		}
		nulls, ends = append(nulls, null), append(ends, int64(len(text)))
	}
	return vector.FromOffsets(types.Text, ends, text, nulls), nil
}

func (f *File) openNode(ctx context.Context, group int, field *parquet.Column) (n *node, err error) {
	n = &node{Column: field}
	if field.Leaf() {
		leaf := &leafCursor{}
		n.leaves = []*leafCursor{leaf}
		leaf.values, err = f.readLeaf(ctx, group, field, OwnCodes, leaf)
		return n, err
	}
	for _, inner := range field.Columns() {
		child, err := f.openNode(ctx, group, inner)
		if err != nil {
			return nil, err
		}
		n.children, n.leaves = append(n.children, child), append(n.leaves, child.leaves...)
	}
	return n, nil
}

func (n *node) definition() int { return int(n.leaves[0].definitions[n.leaves[0].next]) }

// skip passes the one entry that each leaf has for a field that is NULL or empty.
func (n *node) skip() {
	for _, leaf := range n.leaves {
		leaf.next++
	}
}

// appendField appends the field's next value, which is an array if it is repeated.
func (n *node) appendField(text []byte) []byte {
	switch {
	case n.Repeated():
		return n.appendEach(text, "[]", n.appendValue)
	case n.definition() < n.MaxDefinitionLevel():
		n.skip()
		return append(text, "null"...)
	}
	return n.appendValue(text)
}

// appendEach appends the items of a repeated field between two brackets.
func (n *node) appendEach(text []byte, brackets string, appendItem func([]byte) []byte) []byte {
	text = append(text, brackets[0])
	if n.definition() < n.MaxDefinitionLevel() {
		n.skip()
		return append(text, brackets[1])
	}
	text = appendItem(text)
	for first := n.leaves[0]; first.next < len(first.repetitions) && int(first.repetitions[first.next]) == n.MaxRepetitionLevel(); {
		text = appendItem(append(text, ','))
	}
	return append(text, brackets[1])
}

// appendValue appends one value that is known to be there.
func (n *node) appendValue(text []byte) []byte {
	if n.Leaf() {
		leaf := n.leaves[0]
		leaf.next++
		return jsontext.AppendValue(text, leaf.values.Value(leaf.next-1))
	}
	if items := n.children[0]; len(n.children) == 1 && items.Repeated() && isCollection(n.Column) {
		switch {
		case len(items.children) == 2 && n.Type().String() != "LIST":
			return items.appendEach(text, "{}", items.appendEntry)
		case len(items.children) == 1 && items.Name() != "array" && !strings.HasSuffix(items.Name(), "_tuple"):
			// The standard form has a group around each element. Those two names mark older ones, which do not.
			return items.appendEach(text, "[]", items.children[0].appendField)
		}
		return items.appendField(text)
	}
	separator := byte('{')
	for _, child := range n.children {
		text = append(jsontext.AppendString(append(text, separator), child.Name()), ':')
		text, separator = child.appendField(text), ','
	}
	return append(text, '}')
}

// appendEntry appends a key and a value of a map. JSON's keys are strings.
func (n *node) appendEntry(text []byte) []byte {
	start := len(text)
	text = n.children[0].appendField(text)
	if text[start] != '"' {
		text = jsontext.AppendString(text[:start], string(text[start:]))
	}
	return n.children[1].appendField(append(text, ':'))
}
