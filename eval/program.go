// Package eval evaluates scalars a vector at a time. Constant folding, estimates from samples and
// the engine all use it, so they cannot disagree.
//
// Each kernel must give what package types and the function's Eval give for single values. Whatever
// has no kernel, or leaves its kernel's safe range, is computed by those, row by row.
package eval

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/riffle/riffle/internal/simd"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/vector"
)

// Input describes the batches that a Program or Filter is given. They have from 1 to vector.BatchRows rows.
type Input struct {
	// Cols names the column in each slot.
	Cols operators.ColList
	// Computed lists scalars whose values are in the slots after those, and are taken from there.
	Computed []*operators.Scalar
	Run
	// Check, if set, is called during long work, such as what is computed row by row, and stops it with an error.
	Check func() error
	// Memory, if set, counts long strings before they are made.
	Memory *Memory
}

// Program computes a list of scalars, and what they have in common only once. It serves one goroutine.
type Program struct {
	scope   scope
	kernels []kernel
	out     []*vector.Vector
	piece   vector.Batch
}

// NewProgram compiles scalars.
func NewProgram(in Input, scalars ...*operators.Scalar) *Program {
	p := &Program{scope: newScope(in), out: make([]*vector.Vector, len(scalars))}
	p.kernels = p.scope.compileAll(scalars)
	return p
}

// Eval returns a vector for each scalar. They are valid until the next call, and no longer than the batch.
func (p *Program) Eval(batch *vector.Batch) ([]*vector.Vector, error) {
	defer p.scope.meter.settle()
	p.scope.start(batch)
	return p.out, evalAll(p.kernels, p.out)
}

// Each is Eval for results that may be long. It gives use the batch, or else pieces of it whose strings
// are short enough, each with the row at which it starts.
func (p *Program) Each(batch *vector.Batch, use func(piece *vector.Batch, start int, values []*vector.Vector) error) error {
	m := p.scope.meter
	return m.inPieces(batch, &p.piece, func(piece *vector.Batch, start int) error {
		p.scope.start(piece)
		if err := evalAll(p.kernels, p.out); err != nil {
			return err
		}
		if fit := vector.RowsThatFit(p.out); fit < piece.Len() {
			m.spent = max(m.spent, vector.BatchBytes/fit*piece.Len())
			return errLong
		}
		return use(piece, start, p.out)
	})
}

// Select returns the rows, out of any number, that pass conds. It asks for each column that they read.
func Select(ctx context.Context, conds operators.Conds, column func(operators.ColID) *vector.Vector, rows int) ([]int32, error) {
	cols := conds.Cols().List()
	columns := make([]*vector.Vector, len(cols))
	for i, col := range cols {
		columns[i] = column(col)
	}
	all, filter := vector.NewBatch(rows, columns...), NewFilter(Input{Cols: cols, Run: Run{Now: time.Now()}, Check: ctx.Err}, conds)
	// A filter that runs once spends more on allocating whole batches than it saves by them.
	const piece = vector.BatchRows / 4
	var batch vector.Batch
	var selected []int32
	for start := 0; start < rows; start += piece {
		batch.Cut(all, start, min(start+piece, rows))
		passed, err := filter.Select(&batch)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if cap(selected)-len(selected) < len(passed) {
			// The rest is likely to pass at the same rate.
			selected = slices.Grow(selected, min(len(passed)*((rows-start)/piece+2), rows-start))
		}
		simd.Shift(selected[len(selected):cap(selected)], passed, int32(start))
		selected = selected[:len(selected)+len(passed)]
	}
	return selected, nil
}
