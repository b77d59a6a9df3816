package exec

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/vector"
)

// Overflow holds the batches given to its Add for as long as its operator could work on them all in memory.
// From then on they go to another sink, after those that it held.
type Overflow struct {
	collector *Collector
	need      Need
	// divert makes that sink, given a sample of the rows.
	divert func(sample *Rows) (Sink, error)

	mutex    sync.Mutex
	diverted atomic.Pointer[Sink]
}

// NewOverflow returns one that charges an account.
func (x *Context) NewOverflow(account *Account, need Need, divert func(sample *Rows) (Sink, error)) *Overflow {
	return &Overflow{collector: x.NewCollector(account), need: need, divert: divert}
}

// Add is a Sink.
func (o *Overflow) Add(worker int, seq int64, batch *vector.Batch) error {
	c := o.collector
	held := c.workers.Get(worker)
	if out := o.diverted.Load(); out != nil {
		if err := o.drain(held, worker, *out); err != nil {
			return err
		}
		return (*out)(worker, seq, batch)
	}
	if owed := held.add(c.account.x, seq, batch); owed == 0 {
		return nil
	} else if c.account.Fits(o.need, int(c.rows.Load())+held.unreported, int(c.bytes.Load())+owed) {
		return c.pay(held)
	}
	out, err := o.start(held)
	if err != nil {
		return err
	}
	return o.drain(held, worker, out)
}

func (o *Overflow) start(held *collected) (Sink, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if out := o.diverted.Load(); out != nil {
		return *out, nil
	}
	sample := &Rows{}
	for _, chunk := range held.chunks {
		sample.add(block{rows: chunk.Batch.Len(), bytes: chunk.Bytes, batch: chunk.Batch})
	}
	out, err := o.divert(sample)
	if err == nil {
		o.diverted.Store(&out)
	}
	return out, err
}

// drain passes on what a worker holds.
func (o *Overflow) drain(held *collected, worker int, out Sink) error {
	if held.chunks == nil {
		return nil
	}
	account := o.collector.account
	for i, chunk := range held.chunks {
		held.chunks[i] = Chunk{}
		if err := cmp.Or(account.x.Check(), out(worker, chunk.Seq, chunk.Batch)); err != nil {
			return err
		}
		freed := min(chunk.Bytes, held.paid)
		held.paid -= freed
		account.Release(freed)
	}
	account.Release(held.paid)
	*held = collected{}
	return nil
}

// Finish returns the rows if they are in memory, and otherwise nil once all have been passed on.
func (o *Overflow) Finish() (*Relation, error) {
	out := o.diverted.Load()
	if out == nil {
		return o.collector.Finish(), nil
	}
	all := o.collector.workers.All()
	return nil, o.collector.account.x.Parallel(len(all), func(worker, i int) error { return o.drain(all[i], worker, *out) })
}

// Store keeps the batches given to its Add, in order: in memory while there is room, and otherwise on disk.
type Store struct {
	*Overflow
	file    *spillFile
	writers Local[storeWriter]
}

type storeWriter struct {
	blocks  []block
	words   []uint64
	columns []*vector.Vector
	scratch vector.Buffer
}

// NewStore returns a store that charges an account. It leaves as much room again for the operators that will read it.
func (x *Context) NewStore(account *Account) *Store {
	s := &Store{writers: NewLocal[storeWriter](x, nil)}
	s.Overflow = x.NewOverflow(account, func(_, bytes int) int { return 2 * bytes }, func(*Rows) (Sink, error) {
		s.file = account.newFile()
		return s.write, nil
	})
	return s
}

// NewDiskStore returns a store that holds nothing in memory.
func (x *Context) NewDiskStore(account *Account) *Store {
	s := x.NewStore(account)
	s.need = func(int, int) int { return math.MaxInt }
	return s
}

func (s *Store) write(worker int, seq int64, batch *vector.Batch) error {
	w := s.writers.Get(worker)
	w.columns = AllColumns(batch, w.columns)
	for rows := range slices.Chunk(vector.Sequence(batch.Len()), vector.RowsThatFit(w.columns)) {
		var b block
		w.words, b = s.file.encode(w.words[:0], w.columns, rows, &w.scratch)
		at, err := s.file.write(w.words)
		if err != nil {
			return err
		}
		b.seq, b.at = seq, at
		w.blocks = append(w.blocks, b)
	}
	return nil
}

// Finish hands over the rows.
func (s *Store) Finish() (*Rows, error) {
	held, err := s.Overflow.Finish()
	if held != nil {
		return RowsOf(held.Chunks), nil
	}
	rows := &Rows{}
	for _, w := range s.writers.All() {
		rows.add(w.blocks...)
	}
	slices.SortStableFunc(rows.blocks, func(a, b block) int { return cmp.Compare(a.seq, b.seq) })
	return rows, err
}

// relation hands over the rows, which a node gave.
func (s *Store) relation(node *operators.PlanNode) (*Relation, error) {
	rows, err := s.Finish()
	r := &Relation{Cols: node.Cols.List(), Rows: rows.Len}
	var inMemory bool
	r.Chunks, inMemory = rows.InMemory()
	if !inMemory {
		r.Spilled = rows
	}
	return r, err
}
