package sorting

import (
	"math"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/internal/pool"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/vector"
)

const (
	// minSurplus is the fewest rows beyond those wanted that are worth a sort to be rid of.
	minSurplus = 256
	// maxTrimmed is the most rows for which workers keep their own best. Beyond it all rows are sorted at once.
	maxTrimmed = 1 << 17
)

// TopN implements physical.TopN. Each worker keeps its best rows, and turns away any row that is not
// better than the worst of them before its other columns are read.
func TopN(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	op, input := node.Op.(*physical.TopN), node.Inputs[0]
	if op.Count == 0 {
		return nil
	}
	offset, wanted := int(min(op.Offset, math.MaxInt)), math.MaxInt
	if op.Count != operators.NoLimit && op.Count < int64(wanted-offset) {
		wanted = offset + int(op.Count)
	}
	// Each worker holds up to twice the rows that are wanted, and copies them to trim them.
	const guessedValueBytes, copies = 16, 4
	if wanted > maxTrimmed || int64(wanted*copies*guessedValueBytes*input.Cols.Len()*x.Threads) > max(x.Claim.Limit(), pool.Working)/2 {
		return Input(x, input, op.Ordering, offset, wanted, node.Cols.List(), out)
	}
	account := x.NewAccount("a sort")
	defer account.Close()
	layout := input.Cols.List()
	var shared *bound
	if len(op.Ordering) > 0 {
		shared = &bound{SortKey: op.Ordering[0], of: x.Query.Column(op.Ordering[0].Col).Type}
		defer shared.watchGroups(x, input, wanted, account)()
	}
	for _, filter := range op.Filters {
		x.Publish(filter.ID, shared)
		defer delete(x.Filters, filter.ID)
	}
	locals := exec.NewLocal(x, func() *best { return newBest(x, account, layout, op.Ordering, wanted, shared) })
	if err := x.Run(input, func(worker int, _ int64, in *vector.Batch) error { return locals.Get(worker).add(in) }); err != nil {
		return err
	}
	all := &exec.Relation{Cols: layout}
	for _, b := range locals.All() {
		all.Chunks, all.Rows, all.Bytes = append(all.Chunks, b.kept.Chunks...), all.Rows+b.kept.Rows, all.Bytes+b.kept.Bytes
	}
	return emit(x, all, op.Ordering, offset, wanted, node.Cols.List(), account, out)
}

type best struct {
	x        *exec.Context
	account  *exec.Account
	layout   operators.ColList
	ordering operators.Ordering
	wanted   int

	kept exec.Relation
	// cutoff is the keys of the rows kept by the last trim, whose last is the worst.
	cutoff []Key
	rows   []int32
	picked vector.Batch
	// first tests the first key against the bound that all the workers share. It has none if there is no key.
	first boundSieve
}

func newBest(x *exec.Context, account *exec.Account, layout operators.ColList, ordering operators.Ordering, wanted int, shared *bound) *best {
	return &best{x: x, account: account, layout: layout, ordering: ordering, wanted: wanted, first: boundSieve{bound: shared}}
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
	if err := b.hold(in); err != nil {
		return err
	}
	surplus := b.kept.Rows - b.wanted
	if surplus < b.wanted || surplus < minSurplus && b.kept.Bytes < vector.BatchBytes {
		return nil
	}
	return b.trim()
}

func (b *best) hold(in *vector.Batch) error {
	chunk, size := b.x.Retain(in)
	b.kept.Chunks, b.kept.Rows, b.kept.Bytes = append(b.kept.Chunks, chunk), b.kept.Rows+chunk.Len(), b.kept.Bytes+size
	return b.account.Grow(size)
}

func (b *best) trim() error {
	columns := make([]*vector.Vector, len(b.layout))
	parts := make([]*vector.Vector, len(b.kept.Chunks))
	for slot, t := range b.x.Types(b.layout) {
		for i, chunk := range b.kept.Chunks {
			parts[i] = chunk.Column(slot)
		}
		columns[slot] = vector.Concat(t, parts...)
	}
	all := vector.NewBatch(b.kept.Rows, columns...)
	fields, o := normalize(KeysOf(b.x, all, b.layout, b.ordering))
	kept := o.serialRows(fields, all.Len(), nil)[:b.wanted]
	b.account.Release(b.kept.Bytes)
	b.kept = exec.Relation{}
	b.picked.Pick(all, kept)
	err := b.hold(&b.picked)
	b.cutoff = KeysOf(b.x, b.kept.Chunks[0], b.layout, b.ordering)
	if len(b.cutoff) > 0 {
		b.first.tighten(b.cutoff[0].Values, b.wanted-1)
	}
	return err
}

// better returns the rows that sort before the cutoff.
func (b *best) better(list []Key, n int) []int32 {
	if len(list) == 0 {
		return nil
	}
	b.rows = vector.Resize(b.rows, n)
	worst, kept := b.wanted-1, 0
	rows := b.first.sift(list[0].Values, vector.Sequence(n), b.rows)
	compare := make([]func(i, j int) int, len(list))
	for k := 0; k < len(list) && len(rows) > 0; k++ {
		compare[k] = list[k].comparer(b.cutoff[k].Values)
	}
	for _, row := range rows {
		o := 0
		for k := 0; k < len(list) && o == 0; k++ {
			o = compare[k](int(row), worst)
		}
		b.rows[kept] = row
		kept += vector.Count(o < 0)
	}
	return b.rows[:kept]
}
