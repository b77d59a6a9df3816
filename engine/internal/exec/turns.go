package exec

import (
	"cmp"
	"sync"

	"github.com/riffle/riffle/vector"
)

// turns passes on the batches of parallel tasks in the order of the tasks, and holds only a few.
// Parallel tells it what the workers do. A nil one does nothing.
type turns struct {
	give func(*vector.Batch) error
	x    *Context

	mutex   sync.Mutex
	changed sync.Cond
	// running has each worker's task, and current is the first task that has not ended.
	running []int
	current int
	ended   map[int]bool
	waiting map[int][]Chunk
	// queued counts the bytes that wait, and room is the most that may.
	queued, room int
	failure      error
}

// TakeTurns returns a sink for the root of a plan. It hands copies of its batches to give, one call at a time.
func (x *Context) TakeTurns(give func(*vector.Batch) error) Sink {
	const roomPerThread = 4 << 20
	t := &turns{
		give: give, x: x, room: min(roomPerThread*x.Threads, 2*x.Buffers()),
		running: make([]int, x.Threads), ended: map[int]bool{}, waiting: map[int][]Chunk{},
	}
	t.changed.L, x.turns = &t.mutex, t
	return t.add
}

func (t *turns) add(worker int, _ int64, batch *vector.Batch) (err error) {
	kept, size := t.x.Retain(batch)
	// The reader may keep every worker waiting for as long as it likes.
	t.x.Leader.Blocked(func() {
		t.mutex.Lock()
		defer t.mutex.Unlock()
		task := t.running[worker]
		for t.failure == nil && task != t.current && t.queued >= t.room {
			t.changed.Wait()
		}
		if task == t.current {
			t.pass(kept)
		} else {
			t.waiting[task], t.queued = append(t.waiting[task], Chunk{Batch: kept, Bytes: size}), t.queued+size
		}
		err = t.failure
	})
	return err
}

// pass gives a batch, in pieces if its values are long.
func (t *turns) pass(batch *vector.Batch) {
	fit := vector.RowsThatFit(AllColumns(batch, nil))
	for start := 0; start < batch.Len() && t.failure == nil; start += fit {
		piece := batch
		if fit < batch.Len() {
			piece = new(vector.Batch)
			piece.Cut(batch, start, min(start+fit, batch.Len()))
			piece, _ = t.x.Retain(piece)
		}
		t.failure = t.give(piece)
	}
}

// run runs a task, and then passes on what waited for it.
func (t *turns) run(worker, task int, run func(worker, task int) error) error {
	if t == nil {
		return run(worker, task)
	}
	t.running[worker] = task
	err := run(worker, task)
	if err != nil && err != ErrEnough { //nolint:errorlint // it is never wrapped
		return err
	}
	t.x.Leader.Blocked(func() { err = cmp.Or(t.end(task), err) })
	return err
}

func (t *turns) end(task int) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	defer t.changed.Broadcast()
	for t.ended[task] = true; t.ended[t.current]; {
		delete(t.ended, t.current)
		t.current++
		for _, chunk := range t.waiting[t.current] {
			t.pass(chunk.Batch)
			t.queued -= chunk.Bytes
		}
		delete(t.waiting, t.current)
	}
	return t.failure
}

// fail frees the workers that wait for a task that will never end.
func (t *turns) fail(err error) {
	if t != nil {
		t.mutex.Lock()
		defer t.mutex.Unlock()
		t.failure = err
		t.changed.Broadcast()
	}
}

// restart follows the last task of a parallel phase.
func (t *turns) restart() {
	if t != nil {
		t.current = 0
		clear(t.running)
	}
}
