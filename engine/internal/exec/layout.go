package exec

import (
	"slices"

	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Find returns the slot in layout of each wanted column, or -1.
func Find(layout, wanted operators.ColList) []int {
	slots := make([]int, len(wanted))
	next := 0
	for i, col := range wanted {
		// Columns are mostly wanted in the order of the layout, which may have thousands.
		slots[i] = next
		if next >= len(layout) || layout[next] != col {
			slots[i] = slices.Index(layout, col)
		}
		next = slots[i] + 1
	}
	return slots
}

// Slots is Find for columns that must all be there. A plan that lacks one is malformed, so it
// panics with the error that the run then returns.
func (x *Context) Slots(layout, wanted operators.ColList) []int {
	slots := Find(layout, wanted)
	if at := slices.Index(slots, -1); at >= 0 {
		panic(types.Errorf(types.InternalError, "the plan reads %s where no input gives it", x.Query.ColumnName(wanted[at])))
	}
	return slots
}

// Rearrange returns a sink that gives out the listed slots of each batch.
func (x *Context) Rearrange(slots []int, out Sink) Sink {
	batches := NewLocal[vector.Batch](x, nil)
	return func(worker int, seq int64, in *vector.Batch) error {
		batch := batches.Get(worker)
		batch.Reset(in.Len(), len(slots))
		batch.Take(in, slots, nil)
		return out(worker, seq, batch)
	}
}

// Extend returns a sink that gives out each batch followed by a column for each scalar.
func (x *Context) Extend(layout operators.ColList, scalars []*operators.Scalar, out Sink) Sink {
	if len(scalars) == 0 {
		return out
	}
	type extender struct {
		program *eval.Program
		batch   vector.Batch
	}
	kept := Find(layout, layout)
	locals := NewLocal(x, func() *extender { return &extender{program: eval.NewProgram(x.Input(layout), scalars...)} })
	return func(worker int, seq int64, in *vector.Batch) error {
		e := locals.Get(worker)
		return e.program.Each(in, func(piece *vector.Batch, _ int, computed []*vector.Vector) error {
			e.batch.Reset(piece.Len(), len(layout)+len(scalars))
			e.batch.Take(piece, kept, nil)
			for i, v := range computed {
				e.batch.Set(len(layout)+i, v)
			}
			return out(worker, seq, &e.batch)
		})
	}
}

// Nulls returns a batch of n rows that are NULL in every column.
func Nulls(columns []types.Type, n int) *vector.Batch {
	vectors := make([]*vector.Vector, len(columns))
	for i, t := range columns {
		vectors[i] = vector.Repeat(t, types.Null, n)
	}
	return vector.NewBatch(n, vectors...)
}

// Columns returns some columns of a batch.
func Columns(batch *vector.Batch, slots []int) []*vector.Vector {
	columns := make([]*vector.Vector, len(slots))
	for i, slot := range slots {
		columns[i] = batch.Column(slot)
	}
	return columns
}

// AllColumns returns a batch's columns in the memory of list.
func AllColumns(batch *vector.Batch, list []*vector.Vector) []*vector.Vector {
	list = vector.Resize(list, batch.Width())
	for slot := range list {
		list[slot] = batch.Column(slot)
	}
	return list
}
