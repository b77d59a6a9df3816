package cli

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/internal/pool"
)

// The library counts what statements hold, but leaves the collector alone, since the heap is its host's.
// The command is that host. It has garbage collected before the process is far over the memory limit.

// heap follows the limit of the database that was opened last.
type heap struct {
	db atomic.Pointer[riffle.DB]
}

type heapKey struct{}

// boundHeap returns a context under which followLimit sets the collector's limit, unless GOMEMLIMIT has.
func boundHeap(ctx context.Context) context.Context {
	if os.Getenv("GOMEMLIMIT") != "" {
		return ctx
	}
	h := &heap{}
	h.afterNextCollection()
	return context.WithValue(ctx, heapKey{}, h)
}

func followLimit(ctx context.Context, db *riffle.DB) {
	if h, ok := ctx.Value(heapKey{}).(*heap); ok {
		h.db.Store(db)
		h.bound()
	}
}

func (h *heap) afterNextCollection() {
	runtime.AddCleanup(new(*heap), func(h *heap) {
		h.bound()
		h.afterNextCollection()
	}, h)
}

// bound leaves room for garbage over the limit. Loaded tables may be over it by themselves, and then
// a bound below them would have the collector run all the time.
func (h *heap) bound() {
	const garbageShare, leastGarbage = 8, 48 << 20
	db := h.db.Load()
	if db == nil {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	held := max(cmp.Or(db.Settings().MemoryLimit, pool.DefaultLimit()), int64(live[0].Value.Uint64()))
	debug.SetMemoryLimit(held + held/garbageShare + leastGarbage)
}
