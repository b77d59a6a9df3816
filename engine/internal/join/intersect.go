package join

import (
	"cmp"
	"slices"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/engine/internal/sorting"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// intersection is an IntersectJoin whose build sides are ready.
type intersection struct {
	x   *exec.Context
	op  *physical.IntersectJoin
	out exec.Sink
	// cols are the columns that are tested or given. StreamSlots places them in the stream's batches.
	streamCols, cols operators.ColList
	streamSlots      []int
	lists            []*adjacency
}

// adjacency is one build side. Each key leads to a run of its rows, in the order of their shared values.
type adjacency struct {
	*join
	sortedChains
	shared []int64
	slots  []int
}

// Intersect implements physical.IntersectJoin.
func Intersect(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	op, stream := node.Op.(*physical.IntersectJoin), node.Inputs[0]
	s := &intersection{x: x, op: op, streamCols: stream.Cols.List(), cols: node.Cols.Union(op.Residual.Cols()).List()}
	s.streamSlots = exec.Find(s.streamCols, s.cols)
	s.out = x.Rearrange(x.Slots(s.cols, node.Cols.List()), out)
	account := x.NewAccount("a join")
	defer account.Close()

	var numbering *keys.Table
	if t := x.Query.Column(op.Shared[0]).Type; t.Storage() != types.AsInt {
		numbering = keys.NewTable([]types.Type{t}, keys.Forecast{})
	}
	for i, build := range node.Inputs[1:] {
		pair := &operators.PlanNode{Inputs: []*operators.PlanNode{stream, build}, Cols: s.cols.Set().Add(op.Shared[i]).Intersect(build.Cols)}
		a := &adjacency{join: newJoin(x, pair, &physical.HashJoin{Keys: op.Keys[i], Build: physical.Right}, nil)}
		a.account, a.inMemory = account, true
		if err := a.prepareBuildSide((*buildKeys).index); err != nil || a.index == nil {
			return err
		}
		if err := a.sortBy(op.Shared[i], numbering); err != nil || len(a.rows) == 0 {
			return err
		}
		a.slots = exec.Find(a.buildCols, s.cols)
		s.lists = append(s.lists, a)
	}

	workers := exec.NewLocal(x, s.newIntersector)
	return x.Run(stream, func(worker int, seq int64, batch *vector.Batch) error {
		return workers.Get(worker).run(worker, seq, batch)
	})
}

// sortBy sorts the chains by a column of integers or, if numbering is set, by the numbers that it gives.
func (a *adjacency) sortBy(col operators.ColID, numbering *keys.Table) error {
	values := a.buildRows.Column(slices.Index(a.buildCols, col))
	if err := a.account.Grow(2 * 8 * a.size); err != nil {
		return err
	}
	numbers := make([]int64, a.size)
	if numbering == nil {
		values.CopyInts(numbers)
	}
	for start := 0; numbering != nil && start < a.size; start += vector.BatchRows {
		part := values.Slice(start, min(start+vector.BatchRows, a.size))
		for i, number := range numbering.Insert([]*vector.Vector{part}, part.Len()) {
			numbers[start+i] = int64(number)
		}
	}
	var err error
	a.sortedChains, err = a.sortChains([]sorting.Key{{Values: vector.FromInts(types.Int64, numbers, nil)}}, values)
	a.shared = a.arrange(numbers, 1)
	return err
}

// intersector is one worker's part of an intersection.
type intersector struct {
	*intersection
	programs []*eval.Program
	finders  []finder
	residual *eval.Filter

	worker int
	seq    int64
	in     *vector.Batch
	// found has each list's run for each row of the batch. Open is what is left of those of one
	// row, and equal the part of each that has the value at hand.
	found       [][]run
	open, equal []run
	// The results so far are rows of the stream, each with a row of every list.
	streamRows    []int32
	listRows      [][]int32
	chosen        []int32
	batch, passed vector.Batch
}

func (s *intersection) newIntersector() *intersector {
	n := len(s.lists)
	w := &intersector{
		intersection: s, residual: eval.NewFilter(s.x.Input(s.cols), s.op.Residual),
		found: make([][]run, n), open: make([]run, n), equal: make([]run, n), listRows: make([][]int32, n), chosen: make([]int32, n),
	}
	for i, a := range s.lists {
		var scalars []*operators.Scalar
		for _, key := range s.op.Keys[i] {
			scalars = append(scalars, key.Left)
		}
		w.programs = append(w.programs, eval.NewProgram(s.x.Input(s.streamCols), scalars...))
		w.finders = append(w.finders, a.index.newFinder())
	}
	return w
}

func (w *intersector) run(worker int, seq int64, in *vector.Batch) error {
	w.worker, w.seq, w.in = worker, seq, in
	for i, a := range w.lists {
		columns, err := w.programs[i].Eval(in)
		if err != nil {
			return err
		}
		w.found[i] = vector.Resize(w.found[i], in.Len())
		clear(w.found[i])
		rows, heads := w.finders[i](columns, in.Len(), true)
		for at, row := range rows {
			w.found[i][row] = a.runs[heads[at]]
		}
	}
	for row := range in.Len() {
		if err := w.intersect(int32(row)); err != nil {
			return err
		}
	}
	return w.flush()
}

// checkedRun is the length from which one intersection is worth a check for cancellation.
const checkedRun = 1 << 10

// intersect goes through the shortest of a row's runs, and gallops after it in the others.
func (w *intersector) intersect(row int32) error {
	lead := 0
	for i := range w.open {
		w.open[i] = w.found[i][row]
		if w.open[i].end-w.open[i].start < w.open[lead].end-w.open[lead].start {
			lead = i
		}
	}
	leading := w.lists[lead].shared
	if w.open[lead].end-w.open[lead].start >= checkedRun {
		if err := w.x.Check(); err != nil {
			return err
		}
	}
	for r := &w.open[lead]; r.start < r.end; {
		x, inAll := leading[r.start], true
		for i := 0; i < len(w.open) && inAll; i++ {
			open, shared := &w.open[i], w.lists[i].shared
			if shared[open.start] < x {
				open.start = gallop(shared, *open, x)
			}
			if open.start == open.end {
				return nil
			}
			inAll = shared[open.start] == x
		}
		if !inAll {
			r.start++
			continue
		}
		ended := false
		for i := range w.open {
			open, shared := &w.open[i], w.lists[i].shared
			w.equal[i].start = open.start
			for open.start < open.end && shared[open.start] == x {
				open.start++
			}
			w.equal[i].end = open.start
			ended = ended || open.start == open.end
		}
		if err := w.combine(row, 0); err != nil || ended {
			return err
		}
	}
	return nil
}

// combine adds a result for each choice of one of the equal rows of each list, from some list on.
func (w *intersector) combine(row int32, list int) error {
	if list == len(w.lists) {
		w.streamRows = append(w.streamRows, row)
		for i, chosen := range w.chosen {
			w.listRows[i] = append(w.listRows[i], chosen)
		}
		if len(w.streamRows) == vector.BatchRows {
			return cmp.Or(w.x.Check(), w.flush())
		}
		return nil
	}
	for _, w.chosen[list] = range w.lists[list].rows[w.equal[list].start:w.equal[list].end] {
		if err := w.combine(row, list+1); err != nil {
			return err
		}
	}
	return nil
}

func (w *intersector) flush() error {
	if len(w.streamRows) == 0 {
		return nil
	}
	w.batch.Reset(len(w.streamRows), len(w.cols))
	w.batch.Take(w.in, w.streamSlots, w.streamRows)
	w.streamRows = w.streamRows[:0]
	for i, a := range w.lists {
		w.batch.Take(a.buildRows, a.slots, w.listRows[i])
		w.listRows[i] = w.listRows[i][:0]
	}
	rows, err := w.residual.Select(&w.batch)
	if err != nil || len(rows) == 0 {
		return err
	}
	w.passed.Pick(&w.batch, rows)
	return w.out(w.worker, w.seq, &w.passed)
}
