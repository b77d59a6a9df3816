package lookup

import (
	"slices"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// mostWindowRows is how many rows a worker holds back, at most, for enough keys to fill its requests.
const mostWindowRows = 16 * vector.BatchRows

type join struct {
	*cache
	pairing *pairing
	op      *physical.LookupJoin
	out     exec.Sink
	// matchless is set when a conjunct without columns rules out every match.
	matchless bool
}

// Join implements physical.LookupJoin.
func Join(x *exec.Context, node *operators.PlanNode, out exec.Sink) error {
	op := node.Op.(*physical.LookupJoin)
	j := &join{op: op, out: out, pairing: newPairing(x, node, op.Join, op.Cols, op.Residual), matchless: neverTrue(op.Residual, x.Given)}
	fetched := j.pairing.fetched

	s := newRequester(x, op.Table, fetched, op.Key, op.Sent, op.Conds)
	defer s.report(node)
	j.cache = newCache(s, op.Key, fetched.List())
	defer func() {
		j.close()
		// So far every row with a key has counted as a hit.
		s.hits.Store(max(s.hits.Load()-s.keys.Load(), 0))
	}()
	windows := exec.NewLocal(x, j.newWindow)
	take := func(worker int, seq int64, batch *vector.Batch) error {
		return windows.Get(worker).take(worker, seq, batch)
	}
	if op.Ordered {
		take = inGrowingParts(x, take)
	}
	if err := x.Run(node.Inputs[0], take); err != nil {
		return err
	}
	// What the workers have left goes out together, in fuller requests.
	last := j.newWindow()
	for _, w := range windows.All() {
		last.absorb(w)
	}
	return last.flush(0)
}

// firstPartRows is how many rows a worker looks up before it first gives any.
const firstPartRows = 16

// inGrowingParts hands a worker's first rows to take in small batches, so that a limit above can
// stop a join before it has looked up a whole batch.
func inGrowingParts(x *exec.Context, take exec.Sink) exec.Sink {
	type parts struct {
		rows int
		part vector.Batch
	}
	workers := exec.NewLocal(x, func() *parts { return &parts{rows: firstPartRows} })
	return func(worker int, seq int64, batch *vector.Batch) error {
		p := workers.Get(worker)
		for start := 0; start < batch.Len(); {
			end := min(start+p.rows, batch.Len())
			p.part.Cut(batch, start, end)
			if err := take(worker, seq, &p.part); err != nil {
				return err
			}
			p.rows = min(p.rows+end-start, vector.BatchRows)
			start = end
		}
		return nil
	}
}

// window holds a worker's rows until their keys are worth asking for.
type window struct {
	*join
	gate    *eval.Filter
	values  *eval.Program
	gated   vector.Batch
	matcher *matcher

	chunks      []chunk
	distinct    *keys.Table
	rows, bytes int
	seq         int64
}

// chunk is a batch of the stream. Each row has the number of its key, or -1 if it fails the gate.
type chunk struct {
	rows    *vector.Batch
	numbers []int32
}

func (j *join) newWindow() *window {
	in := j.x.Input(j.pairing.streamCols)
	return &window{join: j, gate: eval.NewFilter(in, j.op.Gate), values: eval.NewProgram(in, j.op.Values...), matcher: j.pairing.newMatcher(), distinct: j.newKeyTable()}
}

func (j *join) newKeyTable() *keys.Table {
	columns := make([]types.Type, len(j.op.Values))
	for i, value := range j.op.Values {
		columns[i] = value.Type
	}
	return keys.NewTable(columns, keys.Forecast{})
}

func (w *window) take(worker int, seq int64, batch *vector.Batch) error {
	numbers := slices.Repeat([]int32{-1}, batch.Len())
	passed, err := w.gate.Select(batch)
	if err != nil {
		return err
	}
	if len(passed) > 0 && !w.matchless {
		w.gated.Pick(batch, passed)
		values, err := w.values.Eval(&w.gated)
		if err != nil {
			return err
		}
		for i, number := range w.distinct.Insert(values, len(passed)) {
			numbers[passed[i]] = number
		}
	}
	kept, size := w.x.Retain(batch)
	w.chunks, w.rows, w.bytes, w.seq = append(w.chunks, chunk{kept, numbers}), w.rows+batch.Len(), w.bytes+size, max(w.seq, seq)
	if err := w.account.Grow(size); err != nil {
		return err
	}
	if w.op.Ordered {
		w.seq = seq
		return w.flush(worker)
	}
	if w.distinct.Len() < w.windowKeys && w.rows < mostWindowRows && int64(w.bytes*w.x.Threads) < w.x.Claim.Limit()/memoryShare {
		return nil
	}
	return w.flush(worker)
}

// absorb takes over another window's rows.
func (w *window) absorb(other *window) {
	renumbered := insertAll(w.distinct, other.distinct.Keys())
	for _, c := range other.chunks {
		for i, number := range c.numbers {
			if number >= 0 {
				c.numbers[i] = renumbered[number]
			}
		}
	}
	w.chunks, w.bytes, w.seq = append(w.chunks, other.chunks...), w.bytes+other.bytes, max(w.seq, other.seq)
}

// flush looks up the window's keys, and gives its rows.
func (w *window) flush(worker int) error {
	if len(w.chunks) == 0 {
		return nil
	}
	f, err := w.find(w.distinct.Keys())
	if err != nil {
		return err
	}
	chunks := w.chunks
	defer w.account.Release(w.bytes + f.bytes)
	w.chunks, w.distinct, w.rows, w.bytes = nil, w.newKeyTable(), 0, 0
	for _, c := range chunks {
		w.hits.Add(f.asked(c.numbers))
		if err := w.matcher.run(c, f, func(batch *vector.Batch) error { return w.out(worker, w.seq, batch) }); err != nil {
			return err
		}
	}
	return nil
}
