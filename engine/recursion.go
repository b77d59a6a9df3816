package engine

import (
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// recursion is one run of a physical.RecursiveUnion. It is written against Task, as a pack's operator is.
// Its batches have a slot for each of the operator's Cols, in that order.
type recursion struct {
	*Task
	op *physical.RecursiveUnion
	// seen holds the rows given so far, under UNION.
	seen *KeyTable
	// partitions numbers the values of op.Partition, and counts has the rows of each that op.Counted passed.
	partitions *KeyTable
	counts     []int64
	counted    *eval.Filter
}

func recursiveUnion(t *Task) error {
	r := newRecursion(t)
	seed, err := t.Collect(0)
	if err != nil {
		return err
	}
	given := exec.Find(r.op.Cols, t.Node.Cols.List())
	fromSeed := exec.Find(t.Node.Inputs[0].Cols.List(), r.op.Seed)
	fromStep := exec.Find(t.Node.Inputs[1].Cols.List(), r.op.Step)

	working, err := r.give(columnsOf(seed, fromSeed), given)
	if err != nil {
		return err
	}
	return t.Loop(working, r.op.Seed, func(step *vector.Batch) (*vector.Batch, error) {
		return r.give(columnsOf(step, fromStep), given)
	})
}

// give emits some slots of an iteration's new rows, and returns the rows that the next is to read.
func (r *recursion) give(rows *vector.Batch, slots []int) (*vector.Batch, error) {
	rows, err := r.unseen(rows)
	if err != nil {
		return nil, err
	}
	if err := r.Emit(columnsOf(rows, slots)); err != nil {
		return nil, err
	}
	return r.stillNeeded(rows)
}

func newRecursion(t *Task) *recursion {
	r := &recursion{Task: t, op: t.Node.Op.(*physical.RecursiveUnion)}
	newTable := func(cols operators.ColList, expected float64) *KeyTable {
		keyTypes := make([]types.Type, len(cols))
		for i, col := range cols {
			keyTypes[i] = t.Query.Column(col).Type
		}
		return t.NewKeyTable(keyTypes, expected)
	}
	if r.op.Distinct {
		r.seen = newTable(r.op.Cols, t.Node.Rows)
	}
	if r.op.Enough != operators.NoLimit {
		input := t.Input(operators.ColSet{})
		input.Cols = r.op.Seed
		r.partitions, r.counted = newTable(r.op.Partition, 1), eval.NewFilter(input, r.op.Counted)
	}
	return r
}

// unseen returns the rows that UNION has not given before.
func (r *recursion) unseen(rows *vector.Batch) (*vector.Batch, error) {
	if r.seen == nil {
		return rows, nil
	}
	var kept []int32
	all := exec.Find(r.op.Cols, r.op.Cols)
	err := eachPiece(rows, func(piece *vector.Batch, start int32) error {
		// New keys are numbered in the order of their first rows.
		next := int32(r.seen.Len())
		numbers, err := r.seen.Insert(exec.Columns(piece, all), piece.Len())
		for row, number := range numbers {
			if number == next {
				kept = append(kept, start+int32(row))
				next++
			}
		}
		return err
	})
	return gathered(rows, kept), err
}

// stillNeeded counts some rows that have been given, and returns those whose partitions need more.
func (r *recursion) stillNeeded(rows *vector.Batch) (*vector.Batch, error) {
	if r.partitions == nil {
		return rows, nil
	}
	var partitionOf []int32
	slots := exec.Find(r.op.Seed, r.op.Partition)
	err := eachPiece(rows, func(piece *vector.Batch, _ int32) error {
		numbers, err := r.partitions.Insert(exec.Columns(piece, slots), piece.Len())
		if err != nil {
			return err
		}
		partitionOf = append(partitionOf, numbers...)
		r.counts = vector.Extend(r.counts, r.partitions.Len())
		passed, err := r.counted.Select(piece)
		for _, row := range passed {
			r.counts[numbers[row]]++
		}
		return err
	})
	var kept []int32
	for row, partition := range partitionOf {
		if r.counts[partition] < r.op.Enough {
			kept = append(kept, int32(row))
		}
	}
	return gathered(rows, kept), err
}

func eachPiece(rows *vector.Batch, visit func(piece *vector.Batch, start int32) error) error {
	var piece vector.Batch
	for start := 0; start < rows.Len(); start += vector.BatchRows {
		piece.Cut(rows, start, min(start+vector.BatchRows, rows.Len()))
		if err := visit(&piece, int32(start)); err != nil {
			return err
		}
	}
	return nil
}

func columnsOf(batch *vector.Batch, slots []int) *vector.Batch {
	return vector.NewBatch(batch.Len(), exec.Columns(batch, slots)...)
}

func gathered(batch *vector.Batch, rows []int32) *vector.Batch {
	if len(rows) == batch.Len() {
		return batch
	}
	columns := make([]*vector.Vector, batch.Width())
	for slot := range columns {
		columns[slot] = batch.Column(slot).Gather(rows)
	}
	return vector.NewBatch(len(rows), columns...)
}
