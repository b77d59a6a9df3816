package reference

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// CompareAnswer compares two systems' rows for a query. It checks as much of their order as the
// result's columns show, and allows for a LIMIT that cut a run of ties.
func CompareAnswer(q *operators.Query, want, got [][]types.Value) error {
	root := q.Root.Op.(*operators.Output)
	var keys []int
	for _, key := range root.Ordering {
		position := slices.Index(root.Cols, key.Col)
		if position < 0 {
			return compareOrdered(want, got, keys, false)
		}
		keys = append(keys, position)
	}
	return compareOrdered(want, got, keys, finalLimit(q.Root) == int64(len(want)))
}

// finalLimit returns the count of the LIMIT that a query ends with, or operators.NoLimit.
func finalLimit(node *operators.Node) int64 {
	for {
		switch op := node.Op.(type) {
		case *operators.Limit:
			return op.Count
		case *operators.Output, *operators.Project, *operators.Trim, *operators.CTEAnchor:
			node = node.Inputs[len(node.Inputs)-1]
		default:
			return operators.NoLimit
		}
	}
}
