package exec

import (
	"errors"
	"sync/atomic"

	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/vector"
)

// Parallel runs tasks, which start in order, and returns when all that started have ended. No task
// starts after one has returned an error. The caller is worker 0, so one task takes no other goroutine.
func (x *Context) Parallel(tasks int, run func(worker, task int) error) error {
	return x.ParallelOn(x.Threads, tasks, run)
}

// ParallelOn is Parallel on no more than some workers.
func (x *Context) ParallelOn(workers, tasks int, run func(worker, task int) error) error {
	workers = min(workers, x.Threads, tasks)
	if workers <= 1 {
		return x.alone(tasks, run)
	}
	if x.Rehearsal != nil {
		return x.rehearse(workers, tasks, run)
	}

	var next atomic.Int64
	var enough atomic.Bool
	// A worker's time goes to the operator that started it. Waiting for the others goes to none.
	operator := x.charge(0, nil)
	defer x.charge(0, operator)
	x.Leader.Share(workers, x.Ctx.Done(), func(worker int) bool {
		if enough.Load() {
			return false
		}
		task := int(next.Add(1)) - 1
		if task >= tasks {
			return false
		}
		x.charge(worker, operator)
		defer x.charge(worker, nil)
		err := parallel.Catch(func() error {
			if err := x.Check(); err != nil {
				return err
			}
			return x.turns.run(worker, task, run)
		})
		if errors.Is(err, ErrEnough) {
			enough.Store(true)
		} else if err != nil {
			x.failure.CompareAndSwap(nil, &err)
			x.turns.fail(err)
		}
		return err == nil && task < tasks-1
	})
	x.turns.restart()
	if err := x.failure.Load(); err != nil {
		return *err
	} else if enough.Load() {
		return ErrEnough
	}
	return nil
}

// alone runs tasks on the calling goroutine.
func (x *Context) alone(tasks int, run func(worker, task int) error) error {
	for task := range tasks {
		if err := x.Check(); err != nil {
			return err
		}
		if err := run(0, task); err != nil {
			return err
		}
		if x.Leader != nil {
			x.Leader.Yield(x.Ctx.Done())
		}
	}
	return nil
}

const (
	// A morsel has from minMorselRows, which are worth waking a goroutine for, up to maxMorselRows.
	minMorselRows = 4 * vector.BatchRows
	maxMorselRows = 32 * vector.BatchRows
	// morselsPerThread keeps the threads finishing at about the same time.
	morselsPerThread = 16
)

// MorselRows returns the size of the tasks into which to cut that many rows. It is a whole number of batches.
func (x *Context) MorselRows(rows int) int {
	batches := rows / (x.Threads * morselsPerThread) / x.BatchRows()
	return min(max(batches, minMorselRows/vector.BatchRows), maxMorselRows/vector.BatchRows) * x.BatchRows()
}

// EachBatch cuts rows into morsels, which run in parallel, and those into batches.
func (x *Context) EachBatch(rows int, run func(worker int, seq int64, start, end int) error) error {
	size := x.MorselRows(rows)
	return x.Parallel((rows+size-1)/size, func(worker, task int) error {
		end := min((task+1)*size, rows)
		for start := task * size; start < end; start += x.BatchRows() {
			if err := x.Check(); err != nil {
				return err
			}
			if err := run(worker, int64(task), start, min(start+x.BatchRows(), end)); err != nil {
				return err
			}
		}
		return nil
	})
}

// Local is a value for each worker, made when the worker first asks for it.
type Local[T any] struct {
	values []*T
	create func() *T
}

// NewLocal returns a Local whose values come from create, or are zero when create is nil.
func NewLocal[T any](x *Context, create func() *T) Local[T] {
	return Local[T]{values: make([]*T, x.Threads), create: create}
}

// Get returns a worker's value.
func (l Local[T]) Get(worker int) *T {
	if l.values[worker] == nil {
		if l.create == nil {
			l.values[worker] = new(T)
		} else {
			l.values[worker] = l.create()
		}
	}
	return l.values[worker]
}

// All returns the values made so far. No worker may be running.
func (l Local[T]) All() []*T {
	var all []*T
	for _, v := range l.values {
		if v != nil {
			all = append(all, v)
		}
	}
	return all
}
