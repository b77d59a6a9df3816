package exec

import (
	"slices"
	"time"
)

// Rehearsal times a run whose tasks took turns on one goroutine, each as the worker that would have been free first.
type Rehearsal struct {
	// Shared is the time of all the tasks that could run beside others. Span is what they would take with a processor for each worker.
	Shared, Span time.Duration
}

func (x *Context) rehearse(workers, tasks int, run func(worker, task int) error) error {
	busy := make([]time.Duration, workers)
	defer func() { x.Rehearsal.Span += slices.Max(busy) }()
	for task := range tasks {
		worker, began := slices.Index(busy, slices.Min(busy)), time.Now()
		err := x.Check()
		if err == nil {
			err = run(worker, task)
		}
		took := time.Since(began)
		busy[worker] += took
		x.Rehearsal.Shared += took
		if err != nil {
			return err
		}
	}
	return nil
}
