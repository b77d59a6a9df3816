// Package pool shares one database's memory and processors among its statements.
//
// A statement takes a Claim, and reserves from it whatever grows with its data, before allocating that.
// When memory runs short the pool first evicts its cache. Operators that ask for their Room then spill,
// and any other reservation waits for a statement to give some back.
package pool

import (
	"context"
	"sync"
)

// Pool is the memory and the processors of a database. The zero value is ready.
type Pool struct {
	memory    memory
	scheduler scheduler
}

// memory holds as much as the greatest limit among the open claims.
type memory struct {
	mutex  sync.Mutex
	claims map[*Claim]struct{}
	// serial counts the claims that have begun.
	serial int64
	totals
	cache cache
	// released, if there are waiters, is closed when memory is given back.
	released chan struct{}
}

type claimKey struct{}

// Begin opens a statement's claim, which the context that it returns carries. A limit of 0 is none.
func (p *Pool) Begin(ctx context.Context, limit int64, threads int) (context.Context, *Claim) {
	c := newClaim(p, limit)
	c.threads = threads
	m := &p.memory
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.claims == nil {
		m.claims = map[*Claim]struct{}{}
	}
	m.serial++
	m.claims[c], c.serial = struct{}{}, m.serial
	m.capacity.Store(max(m.capacity.Load(), c.limit))
	m.evict(0, m.serial)
	return context.WithValue(ctx, claimKey{}, c), c
}

// From returns the claim that a context carries, or nil. A nil claim counts nothing and caches nothing.
func From(ctx context.Context) *Claim {
	c, _ := ctx.Value(claimKey{}).(*Claim)
	return c
}

// End gives back all that a claim holds.
func (c *Claim) End() {
	m := &c.pool.memory
	m.mutex.Lock()
	defer m.mutex.Unlock()
	delete(m.claims, c)
	c.ended = true
	m.leased.Add(-c.leased.Swap(0))
	capacity := int64(0)
	for other := range m.claims {
		capacity = max(capacity, other.limit)
		if capacity == m.capacity.Load() {
			break
		}
	}
	m.capacity.Store(capacity)
	m.wake()
}

func (m *memory) wake() {
	if m.released != nil {
		close(m.released)
		m.released = nil
	}
}
