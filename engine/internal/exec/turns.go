package exec

import (
	"sync"

	"github.com/riffle/riffle/vector"
)

// waitingPerThread is how many batches each worker may get ahead of the one whose turn it is.
const waitingPerThread = maxMorselRows / vector.BatchRows

// turns passes on the batches of parallel tasks in the order of the tasks, and holds only a few.
// Parallel tells it what the workers do. A nil one does nothing.
type turns struct {
	give func(*vector.Batch) error

	mutex   sync.Mutex
	changed sync.Cond
	// running has each worker's task, and current is the first task that has not ended.
	running []int
	current int
	ended   map[int]bool
	waiting map[int][]*vector.Batch
	queued  int
	failure error
}

// TakeTurns returns a sink for the root of a plan. It hands copies of its batches to give, one call at a time.
func (x *Context) TakeTurns(give func(*vector.Batch) error) Sink {
	t := &turns{give: give, running: make([]int, x.Threads), ended: map[int]bool{}, waiting: map[int][]*vector.Batch{}}
	t.changed.L, x.turns = &t.mutex, t
	return t.add
}

func (t *turns) add(worker int, _ int64, batch *vector.Batch) error {
	kept, _ := Retain(batch)
	t.mutex.Lock()
	defer t.mutex.Unlock()
	task := t.running[worker]
	for t.failure == nil && task != t.current && t.queued >= waitingPerThread*len(t.running) {
		t.changed.Wait()
	}
	if task == t.current {
		t.pass(kept)
	} else {
		t.waiting[task], t.queued = append(t.waiting[task], kept), t.queued+1
	}
	return t.failure
}

func (t *turns) pass(batch *vector.Batch) {
	if t.failure == nil {
		t.failure = t.give(batch)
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
	t.mutex.Lock()
	defer t.mutex.Unlock()
	defer t.changed.Broadcast()
	for t.ended[task] = true; t.ended[t.current]; {
		delete(t.ended, t.current)
		t.current++
		for _, batch := range t.waiting[t.current] {
			t.pass(batch)
		}
		t.queued -= len(t.waiting[t.current])
		delete(t.waiting, t.current)
	}
	if t.failure != nil {
		return t.failure
	}
	return err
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
