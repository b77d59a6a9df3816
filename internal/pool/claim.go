package pool

import (
	"context"
	"math"
	"sync/atomic"
	"time"

	"github.com/riffle/riffle/internal/tuning"
	"github.com/riffle/riffle/types"
)

const (
	// Working is the memory that a statement may work in under any limit. A lower limit makes it spill sooner.
	Working = 64 << 20
	// A claim draws on the pool in leases, so that most reservations touch nothing that statements share.
	leaseBytes = 1 << 20
	// A statement that shows no sign of life for stall, such as a cursor that nobody reads, is not waited for.
	stall = 250 * time.Millisecond

	noLimit = math.MaxInt64 / 4
)

// totals are written under the pool's mutex, and read without it.
type totals struct {
	capacity, leased atomic.Int64
	// epoch rises whenever a waiter starts to look for signs of life.
	epoch atomic.Int64
}

// Claim is one statement's part of a pool's memory. It is safe for concurrent use.
type Claim struct {
	pool          *Pool
	limit, serial int64
	threads       int
	// last is set if no statement will follow this one.
	last bool
	// alive is the last epoch in which the statement worked.
	alive atomic.Int64

	used, peak, leased atomic.Int64

	// The pool's mutex guards the rest. An exempt claim found nobody to wait for, and goes by its own limit alone.
	waiters       int
	exempt, ended bool
}

func newClaim(p *Pool, limit int64) *Claim {
	if limit <= 0 {
		limit = noLimit
	}
	return &Claim{pool: p, limit: min(limit, noLimit)}
}

// Serves reports whether the claim is on a pool, under a limit.
func (c *Claim) Serves(p *Pool, limit int64) bool { return c != nil && c.pool == p && c.limit == limit }

// Limit returns the most that the statement should hold.
func (c *Claim) Limit() int64 { return c.limit }

// Threads returns how many threads the statement may use, or 0 for one on each processor.
func (c *Claim) Threads() int {
	if c == nil {
		return 0
	}
	return c.threads
}

// Peak returns the most that it has held.
func (c *Claim) Peak() int64 { return c.peak.Load() }

// Room returns how much more the statement may hold before it should spill, which is negative once it is over.
func (c *Claim) Room() int64 {
	m, used := &c.pool.memory, c.used.Load()
	others := m.leased.Load() - c.leased.Load()
	return min(share(c.limit, tuning.SpillShare), share(m.capacity.Load(), tuning.SpillShare)-others) - used
}

func share(bytes int64, part float64) int64 { return int64(float64(bytes) * part) }

// ShowLife tells the statements that wait for this one's memory that it is getting on.
func (c *Claim) ShowLife() {
	if epoch := c.pool.memory.epoch.Load(); c.alive.Load() != epoch {
		c.alive.Store(epoch)
	}
}

// Reserve counts bytes that the owner, such as "a sort", is about to allocate. It waits while other statements
// fill the pool, and fails if this one alone is over its limit. The bytes stay counted after a failure too.
func (c *Claim) Reserve(ctx context.Context, owner string, bytes int) error {
	if c == nil {
		return nil
	}
	used := c.used.Add(int64(bytes))
	if used > max(c.limit, Working) {
		return c.Refuse(owner)
	}
	for peak := c.peak.Load(); used > peak && !c.peak.CompareAndSwap(peak, used); {
		peak = c.peak.Load()
	}
	if used <= c.leased.Load() {
		return nil
	}
	return c.lease(ctx)
}

// Refuse returns the error for an owner that needs more than the limit.
func (c *Claim) Refuse(owner string) error {
	err := types.Errorf(types.OutOfMemory, "out of memory: %s takes the statement over its memory_limit of %d bytes", owner, c.limit)
	err.Hint = "raise the limit with SET memory_limit"
	return err
}

// Release gives back some bytes.
func (c *Claim) Release(bytes int) {
	if c == nil || c.leased.Load()-c.used.Add(-int64(bytes)) <= 2*leaseBytes {
		return
	}
	m := &c.pool.memory
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if spare := c.leased.Load() - max(c.used.Load(), 0) - leaseBytes; spare > 0 {
		c.leased.Add(-spare)
		m.leased.Add(-spare)
		m.wake()
	}
}

// lease draws on the pool for what the claim uses. A statement's first lease never waits.
func (c *Claim) lease(ctx context.Context) error {
	m := &c.pool.memory
	m.mutex.Lock()
	defer m.mutex.Unlock()
	var watch watch
	for !c.ended {
		needed := c.used.Load() - c.leased.Load()
		if needed <= 0 {
			break
		}
		needed = max(needed, leaseBytes)
		lacking := m.leased.Load() + needed - max(m.capacity.Load(), Working)
		if lacking > 0 && !c.exempt && c.leased.Load()+needed > leaseBytes {
			if m.mayBeReleased(c, watch.proven) >= lacking {
				if err := c.wait(ctx, &watch); err != nil {
					return err
				}
				continue
			}
			c.exempt = true
		}
		c.leased.Add(needed)
		m.leased.Add(needed)
		m.evict(0, math.MaxInt64)
	}
	c.ShowLife()
	return nil
}

// mayBeReleased adds up the memory of the other statements that have worked since an epoch and do not wait.
// One that is exempt is always worth waiting for, so that only one at a time goes over the pool's capacity.
func (m *memory) mayBeReleased(waiter *Claim, since int64) (bytes int64) {
	for c := range m.claims {
		if c == waiter || c.waiters > 0 && !c.exempt || c.alive.Load() < since {
			continue
		}
		if c.exempt {
			return math.MaxInt64
		}
		bytes += c.leased.Load()
	}
	return bytes
}

// watch looks for signs of life in periods of stall. A statement that has not worked since the epoch proven has stalled.
type watch struct {
	began         time.Time
	epoch, proven int64
}

// wait lets go of the pool's mutex until some memory is released, or a period of the watch ends.
func (c *Claim) wait(ctx context.Context, w *watch) error {
	m := &c.pool.memory
	if w.began.IsZero() {
		w.began, w.epoch = time.Now(), m.epoch.Add(1)
	}
	if m.released == nil {
		m.released = make(chan struct{})
	}
	released := m.released
	c.waiters++
	m.mutex.Unlock()
	c.pool.scheduler.blocked(func() {
		select {
		case <-released:
		case <-ctx.Done():
		case <-time.After(stall - time.Since(w.began)):
		}
	})
	m.mutex.Lock()
	c.waiters--
	if time.Since(w.began) >= stall {
		w.began, w.proven = time.Time{}, w.epoch
	}
	return ctx.Err()
}
