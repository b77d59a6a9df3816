package unparse

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

const (
	// broadcastBytes is Spark's own default for the largest input that it sends to every executor.
	broadcastBytes = 10 << 20
	// Spark's hash joins do not spill, so an input of over hashBytes is left to its sort-merge join.
	hashBytes = 256 << 20

	// What a value is taken to weigh.
	fixedBytes, textBytes = 8, 32
)

// Spark's hints.
const broadcast, shuffleHash = "BROADCAST", "SHUFFLE_HASH"

// build describes the input that a hash join puts in its table.
type build struct {
	onLeft bool
	// strategy is the hint for Spark, if any.
	strategy string
}

func (p *printer) buildOn(join *operators.PlanNode, side physical.Side) build {
	input, chosen := join.Inputs[side], build{onLeft: side == physical.Left}
	if p.dialect != Spark || !measured(input, false) {
		return chosen
	}
	width := fixedBytes
	for col := range input.Cols.All() {
		if t := p.q.Column(col).Type; t == types.Text || t == types.Bytes {
			width += textBytes
		} else {
			width += fixedBytes
		}
	}
	kind, _, _ := physical.JoinOf(join.Op)
	switch bytes := input.Rows * float64(width); {
	case bytes <= broadcastBytes && (kind == operators.Inner || kind != operators.Full && !chosen.onLeft):
		chosen.strategy = broadcast
	case bytes <= hashBytes && (kind <= operators.Full || !chosen.onLeft):
		chosen.strategy = shuffleHash
	}
	return chosen
}

// measured reports whether a node's size can be relied on: the tables below it have statistics, and samples if they are joined.
func measured(node *operators.PlanNode, joined bool) bool {
	if scan, ok := node.Op.(*physical.Scan); ok {
		stats := scan.Table.Table.Statistics()
		return stats != nil && (!joined || stats.SampleRows() > 0)
	}
	return !slices.ContainsFunc(node.Inputs, func(input *operators.PlanNode) bool { return !measured(input, joined || len(node.Inputs) > 1) })
}

// hint tells Spark how to join with the build side, which for that must have a name.
func (p *printer) hint(j *pair) {
	if j.build.strategy == "" || p.dialect != Spark {
		return
	}
	input := &j.right
	if j.build.onLeft {
		input = &j.left
	}
	if (*input).tree().alias == "" {
		*input = p.wrap(*input)
	}
	(*input).hints = append((*input).hints, j.build.strategy+"("+(*input).from[0].alias+")")
}
