package exec

import (
	"cmp"
	"math"
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Relation is rows that an operator holds, in order.
type Relation struct {
	// Cols names the chunks' slots, where the holder needs that.
	Cols   operators.ColList
	Chunks []*vector.Batch
	Rows   int
	// Bytes is what the chunks took from an account.
	Bytes int
	// Refill, if set, replaces the rows once their one reader has given them all. No rows mark the end.
	Refill func() error
	// Spilled, if set, has the rows in place of Chunks.
	Spilled *Rows
}

// InOrder returns the relation of some chunks, which it sorts by their sequence numbers.
func InOrder(all []Chunk) *Relation {
	slices.SortStableFunc(all, func(a, b Chunk) int { return cmp.Compare(a.Seq, b.Seq) })
	r := &Relation{Chunks: make([]*vector.Batch, len(all))}
	for i, chunk := range all {
		r.Chunks[i] = chunk.Batch
		r.Rows = r.Rows + chunk.Batch.Len()
		r.Bytes = r.Bytes + chunk.Bytes
	}
	return r
}

// Collect runs a node and holds its rows.
func (x *Context) Collect(node *operators.PlanNode, account *Account) (*Relation, error) {
	c := x.NewCollector(account)
	if err := x.Run(node, c.Add); err != nil {
		return nil, err
	}
	r := c.Finish()
	r.Cols = node.Cols.List()
	return r, nil
}

// Shelve is Collect for rows that will only be emitted, and so may be spilled.
func (x *Context) Shelve(node *operators.PlanNode, account *Account) (*Relation, error) {
	s := x.NewStore(account)
	if err := x.Run(node, s.Add); err != nil {
		return nil, err
	}
	return s.relation(node)
}

// Flatten turns a relation, which it empties, into one batch with columns of the given types.
func (x *Context) Flatten(r *Relation, columns []types.Type, account *Account) (*vector.Batch, error) {
	if r.Rows >= math.MaxInt32 {
		return nil, types.Errorf(types.LimitExceeded, "%s cannot hold more than %d rows", account.owner, math.MaxInt32-1)
	}
	if len(r.Chunks) == 1 {
		return r.Chunks[0], nil
	}
	// Few rows are not worth a goroutine.
	parallel := x.Parallel
	if r.Rows < minMorselRows {
		parallel = Serially
	}
	plans := make([]*vector.Concatenation, len(columns))
	err := parallel(len(columns), func(_, slot int) error {
		parts := make([]*vector.Vector, len(r.Chunks))
		for i, chunk := range r.Chunks {
			parts[i] = chunk.Column(slot)
		}
		plans[slot] = vector.NewConcatenation(columns[slot], parts)
		if err := account.Grow(plans[slot].Size()); err != nil {
			return err
		}
		plans[slot].Allocate()
		return nil
	})
	if err != nil {
		return nil, err
	}
	starts := x.morsels(r)
	err = parallel(len(starts)-1, func(_, task int) error {
		for _, plan := range plans {
			for i := starts[task]; i < starts[task+1]; i++ {
				plan.Copy(i)
			}
		}
		return nil
	})
	vectors := make([]*vector.Vector, len(plans))
	for slot, plan := range plans {
		vectors[slot] = plan.Vector()
	}
	account.Release(r.Bytes)
	r.Chunks, r.Bytes = nil, 0
	return vector.NewBatch(r.Rows, vectors...), err
}

// Serially is Context.Parallel on the calling goroutine alone.
func Serially(tasks int, run func(worker, task int) error) error {
	for task := range tasks {
		if err := run(0, task); err != nil {
			return err
		}
	}
	return nil
}

// morsels returns the first chunk of each morsel, and then the number of chunks.
func (x *Context) morsels(r *Relation) []int {
	var starts []int
	room := 0
	for i, chunk := range r.Chunks {
		if room <= 0 {
			starts, room = append(starts, i), x.MorselRows(r.Rows)
		}
		room -= chunk.Len()
	}
	return append(starts, len(r.Chunks))
}

// Emit pushes a relation's rows, in order.
func (x *Context) Emit(r *Relation, out Sink) error {
	if r.Spilled != nil {
		return x.Give(r.Spilled, out)
	}
	if len(r.Chunks) == 1 {
		if err := x.Check(); err != nil {
			return err
		}
		return out(0, 0, r.Chunks[0])
	}
	starts := x.morsels(r)
	return x.Parallel(len(starts)-1, func(worker, task int) error {
		for _, chunk := range r.Chunks[starts[task]:starts[task+1]] {
			if err := x.Check(); err != nil {
				return err
			}
			if err := out(worker, int64(task), chunk); err != nil {
				return err
			}
		}
		return nil
	})
}

// EmitRows pushes chosen rows and slots of a batch of any size, in the order given.
func (x *Context) EmitRows(from *vector.Batch, slots []int, rows []int32, out Sink) error {
	batches := NewLocal[vector.Batch](x, nil)
	return x.EachBatch(len(rows), func(worker int, seq int64, start, end int) error {
		batch := batches.Get(worker)
		batch.Reset(end-start, len(slots))
		batch.Take(from, slots, rows[start:end])
		return out(worker, seq, batch)
	})
}
