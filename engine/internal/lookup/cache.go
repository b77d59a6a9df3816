package lookup

import (
	"cmp"
	"container/list"
	"context"
	"sync"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/internal/offer"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// memoryShare is the part of a memory limit that one cache may fill.
const memoryShare = 8

// cache finds the rows of keys for all the workers of an operator. It asks the source only for keys
// whose answer it neither has nor awaits.
type cache struct {
	*requester
	account *exec.Account
	// keySlots and fetchedSlots place the key, and the columns that are kept, among those fetched.
	keySlots, fetchedSlots []int
	keyTypes, fetchedTypes []types.Type
	// windowKeys is how many keys keep all the permitted requests busy.
	batchKeys, windowKeys, limit int

	ctx     context.Context
	cancel  context.CancelCauseFunc
	permits chan struct{}
	running sync.WaitGroup

	mutex  sync.Mutex
	places map[string]place
	// recent lists the answers that have come, the one used longest ago first. They take bytes in all.
	recent list.List
	bytes  int
}

// place is one key of a request. Its answer is nil for a key that no row can have.
type place struct {
	answer *answer
	key    int
}

func newCache(s *requester, key, fetched operators.ColList) *cache {
	declared, x := s.connector.Access(), s.x
	concurrency := cmp.Or(max(declared.Concurrency, 0), offer.DefaultConcurrency)
	c := &cache{
		requester: s, account: x.NewAccount("a lookup"), places: map[string]place{}, permits: make(chan struct{}, concurrency),
		keySlots: x.Slots(s.cols, key), fetchedSlots: x.Slots(s.cols, fetched), keyTypes: x.Types(key), fetchedTypes: x.Types(fetched),
		batchKeys: cmp.Or(max(declared.BatchKeys, 0), offer.DefaultBatchKeys), limit: cmp.Or(declared.CacheBytes, offer.DefaultCacheBytes),
	}
	c.windowKeys = min(c.batchKeys, mostWindowRows) * min(concurrency, mostWindowRows)
	c.limit = int(min(int64(c.limit), x.Claim.Limit()/memoryShare))
	c.ctx, c.cancel = context.WithCancelCause(x.Ctx)
	return c
}

// close stops the requests that are under way, and waits for them.
func (c *cache) close() {
	c.cancel(nil)
	c.running.Wait()
	c.account.Close()
}

// find returns the rows of some distinct keys. The caller releases their bytes from the account.
func (c *cache) find(distinct []*vector.Vector) (*found, error) {
	places, missing := c.locate(distinct)
	for _, a := range missing {
		select {
		case c.permits <- struct{}{}:
			c.running.Go(func() { c.ask(a) })
		case <-c.ctx.Done():
			return nil, c.failure()
		}
	}
	var last *answer
	for _, p := range places {
		if p.answer == nil || p.answer == last {
			continue
		}
		select {
		case <-p.answer.ready:
			last = p.answer
		case <-c.ctx.Done():
			return nil, c.failure()
		}
	}
	f := collect(places, c.fetchedTypes)
	return f, c.account.Grow(f.bytes)
}

func (c *cache) failure() error {
	if err := c.x.Check(); err != nil {
		return err
	}
	return context.Cause(c.ctx)
}

// locate returns each key's place, and the requests that the caller now has to make.
func (c *cache) locate(distinct []*vector.Vector) (places []place, missing []*answer) {
	places = make([]place, distinct[0].Len())
	values := make([]types.Value, len(distinct))
	var encoded []byte
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for row := range places {
		possible := true
		for i, column := range distinct {
			values[i] = column.Value(row)
			possible = possible && fits(values[i], c.keyTypes[i])
		}
		if !possible {
			continue
		}
		encoded = encoded[:0]
		for i, value := range values {
			encoded = c.keyTypes[i].Canonical(value).AppendKey(encoded)
		}
		p, known := c.places[string(encoded)]
		if !known {
			if len(missing) == 0 || len(missing[len(missing)-1].names) == c.batchKeys {
				missing = append(missing, newAnswer(c.keyTypes))
			}
			name := string(encoded)
			p = missing[len(missing)-1].add(name, values)
			c.places[name] = p
		} else if p.answer.used != nil {
			c.recent.MoveToBack(p.answer.used)
		}
		places[row] = p
	}
	return places, missing
}

// ask makes a request. One that fails stops all the others, and never becomes ready.
func (c *cache) ask(a *answer) {
	defer func() { <-c.permits }()
	if c.ctx.Err() != nil {
		return
	}
	c.keys.Add(int64(len(a.names)))
	if err := parallel.Catch(func() error { return a.fill(c) }); err != nil {
		c.cancel(err)
		return
	}
	c.keep(a)
	close(a.ready)
}

// keep counts an answer towards the limit, and forgets the oldest ones that are over it.
func (c *cache) keep(a *answer) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	a.used, c.bytes = c.recent.PushBack(a), c.bytes+a.bytes
	for c.bytes > c.limit && c.recent.Len() > 0 {
		oldest := c.recent.Remove(c.recent.Front()).(*answer)
		for _, name := range oldest.names {
			delete(c.places, name)
		}
		c.bytes -= oldest.bytes
		c.account.Release(oldest.bytes)
	}
}
