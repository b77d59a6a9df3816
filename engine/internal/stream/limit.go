package stream

import (
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/vector"
)

// Limit implements physical.Limit. It holds rows until it is sure to have the first ones, stops its
// input, and gives those that it keeps.
func Limit(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	op, input := node.Op.(*physical.Limit), node.Inputs[0]
	if op.Count == 0 {
		return nil
	}
	tally := tally{needed: math.MaxInt64, bySeq: map[int64]int64{}}
	if op.Count != operators.NoLimit && op.Count <= math.MaxInt64-op.Offset {
		tally.needed = op.Offset + op.Count
	}
	if distinct := distinctBelow(input); distinct != nil && tally.needed <= fewRows {
		defer x.Watch(distinct, &exec.GroupWatch{Enough: tally.needed})()
	}
	account := x.NewAccount("a LIMIT")
	defer account.Close()
	kept := x.NewStore(account)
	err := x.Run(input, x.Rearrange(x.Slots(input.Cols.List(), node.Cols.List()), func(worker int, seq int64, batch *vector.Batch) error {
		if err := kept.Add(worker, seq, batch); err != nil || !tally.add(seq, batch.Len()) {
			return err
		}
		return exec.ErrEnough
	}))
	if err != nil && !errors.Is(err, exec.ErrEnough) {
		return err
	}
	rows, err := kept.Finish()
	if err != nil {
		return err
	}
	return x.Give(rows.Slice(int(op.Offset), int(tally.needed)), out)
}

// fewRows is the greatest limit at which an aggregate is told to stop.
const fewRows = 1 << 16

// distinctBelow returns the aggregate whose groups are a node's rows, if a group's first row settles it.
func distinctBelow(node *operators.PlanNode) *operators.PlanNode {
	switch op := node.Op.(type) {
	case *physical.Project:
		return distinctBelow(node.Inputs[0])
	case *physical.HashAggregate:
		// A column that is carried along has the same value in all the rows of a group.
		if !slices.ContainsFunc(op.Aggs, func(call operators.AggCall) bool { return !node.Inputs[0].Cols.Contains(call.Col) }) {
			return node
		}
	}
	return nil
}

// tally counts the rows of each morsel.
type tally struct {
	mu            sync.Mutex
	needed, total int64
	bySeq         map[int64]int64
}

// add reports whether the rows up to and including these are enough.
func (t *tally) add(seq int64, rows int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.bySeq[seq] += int64(rows)
	t.total += int64(rows)
	if t.total < t.needed {
		return false
	}
	before := int64(0)
	for other, n := range t.bySeq {
		if other <= seq {
			before += n
		}
	}
	return before >= t.needed
}
