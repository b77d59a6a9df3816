package sorting

import (
	"math"
	"slices"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

const (
	// minSurplus is the fewest rows beyond those wanted that are worth a sort to be rid of.
	minSurplus = 256
	// maxTrimmed is the most rows for which workers keep their own best. Beyond it all rows are sorted at once.
	maxTrimmed = 1 << 18
)

// TopN implements physical.TopN. Each worker keeps its best rows, and turns away any row that is not
// better than the worst of them before its other columns are read.
func TopN(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	op, input := node.Op.(*physical.TopN), node.Inputs[0]
	if op.Count == 0 {
		return nil
	}
	offset, wanted := int(min(op.Offset, math.MaxInt32)), math.MaxInt32
	if op.Count != operators.NoLimit && op.Count < int64(wanted-offset) {
		wanted = offset + int(op.Count)
	}
	account := x.NewAccount("a sort")
	defer account.Close()
	layout := input.Cols.List()
	locals := exec.NewLocal(x, func() *best {
		return &best{x: x, account: account, layout: layout, ordering: op.Ordering, wanted: wanted}
	})
	if err := x.Run(input, func(worker int, _ int64, in *vector.Batch) error { return locals.Get(worker).add(in) }); err != nil {
		return err
	}
	all := &exec.Relation{Cols: layout}
	for _, b := range locals.All() {
		all.Chunks, all.Rows, all.Bytes = append(all.Chunks, b.held.Chunks...), all.Rows+b.held.Rows, all.Bytes+b.held.Bytes
	}
	return Emit(x, all, op.Ordering, offset, wanted, node.Cols.List(), account, out)
}

type best struct {
	x        *exec.Context
	account  *exec.Account
	layout   operators.ColList
	ordering operators.Ordering
	wanted   int

	held exec.Relation
	// cutoff is the keys of the rows kept by the last trim, whose last is the worst.
	cutoff []Key
	rows   []int32
	picked vector.Batch
	wide   vector.Buffer
}

func (b *best) add(in *vector.Batch) error {
	if b.cutoff != nil {
		rows := b.better(KeysOf(b.x, in, b.layout, b.ordering), in.Len())
		if len(rows) == 0 {
			return nil
		}
		b.picked.Pick(in, rows)
		in = &b.picked
	}
	if err := b.hold(in); err != nil || b.wanted > maxTrimmed || b.held.Rows < b.wanted+max(b.wanted, minSurplus) {
		return err
	}
	return b.trim()
}

func (b *best) hold(in *vector.Batch) error {
	chunk, size := exec.Retain(in)
	b.held.Chunks, b.held.Rows, b.held.Bytes = append(b.held.Chunks, chunk), b.held.Rows+chunk.Len(), b.held.Bytes+size
	return b.account.Grow(size)
}

func (b *best) trim() error {
	columns := make([]*vector.Vector, len(b.layout))
	parts := make([]*vector.Vector, len(b.held.Chunks))
	for slot, t := range b.x.Types(b.layout) {
		for i, chunk := range b.held.Chunks {
			parts[i] = chunk.Column(slot)
		}
		columns[slot] = vector.Concat(t, parts...)
	}
	all := vector.NewBatch(b.held.Rows, columns...)
	kept := serialRows(KeysOf(b.x, all, b.layout, b.ordering), all.Len())[:b.wanted]
	b.account.Release(b.held.Bytes)
	b.held = exec.Relation{}
	b.picked.Pick(all, kept)
	err := b.hold(&b.picked)
	b.cutoff = KeysOf(b.x, b.held.Chunks[0], b.layout, b.ordering)
	return err
}

// better returns the rows that sort before the cutoff.
func (b *best) better(list []Key, n int) []int32 {
	b.rows = vector.Resize(b.rows, n)
	worst, kept := b.wanted-1, 0
	for _, row := range b.plausible(list, n) {
		o := 0
		for k := 0; k < len(list) && o == 0; k++ {
			o = list[k].compareWith(int(row), b.cutoff[k].Values, worst)
		}
		b.rows[kept] = row
		kept += vector.Count(o < 0)
	}
	return b.rows[:kept]
}

// plausible drops the rows whose first key, if it is a number, is worse than the cutoff's.
func (b *best) plausible(list []Key, n int) []int32 {
	if len(list) == 0 {
		return nil
	}
	v, limit := list[0].Values, b.cutoff[0].Values
	switch worst := b.wanted - 1; {
	case limit.IsNull(worst) || list[0].NullsFirst && slices.Contains(v.Nulls(), true):
	case v.Encoding().IsInt() && limit.Encoding().IsInt() && vector.EncodingOf(v.Type()) == vector.Int64:
		return notBeyond(b.wide.Ints(v), limit.Int(worst), list[0].Descending, b.rows)
	case v.Type().Kind == types.KindFloat64:
		return notBeyond(vector.Data[float64](v), vector.Data[float64](limit)[worst], list[0].Descending, b.rows)
	}
	return vector.Sequence(n)
}

// notBeyond keeps every NaN, for the full comparison to decide.
func notBeyond[T int64 | float64](values []T, limit T, descending bool, out []int32) []int32 {
	n := 0
	for row, x := range values {
		out[n] = int32(row)
		if descending {
			n += 1 - vector.Count(x < limit)
		} else {
			n += 1 - vector.Count(x > limit)
		}
	}
	return out[:n]
}
