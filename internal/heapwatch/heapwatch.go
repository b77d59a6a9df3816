// Package heapwatch bounds the memory that a statement really takes. The engine's accountant knows
// what its operators hold; this also sees parsing, planning, strings being built and a host's functions.
package heapwatch

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	// fastestGrowth, in bytes a millisecond, says how long the heap can be left unwatched.
	fastestGrowth = 8 << 20
	shortestPause = time.Millisecond
	longestPause  = 500 * time.Millisecond
	// Garbage may take the heap this far past its bound before it is collected, which keeps collections apart.
	leastSlack, slackShare = 16 << 20, 8
)

// Limits are in bytes.
type Limits struct {
	// Growth bounds how much more of the heap is in use than when the watch began, and Total the whole of it.
	Growth, Total int64
}

// Watch looks at the heap from time to time, and has no goroutine in between.
type Watch struct {
	limits   Limits
	exceeded func()
	// base is the least that the heap is known to have been at or under.
	base int64
	// cycles counts the collections that ended before the watch began.
	cycles int64

	mutex          sync.Mutex
	timer          *time.Timer
	stopped, fired bool
}

// Start calls exceeded, at most once and on another goroutine, when the heap in use passes a limit.
func Start(limits Limits, exceeded func()) *Watch {
	now := read()
	w := &Watch{limits: limits, exceeded: exceeded, base: now.objects, cycles: now.cycles}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.timer = time.AfterFunc(w.pause(now), w.look)
	return w
}

// Stop ends the watch. After a failure for want of memory, release gives the garbage back to the system.
func (w *Watch) Stop(release bool) {
	w.mutex.Lock()
	w.stopped, release = true, release || w.fired
	w.timer.Stop()
	w.mutex.Unlock()
	if release && read().objects > w.base+leastSlack {
		debug.FreeOSMemory()
	}
}

func (w *Watch) bound() int64 { return w.base + min(w.limits.Growth, w.limits.Total-w.base) }

func (w *Watch) slack() int64 {
	return max(leastSlack, min(w.limits.Growth, w.limits.Total)/slackShare)
}

func (w *Watch) pause(now heap) time.Duration {
	room := (w.bound() + w.slack() - now.objects) / fastestGrowth
	return max(shortestPause, time.Duration(min(room, longestPause.Milliseconds()))*time.Millisecond)
}

func (w *Watch) look() {
	w.mutex.Lock()
	now, over := read(), false
	if now.cycles > w.cycles {
		// The heap may have been mostly garbage at the start.
		w.base = min(w.base, now.live)
	}
	bound, slack := w.bound(), w.slack()
	w.mutex.Unlock()
	if now.objects > bound+slack {
		runtime.GC()
		// A collection takes all that is allocated while it runs to be live.
		after := read()
		now, over = after, after.live-(after.allocated-now.allocated) > bound+leastSlack/2
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	switch {
	case w.stopped:
	case over:
		w.fired = true
		w.exceeded()
	default:
		w.timer.Reset(w.pause(now))
	}
}

// heap is a reading. Objects includes garbage, live is as of the last collection, and allocated only grows.
type heap struct{ objects, live, allocated, cycles int64 }

func read() heap {
	samples := []metrics.Sample{
		{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/live:bytes"},
		{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/cycles/total:gc-cycles"},
	}
	metrics.Read(samples)
	at := func(i int) int64 { return int64(samples[i].Value.Uint64()) }
	return heap{at(0), at(1), at(2), at(3)}
}
