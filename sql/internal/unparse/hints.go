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
	// hashBytes is that much for each of Spark's default 200 partitions. Its hash joins do not
	// spill, so a larger input is left to its sort-merge join.
	hashBytes = 200 * broadcastBytes

	// What a value is taken to weigh.
	fixedBytes, textBytes = 8, 32
)

// build describes the input that a hash join puts in its table.
type build struct {
	onLeft bool
	// bytes is 0 when there is only a guess.
	bytes float64
}

func (p *printer) buildOn(join *operators.PlanNode, side physical.Side) build {
	input, chosen := join.Inputs[side], build{onLeft: side == physical.Left}
	if p.dialect != Spark || !measured(input) {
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
	chosen.bytes = max(input.Rows, 1) * float64(width)
	return chosen
}

// measured reports whether all the tables below a node have statistics.
func measured(node *operators.PlanNode) bool {
	if scan, ok := node.Op.(*physical.Scan); ok {
		return scan.Table.Table.Statistics() != nil
	}
	return !slices.ContainsFunc(node.Inputs, func(input *operators.PlanNode) bool { return !measured(input) })
}

// hint tells Spark how to join with the right input, which for that must have a name.
func (p *printer) hint(j *pair) {
	if j.build.bytes == 0 || j.build.bytes > hashBytes || j.build.onLeft {
		return
	}
	if j.right.tree().alias == "" {
		j.right = p.wrap(j.right)
	}
	strategy := "SHUFFLE_HASH"
	if j.build.bytes <= broadcastBytes && j.Kind != operators.Full {
		strategy = "BROADCAST"
	}
	j.right.hints = append(j.right.hints, strategy+"("+j.right.from[0].alias+")")
}
