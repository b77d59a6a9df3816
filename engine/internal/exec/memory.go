package exec

import (
	"sync/atomic"

	"github.com/riffle/riffle/types"
)

// Account is the memory that one operator holds, which counts towards the run's limit. It covers
// what grows with the data, and not the buffers of a batch. It may be used concurrently.
type Account struct {
	x     *Context
	owner string
	bytes atomic.Int64
}

// NewAccount opens an account. The owner, such as "a sort", is named in the error for too much memory.
func (x *Context) NewAccount(owner string) *Account { return &Account{x: x, owner: owner} }

// Grow records that the owner takes more bytes, or gives some back. It fails over the limit.
func (a *Account) Grow(bytes int) error {
	if bytes == 0 {
		return nil
	}
	a.bytes.Add(int64(bytes))
	reserved := a.x.reserved.Add(int64(bytes))
	for peak := a.x.peak.Load(); reserved > peak && !a.x.peak.CompareAndSwap(peak, reserved); {
		peak = a.x.peak.Load()
	}
	if limit := a.x.MemoryLimit; limit > 0 && reserved > limit && bytes > 0 {
		err := types.Errorf(types.OutOfMemory, "out of memory: %s takes the query over its memory_limit of %d bytes", a.owner, limit)
		err.Hint = "raise the limit with SET memory_limit"
		return err
	}
	return nil
}

// Track records that something whose size was last recorded in *recorded now has this size.
func (a *Account) Track(recorded *int, size int) error {
	change := size - *recorded
	*recorded = size
	return a.Grow(change)
}

// Release gives back some bytes.
func (a *Account) Release(bytes int) {
	a.bytes.Add(-int64(bytes))
	a.x.reserved.Add(-int64(bytes))
}

// Bytes returns the bytes that the owner has now.
func (a *Account) Bytes() int { return int(a.bytes.Load()) }

// Close gives back everything.
func (a *Account) Close() { a.x.reserved.Add(-a.bytes.Swap(0)) }

// PeakMemory returns the most bytes that the accounts have reserved at once.
func (x *Context) PeakMemory() int64 { return x.peak.Load() }
