// Package parallel spreads tasks over goroutines. Results and errors come in the tasks' order, so
// they do not depend on timing, and a panic becomes an error.
package parallel

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/riffle/riffle/types"
)

// Threads returns threads, or one for each processor if that is not positive.
func Threads(threads int) int {
	if threads <= 0 {
		return runtime.GOMAXPROCS(0)
	}
	return threads
}

// Each runs task(0) to task(n-1), and returns the error of the first that fails.
func Each(ctx context.Context, threads, n int, task func(i int) error) error {
	errs := make([]error, n)
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			errs[i] = Guard(ctx, func() error { return task(i) })
			if errs[i] != nil {
				next.Store(int64(n))
			}
		}
	}
	var workers sync.WaitGroup
	for range min(Threads(threads), n) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

// Stream takes tasks from next until it gives nil, and hands their results to consume in order. Both
// are called on the caller's goroutine. Only a few results wait at a time.
func Stream[T any](ctx context.Context, threads int, next func() (func() (T, error), error), consume func(T) error) error {
	type outcome struct {
		result T
		err    error
	}
	threads = Threads(threads)
	running := make(chan struct{}, threads)
	var workers sync.WaitGroup
	defer workers.Wait()
	var waiting []chan outcome
	drainTo := func(limit int) error {
		for ; len(waiting) > limit; waiting = waiting[1:] {
			done := <-waiting[0]
			if done.err == nil {
				done.err = Guard(ctx, func() error { return consume(done.result) })
			}
			if done.err != nil {
				return done.err
			}
		}
		return nil
	}
	for {
		var task func() (T, error)
		err := Guard(ctx, func() (err error) { task, err = next(); return err })
		if err != nil || task == nil {
			if earlier := drainTo(0); earlier != nil {
				return earlier
			}
			return err
		}
		done := make(chan outcome, 1)
		waiting = append(waiting, done)
		running <- struct{}{}
		workers.Go(func() {
			var o outcome
			o.err = Guard(ctx, func() (err error) { o.result, err = task(); return err })
			<-running
			done <- o
		})
		if err := drainTo(2 * threads); err != nil {
			return err
		}
	}
}

// Guard runs task unless ctx is done, and turns a panic into an error.
func Guard(ctx context.Context, task func() error) error {
	if ctx.Err() != nil {
		return Canceled(ctx)
	}
	return Catch(task)
}

// Catch runs task, and turns a panic into an error.
func Catch(task func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *types.Error:
			err = cause
		default:
			err = &types.Error{State: types.InternalError, Message: fmt.Sprint("internal error: ", cause), Cause: fmt.Errorf("%v\n%s", cause, debug.Stack())}
		}
	}()
	return task()
}

// Canceled returns the error for a context that is done.
func Canceled(ctx context.Context) error {
	return &types.Error{State: types.QueryCanceled, Message: "canceled: " + context.Cause(ctx).Error(), Cause: ctx.Err()}
}

// StopIfCanceled ends the task that calls it if ctx is done, by a panic that Guard turns into the error.
func StopIfCanceled(ctx context.Context) {
	if ctx.Err() != nil {
		panic(Canceled(ctx))
	}
}
