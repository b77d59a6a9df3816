package exec

import (
	"cmp"
	"math"
	"sync/atomic"

	"github.com/riffle/riffle/internal/pool"
	"github.com/riffle/riffle/vector"
)

// Account is the memory and the temporary files that one operator holds. It covers what grows with the
// data, and not the buffers of a batch. It may be used concurrently.
type Account struct {
	x     *Context
	owner string
	bytes atomic.Int64
	// strict is set if it may not use the working memory that a statement has under any limit.
	strict bool
	// depth counts the times that its rows have been spilled before.
	depth int
	// spilled, under Analyze, is where its node's writes are counted.
	spilled *atomic.Int64
	files   []*spillFile
}

// NewAccount opens an account. The owner, such as "a sort", is named in the error for too much memory.
func (x *Context) NewAccount(owner string) *Account {
	return &Account{x: x, owner: owner, spilled: x.spilled}
}

// NewResultAccount opens the account of the rows that a query returns.
func (x *Context) NewResultAccount() *Account {
	return &Account{x: x, owner: "the result", strict: true}
}

// Below opens an account for a part of the rows that this one's owner has spilled.
func (a *Account) Below() *Account {
	return &Account{x: a.x, owner: a.owner, depth: a.depth + 1, spilled: a.spilled}
}

// Another opens a second account for the same owner and rows.
func (a *Account) Another() *Account {
	return &Account{x: a.x, owner: a.owner, depth: a.depth, spilled: a.spilled}
}

// Depth returns how many accounts this one is below.
func (a *Account) Depth() int { return a.depth }

// Grow records that the owner takes more bytes, or gives some back. It may wait for other statements, and fails over the limit.
func (a *Account) Grow(bytes int) error {
	if bytes <= 0 {
		a.Release(-bytes)
		return nil
	}
	held := a.bytes.Add(int64(bytes))
	if err := a.x.Claim.Reserve(a.x.Ctx, a.owner, bytes); err != nil {
		return cmp.Or(a.x.Check(), err)
	}
	if a.strict && held > a.x.Claim.Limit() {
		return a.x.Claim.Refuse(a.owner)
	}
	return nil
}

// Afford fails unless there is room for some bytes that will be held only for a moment.
func (a *Account) Afford(bytes int) error {
	defer a.Release(bytes)
	return a.Grow(bytes)
}

// Track records that something whose size was last recorded in *recorded now has this size.
func (a *Account) Track(recorded *int, size int) error {
	change := size - *recorded
	*recorded = size
	return a.Grow(change)
}

// Release gives back some bytes.
func (a *Account) Release(bytes int) {
	if bytes != 0 {
		a.bytes.Add(-int64(bytes))
		a.x.Claim.Release(bytes)
	}
}

// Bytes returns the bytes that the owner has now.
func (a *Account) Bytes() int { return int(a.bytes.Load()) }

// Close gives back everything, and removes the files.
func (a *Account) Close() {
	a.Release(a.Bytes())
	for _, file := range a.files {
		file.close()
	}
	a.files = nil
}

const (
	// However full the pool is, an operator may use 1/leastShare of the limit, so that little is not spilled for nothing.
	leastShare = 32
	// Rows that have been spilled once may use leastPerBatchRow for each row of a batch, so that they are not spilled for ever.
	leastPerBatchRow = 8 << 10
)

// Allowance returns the most that the owner may hold at its peak. If it would need more, it must spill.
func (a *Account) Allowance() int {
	least := a.x.Claim.Limit() / leastShare
	if a.depth > 0 {
		least = max(least, int64(leastPerBatchRow*a.x.BatchRows()))
	}
	return int(min(max(least, a.x.Claim.Room()+a.bytes.Load()), math.MaxInt))
}

// Need returns the most that an operator holds while it works on some rows, which take that many bytes, or 0 if it cannot spill.
type Need func(rows, bytes int) int

// Fits reports whether an operator can work on some rows in memory, where it numbers them in 32 bits.
func (a *Account) Fits(need Need, rows, bytes int) bool {
	needed := need(rows, bytes)
	return needed == 0 || rows < math.MaxInt32/2 && needed <= a.Allowance()
}

// Buffers returns how many bytes all the workers together may put in one operator's buffers.
func (x *Context) Buffers() int {
	const share = 32
	return int(min(max(x.Claim.Limit(), pool.Working)/share, math.MaxInt32)) / vector.BatchRows * x.BatchRows()
}
