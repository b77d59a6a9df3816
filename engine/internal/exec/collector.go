package exec

import (
	"sync/atomic"

	"github.com/riffle/riffle/vector"
)

// Retain returns a copy of a batch that stays valid, and its size in bytes.
func (x *Context) Retain(batch *vector.Batch) (*vector.Batch, int) {
	const overhead, columnOverhead = 64, 192
	chunk, size := new(vector.Batch), overhead
	chunk.Reset(batch.Len(), batch.Width())
	for slot := range batch.Width() {
		v := x.compacted(batch.Retain(slot))
		chunk.Set(slot, v)
		size += columnOverhead + v.Size()
	}
	return chunk, size
}

// compacted spares a run the copying of strings until they may keep a small share of its limit alive, which is not counted.
func (x *Context) compacted(v *vector.Vector) *vector.Vector {
	const share = 32
	kept := int64(v.Keeps())
	if kept == 0 {
		return v
	} else if x.pinned.Load()+kept > x.Claim.Limit()/share {
		return v.Compact()
	}
	x.pinned.Add(kept)
	return v
}

// Chunk is a retained batch, with its sequence number and its size.
type Chunk struct {
	Seq   int64
	Batch *vector.Batch
	Bytes int
}

// Collector gathers the batches given to its Add into a Relation.
type Collector struct {
	account *Account
	workers Local[collected]
	// rows and bytes are the totals as of each worker's last payment.
	rows, bytes atomic.Int64
}

// collected is one worker's part. It pays the account ahead, so that workers seldom touch what they share.
type collected struct {
	chunks      []Chunk
	bytes, paid int
	unreported  int
}

// NewCollector returns a collector that charges an account.
func (x *Context) NewCollector(account *Account) *Collector {
	return &Collector{account: account, workers: NewLocal[collected](x, nil)}
}

// Add is a Sink.
func (c *Collector) Add(worker int, seq int64, batch *vector.Batch) error {
	if held := c.workers.Get(worker); held.add(c.account.x, seq, batch) > 0 {
		return c.pay(held)
	}
	return nil
}

// add returns the bytes that are not paid for.
func (c *collected) add(x *Context, seq int64, batch *vector.Batch) int {
	chunk, size := x.Retain(batch)
	c.chunks = append(c.chunks, Chunk{seq, chunk, size})
	c.bytes += size
	c.unreported += batch.Len()
	return max(c.bytes-c.paid, 0)
}

func (c *Collector) pay(held *collected) error {
	const aheadShare, mostAhead = 32, 1 << 20
	amount := held.bytes - held.paid + min(held.bytes/aheadShare, mostAhead)
	c.rows.Add(int64(held.unreported))
	c.bytes.Add(int64(amount))
	held.paid, held.unreported = held.paid+amount, 0
	return c.account.Grow(amount)
}

// Finish hands over the rows.
func (c *Collector) Finish() *Relation {
	var all []Chunk
	for _, held := range c.workers.values {
		switch {
		case held == nil:
			continue
		case all == nil:
			all = held.chunks
		default:
			all = append(all, held.chunks...)
		}
		c.account.Release(held.paid - held.bytes)
		*held = collected{}
	}
	return InOrder(all)
}

// Discard returns a sink that keeps nothing. It gathers each column, as keeping it would.
func (x *Context) Discard() Sink {
	return func(_ int, _ int64, batch *vector.Batch) error {
		for slot := range batch.Width() {
			batch.Column(slot)
		}
		return nil
	}
}
