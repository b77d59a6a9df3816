package experiment

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/explain"
)

// numbering matches the numbers of columns and runtime filters, which depend on the course of the search.
var numbering = regexp.MustCompile(`#\d+|\brf\d+`)

// fingerprint is the same for two plans that do the same work. An inner hash join is the same
// whichever input is called its left.
func fingerprint(plan *operators.Plan) string {
	var text strings.Builder
	writeNode(&text, explain.Describe(plan, nil))
	return numbering.ReplaceAllString(text.String(), "")
}

func writeNode(text *strings.Builder, node *explain.Node) {
	text.WriteString(node.Op)
	if build, ok := node.Details["build"]; ok && node.Details["join"] == operators.Inner.String() {
		if build == "left" {
			slices.Reverse(node.Children)
		}
		delete(node.Details, "build")
		delete(node.Details, "keys")
	}
	for _, name := range slices.Sorted(maps.Keys(node.Details)) {
		text.WriteString("\n" + name + ": " + node.Details[name])
	}
	for _, child := range node.Children {
		text.WriteByte('(')
		writeNode(text, child)
		text.WriteByte(')')
	}
}

func describe(plan *operators.Plan) string { return explain.Describe(plan, nil).Text() }
