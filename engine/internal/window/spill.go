package window

import (
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/sorting"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/vector"
)

// Rows that do not fit in memory go to disk in ranges of whole partitions. A partition that is too
// long by itself is sorted on disk, and computed in slabs.

func (w *window) byPartition() sorting.Division {
	return sorting.Division{Layout: w.layout, Ordering: operators.Ascending(w.op.Partition.List()...), Need: w.need}
}

func (w *window) byOrdering() sorting.Division {
	return sorting.Division{Layout: w.layout, Ordering: w.op.Ordering, Need: w.need}
}

// need is an exec.Need. The rows are flattened, then sorted, and may then be one task.
func (w *window) need(rows, bytes int) int {
	const flagsAndOrder = 6
	return bytes + max(bytes, rows*(flagsAndOrder+bytesPerValue*len(w.op.Calls)))
}

// runSpilled takes whole partitions that fit in memory, or one that does not.
func (w *window) runSpilled(rows *exec.Rows, account *exec.Account, fits bool) error {
	if !fits {
		ranges, err := w.byOrdering().Divide(w.x, account, rows)
		if err != nil {
			return err
		}
		return w.runOnDisk(ranges, account)
	}
	loaded, err := w.x.Load(rows, w.layout, account)
	if err != nil {
		return err
	}
	return w.runInMemory(loaded, account)
}

// runOnDisk takes one partition, in ranges of its ordering.
func (w *window) runOnDisk(ranges *sorting.Ranges, account *exec.Account) error {
	x := w.x
	var newPeers bits
	store := x.NewDiskStore(account)
	phases := x.NewPhases(store.Add)
	err := ranges.Each(func(rows *exec.Rows, account *exec.Account, fits bool) error {
		if !fits {
			for at := range rows.Len {
				newPeers.add(at == 0)
			}
			return x.Give(rows, phases.Next())
		}
		loaded, err := x.Load(rows, w.layout, account)
		if err != nil {
			return err
		}
		s, err := w.sort(loaded, account)
		if err != nil {
			return err
		}
		for _, starts := range s.newPeers {
			newPeers.add(starts)
		}
		return x.EmitRows(s.input, exec.Find(w.layout, w.layout), s.rows, phases.Next())
	})
	if err != nil {
		return err
	}
	all, err := store.Finish()
	if err != nil {
		return err
	}

	l := &long{window: w, account: account.Below(), rows: all.Len, newPeers: newPeers.between}
	l.read = func(from, to int, account *exec.Account) (s sorted, err error) {
		rows := all.Slice(from, to)
		if err := account.Grow(2 * rows.Bytes); err != nil {
			return s, err
		}
		s.rows, s.newPeers = make([]int32, to-from), newPeers.between(from, to)
		for at := range s.rows {
			s.rows[at] = int32(at)
		}
		s.input, err = rows.Read()
		return s, err
	}
	// A worker holds a slab, and for a call also the slabs on either side.
	const slabsAtOnce = 5
	fitting := l.account.Allowance() / x.Threads / slabsAtOnce / w.need(1, all.Bytes/all.Len+1)
	return l.run(min(max(fitting, x.BatchRows()), x.MorselRows(all.Len)))
}

// bits is a list of flags.
type bits struct {
	words []uint64
	len   int
}

func (b *bits) add(flag bool) {
	if b.len%64 == 0 {
		b.words = append(b.words, 0)
	}
	b.words[b.len/64] |= uint64(vector.Count(flag)) << (b.len % 64)
	b.len++
}

func (b *bits) between(from, to int) []bool {
	flags := make([]bool, to-from)
	for i := range flags {
		at := uint(from + i)
		flags[i] = b.words[at/64]>>(at%64)&1 != 0
	}
	return flags
}
