package eager

import (
	"slices"

	"github.com/riffle/riffle/memo"
)

// These guards only keep the search small. No result depends on them.

const (
	// leastReduction is the factor by which a step has to shrink its input to be worth costing.
	leastReduction = 2
	// Joining fewRows takes about as long as planning the places to fold them would.
	fewRows = 20_000
	// A block that keeps one in selective of a large input's rows drops the others at the scan.
	selective = 10
)

// WorthFolding is false for a block of joins that picks few rows out of many. Runtime filters leave
// little to fold there.
func WorthFolding(block *memo.Group) bool {
	return !isBlock(block) || block.Rows() >= fewRows || largestInput(block) < selective*max(block.Rows(), fewRows)
}

func largestInput(g *memo.Group) (rows float64) {
	if !isBlock(g) {
		return g.Rows()
	}
	for _, input := range g.Normal().Inputs {
		rows = max(rows, largestInput(input))
	}
	return rows
}

// WorthPulling reports whether a join is expected to drop most rows of an aggregate, other than one
// that these rules have put there.
func WorthPulling(join, grouped *memo.Group) bool {
	maker := grouped.Normal().Rule
	return (maker == nil || !slices.Contains(maker.Tags, "eageragg")) && join.Rows()*leastReduction <= grouped.Rows()
}
