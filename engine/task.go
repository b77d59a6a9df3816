package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/internal/blame"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Operator runs one node of a plan to its end. It returns any error from the Task's methods, and
// from an Emit, as it is: that is also how a LIMIT above stops it.
//
// The slots of a batch, taken or given, hold the Cols of the node that gives it, in ascending order.
type Operator func(t *Task) error

// Emit gives a batch of any size to the operator above. The batch may be reused once it returns.
type Emit func(batch *vector.Batch) error

// Task is one run of an Operator. Its methods are for the goroutine that the Operator was called
// on, except that workers may call Context, Slots, Input, Reserve, NewKeyTable and NewFilter.
type Task struct {
	Query *operators.Query
	Node  *operators.PlanNode

	x       *exec.Context
	out     exec.Sink
	account *exec.Account
	// seq follows every sequence number given so far, which keeps the rows in the order of the calls.
	seq int64
	// cleanups run when the Operator has returned.
	cleanups []func()
}

func (t *Task) close() {
	for _, cleanup := range t.cleanups {
		cleanup()
	}
	t.account.Close()
}

// Context ends when the query is canceled. Collect, Stream and every Emit check it.
func (t *Task) Context() context.Context { return t.x.Ctx }

// Slots returns the slot in an input's batches of each of cols, or -1, as vector.Batch.Take wants them.
func (t *Task) Slots(input int, cols operators.ColSet) []int {
	return exec.Find(t.Node.Inputs[input].Cols.List(), cols.List())
}

// Input describes batches of some columns to eval.NewProgram and eval.NewFilter.
func (t *Task) Input(cols operators.ColSet) eval.Input { return t.x.Input(cols.List()) }

// Reserve counts bytes towards the memory limit until the Operator returns, and fails over it.
func (t *Task) Reserve(bytes int) error { return t.account.Grow(bytes) }

// Collect runs an input and returns all its rows, in order, as one batch that workers may share.
// A column for each of computed follows the input's own. The batch counts towards the memory limit.
func (t *Task) Collect(input int, computed ...*operators.Scalar) (*vector.Batch, error) {
	return t.collect(t.Node.Inputs[input], computed, t.account)
}

func (t *Task) collect(node *operators.PlanNode, computed []*operators.Scalar, account *exec.Account) (*vector.Batch, error) {
	cols, collector := node.Cols.List(), t.x.NewCollector(account)
	if err := t.x.Run(node, t.x.Extend(cols, computed, collector.Add)); err != nil {
		return nil, err
	}
	columns := t.x.Types(cols)
	for _, s := range computed {
		columns = append(columns, s.Type)
	}
	return t.x.Flatten(collector.Finish(), columns, account)
}

// Worker is one goroutine's part in reading an input.
type Worker struct {
	// Take is given batches of 1 to vector.BatchRows rows, each valid during the call.
	Take func(batch *vector.Batch) error
	// Finish, if set, is called once the whole input has been taken, in parallel with the other workers'.
	// What it emits follows all that any Take emitted.
	Finish func() error
}

// Stream is StreamWorkers for workers that have only a Take.
func (t *Task) Stream(input int, newWorker func(emit Emit) func(batch *vector.Batch) error) error {
	return t.StreamWorkers(input, func(emit Emit) Worker { return Worker{Take: newWorker(emit)} })
}

// StreamWorkers runs an input in parallel. It calls newWorker on each goroutine that takes part, and
// gives that goroutine's batches to the Worker. What they emit keeps the input's order.
func (t *Task) StreamWorkers(input int, newWorker func(emit Emit) Worker) error {
	type running struct {
		Worker
		emitter
		lastSeq int64
	}
	workers := exec.NewLocal[running](t.x, nil)
	err := t.x.Run(t.Node.Inputs[input], func(id int, seq int64, batch *vector.Batch) (err error) {
		defer blame.Panic(&err, "operator", t.Node.Op.Def().Name)
		w := workers.Get(id)
		w.task, w.worker, w.seq = t, id, t.seq+seq
		w.lastSeq = max(w.lastSeq, w.seq)
		if w.Take == nil {
			w.Worker = newWorker(w.emit)
		}
		return w.Take(batch)
	})
	for _, w := range workers.All() {
		t.seq = max(t.seq, w.lastSeq+1)
	}
	if err != nil {
		return err
	}

	unfinished := slices.DeleteFunc(workers.All(), func(w *running) bool { return w.Finish == nil })
	return t.parallel(len(unfinished), func(job int, e emitter) error {
		unfinished[job].emitter = e
		return unfinished[job].Finish()
	})
}

// Parallel runs jobs on as many goroutines as the query may use. What they emit is in the order of
// the jobs, and follows all the rows given so far.
func (t *Task) Parallel(jobs int, run func(job int, emit Emit) error) error {
	return t.parallel(jobs, func(job int, e emitter) error { return run(job, e.emit) })
}

func (t *Task) parallel(jobs int, run func(job int, e emitter) error) error {
	first := t.seq
	t.seq += int64(jobs)
	return t.x.Parallel(jobs, func(worker, job int) (err error) {
		defer blame.Panic(&err, "operator", t.Node.Op.Def().Name)
		return run(job, emitter{task: t, worker: worker, seq: first + int64(job)})
	})
}

// Emit gives rows that follow all those given so far. The operators above take a large batch in parallel.
func (t *Task) Emit(batch *vector.Batch) error {
	if err := t.checkWidth(batch.Width()); err != nil || batch.Len() == 0 {
		return cmp.Or(err, t.x.Check())
	}
	if batch.Len() <= t.x.BatchRows() {
		t.seq++
		return t.out(0, t.seq-1, batch)
	}
	// Workers can share a batch only once its columns have been gathered.
	for slot := range batch.Width() {
		batch.Column(slot)
	}
	pieces := exec.NewLocal[vector.Batch](t.x, nil)
	return t.eachBatch(batch.Len(), func(worker, start, end int) *vector.Batch {
		pieces.Get(worker).Cut(batch, start, end)
		return pieces.Get(worker)
	})
}

// EmitRows is Emit for chosen rows, in the order given, of a batch that workers may share. Slots says
// where in it each of the node's columns is. Columns are gathered in parallel, and only if they are read.
func (t *Task) EmitRows(from *vector.Batch, slots []int, rows []int32) error {
	if err := t.checkWidth(len(slots)); err != nil {
		return err
	}
	pieces := exec.NewLocal[vector.Batch](t.x, nil)
	return t.eachBatch(len(rows), func(worker, start, end int) *vector.Batch {
		piece := pieces.Get(worker)
		piece.Reset(end-start, len(slots))
		piece.Take(from, slots, rows[start:end])
		return piece
	})
}

// eachBatch gives that many rows in parallel. Piece returns those from start to end.
func (t *Task) eachBatch(rows int, piece func(worker, start, end int) *vector.Batch) error {
	first := t.seq
	t.seq += int64(rows/t.x.MorselRows(rows) + 1)
	return t.x.EachBatch(rows, func(worker int, seq int64, start, end int) error {
		return t.out(worker, first+seq, piece(worker, start, end))
	})
}

// emitter is where one worker's rows go at present.
type emitter struct {
	task   *Task
	worker int
	seq    int64
	piece  vector.Batch
}

// emit cuts a batch into pieces of the size that a Sink takes.
func (e *emitter) emit(batch *vector.Batch) error {
	if err := e.task.checkWidth(batch.Width()); err != nil {
		return err
	}
	for start := 0; start < batch.Len(); start += vector.BatchRows {
		rows := batch
		if batch.Len() > vector.BatchRows {
			rows = &e.piece
			rows.Cut(batch, start, min(start+vector.BatchRows, batch.Len()))
		}
		if err := e.task.out(e.worker, e.seq, rows); err != nil {
			return err
		}
	}
	return e.task.x.Check()
}

func (t *Task) checkWidth(width int) error {
	if want := t.Node.Cols.Len(); width != want {
		return types.Errorf(types.InternalError, "%s gave a batch of %d columns, and the plan reads %d of it", t.Node.Op.Def().Name, width, want)
	}
	return nil
}
