package riffle

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/riffle/riffle/internal/heapwatch"
	"github.com/riffle/riffle/types"
)

func (s Settings) memoryLimit() int64 { return cmp.Or(s.MemoryLimit, heapwatch.DefaultLimit()) }

// limitMemory returns a context that ends when the heap has grown by limit, or as a whole passes
// the default limit, unless the one that is set is higher. Stop takes the error that the work ended with.
func limitMemory(ctx context.Context, limit int64) (_ context.Context, stop func(error)) {
	limits := heapwatch.Limits{Growth: Settings{MemoryLimit: limit}.memoryLimit(), Total: max(limit, heapwatch.DefaultLimit())}
	ctx, cancel := context.WithCancelCause(ctx)
	watch := heapwatch.Start(limits, func() {
		cancel(&types.Error{
			State:   types.OutOfMemory,
			Message: fmt.Sprintf("out of memory: the statement takes the process over its memory_limit of %s", sizeUnits().format(limits.Growth)),
			Hint:    "raise the limit with SET memory_limit",
		})
	})
	return ctx, func(err error) {
		watch.Stop(outOfMemory(err) != nil)
		cancel(nil)
	}
}

func outOfMemory(err error) *types.Error {
	if typed, ok := errors.AsType[*types.Error](err); ok && typed.State == types.OutOfMemory {
		return typed
	}
	return nil
}
