package engine

import (
	"context"
	"maps"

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
// on, except that workers may call Context, Slots, Input and Reserve.
type Task struct {
	Query *operators.Query
	Node  *operators.PlanNode

	x       *exec.Context
	out     exec.Sink
	account *exec.Account
	// seq follows every sequence number given so far, which keeps the rows in the order of the calls.
	seq int64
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
	node, collector := t.Node.Inputs[input], t.x.NewCollector(t.account)
	if err := t.x.Run(node, t.x.Extend(node.Cols.List(), computed, collector.Add)); err != nil {
		return nil, err
	}
	columns := t.x.Types(node.Cols.List())
	for _, s := range computed {
		columns = append(columns, s.Type)
	}
	return t.x.Flatten(collector.Finish(), columns, t.account)
}

// Stream runs an input in parallel. It calls newWorker on each goroutine that takes part, and gives
// that goroutine's batches to the function returned. They have from 1 to vector.BatchRows rows and
// are valid during the call. What the workers emit keeps the input's order.
func (t *Task) Stream(input int, newWorker func(emit Emit) func(batch *vector.Batch) error) error {
	type worker struct {
		take      func(*vector.Batch) error
		seq, last int64
		piece     vector.Batch
	}
	workers := exec.NewLocal[worker](t.x, nil)
	err := t.x.Run(t.Node.Inputs[input], func(id int, seq int64, batch *vector.Batch) (err error) {
		defer blame.Panic(&err, "operator", t.Node.Op.Def().Name)
		w := workers.Get(id)
		if w.take == nil {
			w.take = newWorker(func(rows *vector.Batch) error { return t.give(id, w.seq, rows, &w.piece) })
		}
		w.seq, w.last = t.seq+seq, max(w.last, t.seq+seq)
		return w.take(batch)
	})
	for _, w := range workers.All() {
		t.seq = max(t.seq, w.last+1)
	}
	return err
}

// Emit gives rows that follow all those given so far.
func (t *Task) Emit(batch *vector.Batch) error {
	t.seq++
	return t.give(0, t.seq-1, batch, new(vector.Batch))
}

// give cuts a batch into pieces of the size that a Sink takes.
func (t *Task) give(worker int, seq int64, batch, piece *vector.Batch) error {
	if want := t.Node.Cols.Len(); batch.Width() != want {
		return wrongWidth(t.Node, batch.Width())
	}
	for start := 0; start < batch.Len(); start += vector.BatchRows {
		rows := batch
		if batch.Len() > vector.BatchRows {
			rows = piece
			piece.Cut(batch, start, min(start+vector.BatchRows, batch.Len()))
		}
		if err := t.out(worker, seq, rows); err != nil {
			return err
		}
	}
	return t.x.Check()
}

func wrongWidth(node *operators.PlanNode, width int) error {
	return types.Errorf(types.InternalError, "%s gave a batch of %d columns, and the plan reads %d of it", node.Op.Def().Name, width, node.Cols.Len())
}

// registryWith returns the built-in operators with those added or put in their place.
func registryWith(added map[*operators.Def]Operator) exec.Registry {
	if len(added) == 0 {
		return builtinOperators
	}
	registry := maps.Clone(builtinOperators)
	for def, run := range added {
		registry[def] = func(x *exec.Context, node *operators.PlanNode, out exec.Sink) (err error) {
			defer blame.Panic(&err, "operator", def.Name)
			t := &Task{Query: x.Query, Node: node, x: x, out: out, account: x.NewAccount(def.Name)}
			defer t.account.Close()
			return run(t)
		}
	}
	return registry
}
