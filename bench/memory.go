package main

import (
	"context"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

const memorySampleInterval = 10 * time.Millisecond

// memoryWatch samples what the Go runtime holds from the operating system. DuckDB allocates
// outside it, so that is Riffle's memory, garbage included.
type memoryWatch struct {
	most atomic.Uint64
	stop context.CancelFunc
}

func watchMemory() *memoryWatch {
	ctx, stop := context.WithCancel(context.Background())
	w := &memoryWatch{stop: stop}
	go func() {
		for ctx.Err() == nil {
			w.most.Store(w.peak())
			time.Sleep(memorySampleInterval)
		}
	}()
	return w
}

// peak returns the most bytes seen so far.
func (w *memoryWatch) peak() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return max(w.most.Load(), samples[0].Value.Uint64()-samples[1].Value.Uint64())
}
