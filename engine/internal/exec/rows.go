package exec

import (
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/vector"
)

// Rows is rows that an operator has put aside, in memory or on disk. They can be read again and again, until its account is closed.
type Rows struct {
	// Len counts them, and Bytes is about what they take in memory.
	Len, Bytes int
	blocks     []block
}

// block is some rows: a batch, or else the words of a file from at on.
type block struct {
	seq         int64
	rows, bytes int
	batch       *vector.Batch
	file        *spillFile
	at          int64
	width       int
	hasText     bool
	// Of the rows that were stored, skipped come before this block's, and dropped after them.
	skipped, dropped int
}

func (r *Rows) add(blocks ...block) {
	for _, b := range blocks {
		r.Len += b.rows
		r.Bytes += b.bytes
	}
	r.blocks = append(r.blocks, blocks...)
}

// Append adds other rows at the end.
func (r *Rows) Append(other *Rows) { r.add(other.blocks...) }

// Joined returns the rows of all the parts.
func Joined(parts []*Rows) *Rows {
	all := &Rows{}
	for _, part := range parts {
		all.Append(part)
	}
	return all
}

// RowsOf returns the rows of some batches.
func RowsOf(batches []*vector.Batch) *Rows {
	r := &Rows{}
	for _, batch := range batches {
		r.add(block{rows: batch.Len(), batch: batch})
	}
	return r
}

// InMemory returns the batches, unless some are on disk.
func (r *Rows) InMemory() (batches []*vector.Batch, ok bool) {
	for _, b := range r.blocks {
		if b.batch == nil {
			return nil, false
		}
		batches = append(batches, b.batch)
	}
	return batches, true
}

// encode appends to words the given rows of some columns, and returns their block, which is placed within words.
func (f *spillFile) encode(words []uint64, columns []*vector.Vector, rows []int32, scratch *vector.Buffer) ([]uint64, block) {
	b := block{rows: len(rows), file: f, at: int64(len(words)), width: len(columns)}
	for _, v := range columns {
		words = f.codec.Append(words, v, rows, scratch)
		b.hasText = b.hasText || v.Encoding() == vector.Extents
	}
	b.bytes = wordBytes * (len(words) - int(b.at))
	return words, b
}

// read returns the block's rows. It uses the memory of spare, if that is given and there are no strings, whose bytes must last.
func (b *block) read(spare *[]uint64) (*vector.Batch, error) {
	batch := b.batch
	if batch == nil {
		if spare == nil || b.hasText {
			spare = new([]uint64)
		}
		*spare = vector.Resize(*spare, b.bytes/wordBytes)
		words, columns := *spare, make([]*vector.Vector, b.width)
		if err := b.file.read(words, b.at); err != nil {
			return nil, err
		}
		for i := range columns {
			columns[i], words = b.file.codec.Read(words, b.skipped+b.rows+b.dropped)
		}
		batch = vector.NewBatch(b.skipped+b.rows+b.dropped, columns...)
	}
	if b.rows == batch.Len() {
		return batch, nil
	}
	part := new(vector.Batch)
	part.Cut(batch, b.skipped, b.skipped+b.rows)
	return part, nil
}

// Split cuts the rows into runs of whole blocks, each as long as fits allows.
func (r *Rows) Split(fits func(rows, bytes int) bool) (runs []*Rows) {
	for start := 0; start < len(r.blocks); {
		run, end := &Rows{}, start
		for ; end < len(r.blocks) && (end == start || fits(run.Len+r.blocks[end].rows, run.Bytes+r.blocks[end].bytes)); end++ {
			run.Len += r.blocks[end].rows
			run.Bytes += r.blocks[end].bytes
		}
		run.blocks, start = r.blocks[start:end:end], end
		runs = append(runs, run)
	}
	return runs
}

// Give pushes some rows, in order.
func (x *Context) Give(r *Rows, out Sink) error {
	type reader struct {
		words []uint64
		piece vector.Batch
	}
	size, readers := x.MorselRows(r.Len), NewLocal[reader](x, nil)
	morsels := r.Split(func(rows, _ int) bool { return rows <= size })
	return x.Parallel(len(morsels), func(worker, task int) error {
		w := readers.Get(worker)
		for _, b := range morsels[task].blocks {
			whole, err := b.read(&w.words)
			for start := 0; start < b.rows && err == nil; start += vector.BatchRows {
				batch := whole
				if b.rows > vector.BatchRows {
					batch = &w.piece
					batch.Cut(whole, start, min(start+vector.BatchRows, b.rows))
				}
				err = x.Check()
				if err == nil {
					err = out(worker, int64(task), batch)
				}
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Load reads some rows into a relation that is only to be flattened, since its chunks have any size.
func (x *Context) Load(r *Rows, cols operators.ColList, account *Account) (*Relation, error) {
	if err := account.Grow(r.Bytes); err != nil {
		return nil, err
	}
	loaded := &Relation{Cols: cols, Chunks: make([]*vector.Batch, len(r.blocks)), Rows: r.Len, Bytes: r.Bytes}
	return loaded, x.Parallel(len(r.blocks), func(_, i int) (err error) {
		loaded.Chunks[i], err = r.blocks[i].read(nil)
		return err
	})
}

// Slice returns the rows from one position up to another.
func (r *Rows) Slice(from, to int) *Rows {
	part := &Rows{}
	for _, b := range r.blocks {
		start, end := max(from, 0), min(to, b.rows)
		from, to = from-b.rows, to-b.rows
		if start < end {
			b.skipped, b.rows, b.dropped = b.skipped+start, end-start, b.dropped+b.rows-end
			part.add(b)
		}
	}
	return part
}

// Read returns one or more rows as one batch, on the calling goroutine.
func (r *Rows) Read() (*vector.Batch, error) {
	batches := make([]*vector.Batch, len(r.blocks))
	for i := range batches {
		var err error
		batches[i], err = r.blocks[i].read(nil)
		if err != nil {
			return nil, err
		}
	}
	columns, parts := make([]*vector.Vector, batches[0].Width()), make([]*vector.Vector, len(batches))
	for slot := range columns {
		for i, batch := range batches {
			parts[i] = batch.Column(slot)
		}
		columns[slot] = vector.Concat(parts[0].Type(), parts...)
	}
	return vector.NewBatch(r.Len, columns...), nil
}

// Sample returns up to that many rows of some slots, from all over one or more rows.
func (r *Rows) Sample(slots []int, count int) ([]*vector.Vector, error) {
	const leastRows, mostBlocks = 3, 128
	// Long values make for a small sample.
	count = min(count, max(vector.BatchBytes/2/(r.Bytes/r.Len+1), leastRows))
	blocks := min(len(r.blocks), count, mostBlocks)
	parts := make([][]*vector.Vector, len(slots))
	for i := range blocks {
		batch, err := r.blocks[i*len(r.blocks)/blocks].read(nil)
		if err != nil {
			return nil, err
		}
		columns := Columns(batch, slots)
		rows := make([]int32, min(batch.Len(), count/blocks))
		for k := range rows {
			rows[k] = int32((2*k + 1) * batch.Len() / (2 * len(rows)))
		}
		for k, v := range columns {
			parts[k] = append(parts[k], v.Gather(rows).Compact())
		}
	}
	sample := make([]*vector.Vector, len(slots))
	for k := range sample {
		sample[k] = vector.Concat(parts[k][0].Type(), parts[k]...)
	}
	return sample, nil
}
