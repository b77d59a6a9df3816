package aggregate

import (
	"cmp"
	"sync"
	"sync/atomic"

	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/vector"
)

// The states of aggregates may be a host's, and cannot be written to disk. So a hashing that runs short of memory
// keeps the groups that it has, and writes the rest of its input to disk, in parts by the hash of the keys.
// Each part is then grouped by itself, starting from its share of the kept groups.
//
// The arguments of a distinct aggregate are plain rows. A worker writes them out and starts again.

// spill is what a hashing has on disk.
type spill struct {
	// rest is set once the input goes there.
	rest atomic.Pointer[exec.Partitioner]
	// The distinct feeds have accounts for their tables and their files. The mutex guards the making of a partitioner.
	pairsAccount, filesAccount *exec.Account
	pairsOnDisk                []*exec.Partitioner
	mutex                      sync.Mutex
}

const (
	// growth is the memory that groups need for each byte that they hold, since tables double and are merged by copying.
	growth = 3
	// mostDepth is how often rows are divided. Those that are still together then share a key.
	mostDepth = 5
)

func isTight(account *exec.Account) bool { return growth*account.Bytes() > account.Allowance() }

func (h *hashing) hasSpilled() bool { return h.rest.Load() != nil }

// relieve follows a worker's batch, and starts to spill if memory is short.
func (h *hashing) relieve(worker int) error {
	w := h.workers.Get(worker)
	if isTight(h.pairsAccount) {
		for which := range h.pairs {
			if err := h.writePairs(worker, w, which, h.partitionerOfPairs(which)); err != nil {
				return err
			}
		}
	}
	if !isTight(h.account) {
		return nil
	}
	if w.groups.earlier+w.groups.len() < 2 || h.account.Depth() == mostDepth {
		return w.groups.totals.affordGrowth(h.account)
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if !h.hasSpilled() {
		h.rest.Store(h.x.NewHashPartitioner(h.account, h.keySlots))
	}
	return nil
}

func (h *hashing) partitionerOfPairs(which int) *exec.Partitioner {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.pairsOnDisk[which] == nil {
		// Its buffers must not count as pairs, or they would be written after every batch.
		h.pairsOnDisk[which] = h.x.NewHashPartitioner(h.filesAccount, firstSlots(len(h.pairs[which].keyTypes)))
	}
	return h.pairsOnDisk[which]
}

func firstSlots(n int) []int {
	slots := make([]int, n)
	for i := range slots {
		slots[i] = i
	}
	return slots
}

// writePairs empties what w holds for one distinct feed.
func (h *hashing) writePairs(worker int, w *hashWorker, which int, to *exec.Partitioner) error {
	var piece vector.Batch
	for _, g := range h.drainPairs(w, which) {
		all := vector.NewBatch(g.len(), g.table.Keys()...)
		for start := 0; start < g.len(); start += vector.BatchRows {
			piece.Cut(all, start, min(start+vector.BatchRows, g.len()))
			if err := cmp.Or(h.x.Check(), to.Add(worker, 0, &piece)); err != nil {
				return err
			}
		}
		g.release()
	}
	return nil
}

// finishPairs writes what all the workers hold for one distinct feed, and returns the parts.
func (h *hashing) finishPairs(which int, to *exec.Partitioner) ([]*exec.Rows, error) {
	workers := h.workers.All()
	return to.Partition(func(exec.Sink) error {
		return h.x.Parallel(len(workers), func(worker, i int) error { return h.writePairs(worker, workers[i], which, to) })
	})
}

// eachSpilledDistinct is eachDistinct for a feed that has spilled.
func (h *hashing) eachSpilledDistinct(which int, use func([]*groups) error) error {
	pair := h.pairs[which]
	parts, err := h.finishPairs(which, h.pairsOnDisk[which])
	for i := 0; i < len(parts) && err == nil; i++ {
		distinct := pair.hashingBy(pair.keyTypes, firstSlots(len(pair.keyTypes)), h.account.Below(), forecastFor(parts[i]))
		err = distinct.complete(parts[i], use)
	}
	return err
}

func forecastFor(rows *exec.Rows) keys.Forecast { return keys.Forecast{Rows: float64(rows.Len)} }

// complete takes in the last rows, gives use all the groups, and closes h.
func (h *hashing) complete(rows *exec.Rows, use func([]*groups) error) error {
	defer h.close()
	if err := h.x.Give(rows, h.add); err != nil {
		return err
	}
	return h.each(false, use)
}

// each gives use all the groups once the input has ended: in one call, or else in one for each part that was spilled.
func (h *hashing) each(alwaysRow bool, use func(parts []*groups) error) error {
	if !h.hasSpilled() {
		parts, err := h.finish(alwaysRow)
		if err != nil {
			return err
		}
		return use(parts)
	}
	rest, err := h.rest.Load().Finish()
	if err != nil {
		return err
	}
	pairs, err := h.pairsByKey()
	if err != nil {
		return err
	}
	kept, divider := h.drain(), &partitioner{parts: exec.HashedParts, spilledAt: h.account}
	err = h.x.Parallel(len(kept), func(_, i int) (err error) {
		kept[i].members, err = divider.split(kept[i], nil)
		return err
	})
	for part := 0; part < len(rest) && err == nil; part++ {
		below := h.hashingBy(h.keyTypes, h.keySlots, h.account.Below(), forecastFor(rest[part]))
		err = below.resume(kept, part, pairs)
		if err == nil {
			err = below.complete(rest[part], use)
		}
		below.close()
	}
	return err
}

// pairsByKey returns the parts of each distinct feed's arguments, divided as the rest of the input is.
func (h *hashing) pairsByKey() ([][]*exec.Rows, error) {
	all := make([][]*exec.Rows, len(h.pairs))
	for which, earlier := range h.pairsOnDisk {
		var written []*exec.Rows
		var err error
		if earlier != nil {
			written, err = earlier.Finish()
		}
		byKey := h.x.NewHashPartitioner(h.filesAccount, firstSlots(len(h.keySlots)))
		if err == nil {
			err = h.x.Give(exec.Joined(written), byKey.Add)
		}
		if err == nil {
			all[which], err = h.finishPairs(which, byKey)
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// resume takes in one part of what a hashing held when it began to spill.
func (h *hashing) resume(kept []*groups, part int, pairs [][]*exec.Rows) error {
	err := h.x.Parallel(len(kept), func(worker, i int) error {
		return h.workers.Get(worker).groups.take(kept[i].totals, kept[i].table.Keys(), kept[i].members[part])
	})
	for which := 0; which < len(pairs) && err == nil; which++ {
		err = h.x.Give(pairs[which][part], func(worker int, _ int64, batch *vector.Batch) error {
			w := h.workers.Get(worker)
			w.columns = exec.AllColumns(batch, w.columns)
			w.pairs[which].insert(w.columns, batch.Len())
			if err := w.pairs[which].settle(batch.Len()); err != nil {
				return err
			}
			return h.relieve(worker)
		})
	}
	return err
}
