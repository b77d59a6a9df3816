package pool

import (
	"container/list"
	"context"
)

// cacheShare is the part of the pool up to which it caches. Go's collector lets a heap grow to twice what is in use.
const cacheShare = 0.5

// lastCacheBytes is as far as a last statement fills the cache. That serves its own second reads of small tables,
// while more would only cost it new pages, which take longer to get than most columns do to decode.
const lastCacheBytes = 32 << 20

type finalKey struct{}

// Final returns a context for a script after which the process ends.
func Final(ctx context.Context) context.Context { return context.WithValue(ctx, finalKey{}, true) }

// EndsScript is called for the last statement of a script, with its context, before it reads anything.
func EndsScript(ctx context.Context) { From(ctx).last = ctx.Value(finalKey{}) != nil }

// cache lists the filled slots, the most recently used first.
type cache struct {
	entries list.List
	bytes   int64
}

type entry struct {
	element *list.Element
	bytes   int64
	// usedBy is the serial of the last claim to use it.
	usedBy int64
	empty  func()
}

// Slot is the place of a value that can be made again, and that the pool may evict. It serves one pool. The zero value is empty.
type Slot[T any] struct {
	entry
	value *T
}

// Get returns the value, or nil.
func (s *Slot[T]) Get(c *Claim) *T {
	if c == nil {
		return nil
	}
	m := &c.pool.memory
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if s.value != nil {
		s.usedBy = max(s.usedBy, c.serial)
		m.cache.entries.MoveToFront(s.element)
	}
	return s.value
}

// Put keeps a value if there is room. It evicts only what earlier statements used, so that a scan of more
// than the cache holds leaves its first part there for the next.
func (s *Slot[T]) Put(c *Claim, value *T, bytes int) {
	if c == nil {
		return
	}
	m := &c.pool.memory
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if s.value != nil || int64(bytes) > m.cacheRoom() || c.last && m.cache.bytes > lastCacheBytes || !m.evict(int64(bytes), c.serial) {
		return
	}
	s.value = value
	s.entry = entry{bytes: int64(bytes), usedBy: c.serial, empty: func() { s.value = nil }}
	s.element = m.cache.entries.PushFront(&s.entry)
	m.cache.bytes += s.bytes
}

// Drop empties the slot.
func (s *Slot[T]) Drop(c *Claim) {
	if c == nil {
		return
	}
	m := &c.pool.memory
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if s.value != nil {
		m.cache.remove(&s.entry)
	}
}

// Empty drops all that a pool has cached.
func (p *Pool) Empty() {
	m := &p.memory
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for m.cache.entries.Len() > 0 {
		m.cache.remove(m.cache.oldest())
	}
}

func (m *memory) cacheRoom() int64 { return share(m.capacity.Load(), cacheShare) - m.leased.Load() }

// evict makes room for more bytes out of what was last used before a claim, and reports whether it could.
func (m *memory) evict(more, before int64) bool {
	for m.cache.bytes+more > m.cacheRoom() {
		if m.cache.entries.Len() == 0 || m.cache.oldest().usedBy >= before {
			return false
		}
		m.cache.remove(m.cache.oldest())
	}
	return true
}

func (c *cache) oldest() *entry { return c.entries.Back().Value.(*entry) }

func (c *cache) remove(e *entry) {
	c.entries.Remove(e.element)
	c.bytes -= e.bytes
	e.empty()
}
