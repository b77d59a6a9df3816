package measure

import (
	"context"
	"runtime"
	"time"
)

// Clock tells the time since some fixed moment.
type Clock func() time.Duration

// Wall returns a clock of elapsed time. ProcessorTime is the other kind.
func Wall() Clock {
	start := time.Now()
	return func() time.Duration { return time.Since(start) }
}

// Time runs work, and returns how long it took. Unless limit is 0, work's context is canceled once
// that much has passed on the clock, with context.DeadlineExceeded as the cause.
func (c Clock) Time(ctx context.Context, limit time.Duration, work func(context.Context) error) (time.Duration, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	start := c()
	if limit > 0 {
		// Processor time runs at most as many times faster than a timer as there are processors.
		var look func(left time.Duration)
		look = func(left time.Duration) {
			timer := time.AfterFunc(max(left/time.Duration(runtime.NumCPU()), time.Millisecond), func() {
				if left := limit - (c() - start); left <= 0 {
					cancel(context.DeadlineExceeded)
				} else if ctx.Err() == nil {
					look(left)
				}
			})
			context.AfterFunc(ctx, func() { timer.Stop() })
		}
		look(limit)
	}
	err := work(ctx)
	if err != nil && context.Cause(ctx) == context.DeadlineExceeded { //nolint:errorlint // only the cause that is set above
		err = context.DeadlineExceeded
	}
	return c() - start, err
}
