package explain

import (
	"fmt"
	"strings"

	"github.com/riffle/riffle/operators"
)

// Lines returns an operator as EXPLAIN shows it: a heading, and a line for each other field.
func Lines(q *operators.Query, op operators.Operator) []string {
	return label(op.Def().Name, filledDetails(q, op))
}

// Graphviz returns the tree in the DOT language. Rows flow upwards, and label the edges.
func (n *Node) Graphviz() string {
	var out strings.Builder
	out.WriteString("digraph plan {\n  node [shape=box, style=rounded, fontname=Helvetica, fontsize=11];\n")
	out.WriteString("  edge [dir=back, fontname=Helvetica, fontsize=10];\n  ordering=out;\n")
	count := 0
	var write func(n *Node)
	write = func(n *Node) {
		id := count
		count++
		fmt.Fprintf(&out, "  n%d [label=\"%s\"];\n", id, dotLabel(append(label(n.Op, n.details), "cost: "+number(n.Cost))))
		for _, child := range n.Children {
			rows := " " + number(child.Rows) + " rows"
			if child.ActualRows != nil {
				rows += fmt.Sprintf(", actual %d", *child.ActualRows)
			}
			fmt.Fprintf(&out, "  n%d -> n%d [label=\"%s\"];\n", id, count, rows)
			write(child)
		}
	}
	write(n)
	return out.String() + "}\n"
}

// dotLabel returns lines as the inside of a quoted label: wrapped, aligned on the left, and cut
// well short of the longest string that Graphviz reads.
func dotLabel(lines []string) string {
	const width, longest = 60, 600
	// Graphviz reads HTML entities even in a plain label.
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", " ", "\r", " ", "\x00", " ")
	var out strings.Builder
	for _, line := range lines {
		if runes := []rune(line); len(runes) > longest {
			line = string(runes[:longest]) + "…"
		}
		column := 0
		for word := range strings.SplitAfterSeq(line, " ") {
			column += len(word)
			if column > width && column > len(word) {
				out.WriteString(`\l    `)
				column = len(word)
			}
			out.WriteString(escaper.Replace(word))
		}
		out.WriteString(`\l`)
	}
	return out.String()
}
