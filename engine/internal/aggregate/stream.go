package aggregate

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/engine/internal/sorting"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// maxSeqBits is how many streaming aggregates may be stacked before sequence numbers could overflow.
const maxSeqBits = 16

// Stream implements physical.StreamAggregate.
//
// Workers group their morsels independently. A morsel's first and last groups, its edges, may go on
// in its neighbours, so they are set aside and stitched together at the end. The inner groups of
// morsel m are given as 2m+1, which leaves the even numbers to put the edges in their places.
func Stream(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	op := node.Op.(*physical.StreamAggregate)
	p := newPlan(x, node.Inputs[0], op.Aggs, node.Cols)
	keyCols := op.Keys.Cols().List()
	if len(p.distinct) > 0 || x.SeqBits >= maxSeqBits {
		return p.runHashedAndSort(node, op.Keys, out)
	}
	x.SeqBits++
	defer func() { x.SeqBits-- }()
	s := &streaming{plan: p, keyTypes: x.Types(keyCols), keySlots: x.Slots(p.layout, keyCols), out: p.arrange(keyCols, node.Cols.List(), out)}
	account := x.NewAccount("an aggregate")
	defer account.Close()
	workers := exec.NewLocal(x, s.newWorker)
	err := x.Run(node.Inputs[0], func(worker int, seq int64, batch *vector.Batch) error {
		w := workers.Get(worker)
		if err := w.add(worker, seq, batch); err != nil {
			return err
		}
		// Stitching copies the edges.
		return account.Track(&w.charged, 2*(w.open.totals.size()+w.edges.totals.size()))
	})
	// Even a consumer that has enough needs the edges that are ordered before what it has.
	if err != nil && !errors.Is(err, exec.ErrEnough) {
		return err
	}
	return cmp.Or(s.stitch(workers.All()), err)
}

func (p *plan) runHashedAndSort(node *operators.PlanNode, ordering operators.Ordering, out exec.Sink) error {
	keyCols := ordering.Cols().List()
	cols := ordering.Cols().Union(p.cols().Set())
	groups := exec.NodeOf(cols, int(node.Rows), func(in exec.Sink) error { return p.runHashed(node, keyCols, p.arrange(keyCols, cols.List(), in)) })
	return sorting.Input(p.x, groups, ordering, 0, math.MaxInt, node.Cols.List(), out)
}

type streaming struct {
	*plan
	keyTypes []types.Type
	keySlots []int
	out      exec.Sink
}

// runs is a list of groups whose keys may repeat.
type runs struct {
	stored []*vector.Builder
	keys   []*vector.Vector
	totals *totals
	buf    vector.Buffer
}

func (s *streaming) newRuns() *runs {
	r := &runs{totals: s.newTotals()}
	for _, t := range s.keyTypes {
		column := vector.NewBuilder(t)
		r.stored = append(r.stored, column)
		r.keys = append(r.keys, column.View())
	}
	return r
}

func (r *runs) len() int { return r.totals.groups }

func (r *runs) reset() {
	r.totals.reset()
	for _, column := range r.stored {
		column.Reset()
	}
}

func (r *runs) storeKeys(columns []*vector.Vector, rows []int32) {
	for i, v := range columns {
		r.stored[i].AppendVector(r.buf.Gather(v, rows))
	}
}

// take adds one group of other at the end, or merges it into the last one.
func (r *runs) take(other *runs, id int, intoLast bool) error {
	from, to := []int32{int32(id)}, r.len()-1
	if !intoLast {
		to++
		r.storeKeys(other.keys, from)
	}
	return r.totals.merge(other.totals, from, []int32{int32(to)}, to+1)
}

type streamWorker struct {
	*streaming
	feeder *feeder
	// open holds, between batches, the last group so far of the morsel seq.
	open, spare *runs
	seq         int64
	pastFirst   bool
	// edgeSeqs orders the edges: 2m for the first group of morsel m, and 2m+1 for the last.
	edges    *runs
	edgeSeqs []int64
	charged  int

	matcher     keys.Matcher
	finisher    finisher
	columns     []*vector.Vector
	ids, starts []int32
}

func (s *streaming) newWorker() *streamWorker {
	return &streamWorker{streaming: s, feeder: s.newFeeder(), open: s.newRuns(), spare: s.newRuns(), edges: s.newRuns()}
}

// setAside makes an edge of the first open group.
func (w *streamWorker) setAside() error {
	w.edgeSeqs = append(w.edgeSeqs, 2*w.seq+int64(vector.Count(w.pastFirst)))
	w.pastFirst = true
	return w.edges.take(w.open, 0, false)
}

func (w *streamWorker) endMorsel() (err error) {
	if w.open.len() > 0 {
		err = w.setAside()
	}
	w.open.reset()
	w.pastFirst = false
	return err
}

func (w *streamWorker) add(worker int, seq int64, batch *vector.Batch) error {
	if seq != w.seq {
		if err := w.endMorsel(); err != nil {
			return err
		}
		w.seq = seq
	}
	groups := w.number(batch)
	if err := w.feeder.add(w.open.totals, batch, w.ids, groups); err != nil || groups == 1 {
		return err
	}
	start := 0
	if !w.pastFirst {
		if err := w.setAside(); err != nil {
			return err
		}
		start = 1
	}
	closed := w.open
	w.spare.reset()
	w.open, w.spare = w.spare, closed
	if err := w.open.take(closed, groups-1, false); err != nil || start == groups-1 {
		return err
	}
	finished, err := w.finisher.finish(closed.keys, closed.totals, start, groups-1)
	if err != nil {
		return err
	}
	return w.out(worker, 2*seq+1, finished)
}

// number sets ids to each row's group, stores the keys of the new groups, and returns how many are open.
func (w *streamWorker) number(batch *vector.Batch) int {
	w.columns = w.columns[:0]
	for _, slot := range w.keySlots {
		w.columns = append(w.columns, batch.Column(slot))
		batch.Column(slot).Prefetch()
	}
	w.ids, w.starts = vector.Resize(w.ids, batch.Len()), vector.Resize(w.starts, batch.Len())
	carried := w.open.len()
	fresh := vector.Count(carried == 0 || !keys.EqualRows(w.columns, 0, w.open.keys, 0))
	w.ids[0], w.starts[0] = int32(carried+fresh-1), 0
	changes := w.matcher.Changes(w.columns, 1, batch.Len())
	ids, starts := w.ids[1:][:len(changes)], w.starts
	for i, changed := range changes {
		starts[fresh] = int32(i + 1)
		fresh += vector.Count(changed)
		ids[i] = int32(carried + fresh - 1)
	}
	w.open.storeKeys(w.columns, starts[:fresh])
	return carried + fresh
}

func (s *streaming) stitch(workers []*streamWorker) error {
	type edge struct {
		of  *runs
		id  int
		seq int64
	}
	var edges []edge
	for _, w := range workers {
		if err := w.endMorsel(); err != nil {
			return err
		}
		for id, seq := range w.edgeSeqs {
			edges = append(edges, edge{w.edges, id, seq})
		}
	}
	slices.SortStableFunc(edges, func(a, b edge) int { return cmp.Compare(a.seq, b.seq) })
	whole := s.newRuns()
	var seqs []int64
	for _, e := range edges {
		continues := whole.len() > 0 && keys.EqualRows(e.of.keys, e.id, whole.keys, whole.len()-1)
		if !continues {
			seqs = append(seqs, (e.seq+1)&^1)
		}
		if err := whole.take(e.of, e.id, continues); err != nil {
			return err
		}
	}
	var f finisher
	for id, seq := range seqs {
		batch, err := f.finish(whole.keys, whole.totals, id, id+1)
		if err != nil {
			return err
		}
		if err := s.out(0, seq, batch); err != nil {
			return err
		}
	}
	return nil
}
