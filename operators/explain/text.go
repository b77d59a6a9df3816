package explain

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/riffle/riffle/operators"
)

// Text draws the tree with its estimates, and with its actual rows if it has run.
func (n *Node) Text() string { return n.text(true) }

// Shape draws the tree without any numbers, for tests that should outlast a change of estimates.
func (n *Node) Shape() string { return n.text(false) }

func (n *Node) text(numbers bool) string {
	var out strings.Builder
	draw(&out, n, "", "", func(n *Node) ([]string, []*Node) {
		lines := label(n.Op, n.details)
		if numbers {
			lines[0] += fmt.Sprintf("  (rows=%s cost=%s", number(n.Rows), number(n.Cost))
			if n.ActualRows != nil {
				lines[0] += fmt.Sprintf(" actual=%d", *n.ActualRows)
			}
			if n.Measured != nil {
				lines[0] += fmt.Sprintf(" time=%.3fms", n.TimeMillis)
			}
			lines[0] += ")"
			if n.Measured != nil && n.KeptAs != "" {
				lines = append(lines, "kept as: "+n.KeptAs)
			}
			if n.Measured != nil && n.SpilledBytes > 0 {
				lines = append(lines, fmt.Sprintf("spilled: %d kB", (n.SpilledBytes+1023)/1024))
			}
			if n.SourceCounts != nil {
				lines = append(lines, fmt.Sprintf("requests=%d keys=%d cache hits=%d", n.Requests, n.Keys, n.CacheHits))
			}
		}
		return lines, n.Children
	})
	return out.String()
}

// Logical draws a logical plan of the query q.
func Logical(q *operators.Query, root *operators.Node) string {
	var out strings.Builder
	draw(&out, root, "", "", func(n *operators.Node) ([]string, []*operators.Node) {
		return label(n.Op.Def().Name, filledDetails(q, n.Op)), n.Inputs
	})
	return out.String()
}

func number(f float64) string {
	const longestPlain = 1e12
	if f >= longestPlain {
		return strconv.FormatFloat(f, 'e', 2, 64)
	}
	return strconv.FormatFloat(f, 'f', 0, 64)
}

// label returns an operator's heading, which takes in its table or kind of join, and a line for each other field.
func label(name string, details []operators.Detail) []string {
	lines := []string{name}
	for _, detail := range details {
		if detail.Name == "table" || detail.Name == "join" {
			lines[0] += " " + detail.Text
		} else {
			lines = append(lines, detail.Name+": "+detail.Text)
		}
	}
	return lines
}

// draw writes a node's heading after branch, and all that is below it after indent.
func draw[N any](out *strings.Builder, node N, branch, indent string, open func(N) ([]string, []N)) {
	lines, children := open(node)
	out.WriteString(branch + lines[0] + "\n")
	trunk := "   "
	if len(children) > 0 {
		trunk = "│  "
	}
	for _, line := range lines[1:] {
		out.WriteString(indent + trunk + line + "\n")
	}
	for i, child := range children {
		if i < len(children)-1 {
			draw(out, child, indent+"├─ ", indent+"│  ", open)
		} else {
			draw(out, child, indent+"└─ ", indent+"   ", open)
		}
	}
}
