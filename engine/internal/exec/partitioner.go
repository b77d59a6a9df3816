package exec

import (
	"cmp"

	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/vector"
)

// MostParts is the most parts that a Partitioner has.
const MostParts = 1 << 8

// Route gives each row of a batch its part. It serves one goroutine.
type Route func(batch *vector.Batch, parts []uint8)

// Partitioner writes the batches given to its Add to disk, divided into parts. It keeps no order.
type Partitioner struct {
	x       *Context
	account *Account
	file    *spillFile
	parts   int
	workers Local[partitionWorker]
	// bufferBytes is how much a worker gathers before it writes a block for each part.
	bufferBytes int
}

type partitionWorker struct {
	route    Route
	builders []*vector.Builder
	// parts has the part of each buffered row.
	parts   []uint8
	charged int
	written []Rows

	columns []*vector.Vector
	order   []int32
	words   []uint64
	scratch vector.Buffer
}

// NewPartitioner returns one whose file and buffers are an account's.
func (x *Context) NewPartitioner(account *Account, parts int, newRoute func() Route) *Partitioner {
	// A larger buffer would leave the processor's cache before it is written.
	const mostBuffered = 4 << 20
	workers := NewLocal(x, func() *partitionWorker { return &partitionWorker{route: newRoute(), written: make([]Rows, parts)} })
	return &Partitioner{x: x, account: account, file: account.newFile(), parts: parts, workers: workers, bufferBytes: min(x.Buffers()/x.Threads, mostBuffered)}
}

// Add is a Sink.
func (p *Partitioner) Add(worker int, _ int64, batch *vector.Batch) error {
	w := p.workers.Get(worker)
	w.columns = AllColumns(batch, w.columns)
	if fit := vector.RowsThatFit(w.columns); fit < batch.Len() {
		var piece vector.Batch
		for start := 0; start < batch.Len(); start += fit {
			piece.Cut(batch, start, min(start+fit, batch.Len()))
			if err := p.Add(worker, 0, &piece); err != nil {
				return err
			}
		}
		return nil
	}
	buffered := len(w.parts)
	w.parts = vector.Extend(w.parts, buffered+batch.Len())
	w.route(batch, w.parts[buffered:])
	size := (1 + 4) * len(w.parts)
	for slot, v := range w.columns {
		if slot == len(w.builders) {
			w.builders = append(w.builders, vector.NewBuilder(v.Type()))
		}
		w.builders[slot].AppendVector(v)
		all := w.builders[slot].View()
		size += all.Len()*all.Encoding().Width() + len(all.Bytes())
	}
	if size < p.bufferBytes {
		return nil
	}
	// The buffers and their encoding last from the first write on.
	return cmp.Or(p.account.Track(&w.charged, 2*size), p.flush(w))
}

// flush writes a block for each part that has buffered rows.
func (p *Partitioner) flush(w *partitionWorker) error {
	if len(w.parts) == 0 {
		return nil
	}
	var ends [MostParts]int32
	for _, part := range w.parts {
		ends[part]++
	}
	at := int32(0)
	for part, count := range ends {
		ends[part], at = at, at+count
	}
	w.order = vector.Resize(w.order, len(w.parts))
	for row, part := range w.parts {
		w.order[ends[part]] = int32(row)
		ends[part]++
	}

	w.columns, w.words, w.parts = w.columns[:0], w.words[:0], w.parts[:0]
	for _, builder := range w.builders {
		w.columns = append(w.columns, builder.View())
	}
	blocks, start := make([]block, p.parts), int32(0)
	for part, end := range ends[:p.parts] {
		if start < end {
			w.words, blocks[part] = p.file.encode(w.words, w.columns, w.order[start:end], &w.scratch)
		}
		start = end
	}
	for _, builder := range w.builders {
		builder.Reset()
	}

	first, err := p.file.write(w.words)
	for part, b := range blocks {
		if b.rows > 0 {
			b.at += first
			w.written[part].add(b)
		}
	}
	return err
}

// Finish returns the rows of each part.
func (p *Partitioner) Finish() ([]*Rows, error) {
	workers := p.workers.All()
	err := p.x.Parallel(len(workers), func(_, i int) error { return p.flush(workers[i]) })
	parts := make([]*Rows, p.parts)
	for part := range parts {
		parts[part] = &Rows{}
		for _, w := range workers {
			parts[part].Append(&w.written[part])
		}
	}
	for _, w := range workers {
		p.account.Release(w.charged)
	}
	clear(p.workers.values)
	return parts, err
}

// Partition divides all the rows that give pushes.
func (p *Partitioner) Partition(give func(Sink) error) ([]*Rows, error) {
	if err := give(p.Add); err != nil {
		return nil, err
	}
	return p.Finish()
}

// HashedParts is how many parts rows are hashed into.
const HashedParts = 1 << hashedBits

const hashedBits = 6

// PartOf returns the part for a key's hash. Each depth divides keys in another way, and none as hash tables place them.
func PartOf(hash uint64, depth int) uint8 {
	return uint8(keys.Mix(hash+uint64(depth)) >> (64 - hashedBits))
}

// NewHashPartitioner returns a Partitioner that goes by the keys in some slots.
func (x *Context) NewHashPartitioner(account *Account, slots []int) *Partitioner {
	return x.NewPartitioner(account, HashedParts, func() Route {
		var hasher keys.Hasher
		return func(batch *vector.Batch, parts []uint8) {
			for row, hash := range hasher.Hash(Columns(batch, slots), batch.Len()) {
				parts[row] = PartOf(hash, account.depth)
			}
		}
	})
}
