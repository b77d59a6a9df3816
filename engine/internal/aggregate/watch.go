package aggregate

import (
	"github.com/riffle/riffle/engine/internal/exec"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/vector"
)

// watched returns add for an aggregate whose groups are watched from above.
func (h *hashing) watched(watch *exec.GroupWatch) exec.Sink {
	h.whole = true
	if watch.Filter == nil {
		return func(worker int, seq int64, batch *vector.Batch) error {
			if err := h.add(worker, seq, batch); err != nil || int64(h.workers.Get(worker).groups.len()) < watch.Enough {
				return err
			}
			return exec.ErrEnough
		}
	}
	type watcher struct {
		filter       *eval.Filter
		passed, news vector.Batch
		firsts       []int32
	}
	slot := h.x.Slots(h.layout, operators.ColList{watch.Col})
	watchers := exec.NewLocal(h.x, func() *watcher {
		w := &watcher{filter: eval.NewFilter(h.x.Input(h.layout), nil)}
		sieve, cost := watch.Filter.NewSieve()
		w.filter.AddSieve(slot[0], cost, false, sieve)
		return w
	})
	return func(worker int, _ int64, batch *vector.Batch) error {
		w := watchers.Get(worker)
		rows, err := w.filter.Select(batch)
		if err != nil || len(rows) == 0 {
			return err
		}
		if len(rows) < batch.Len() {
			w.passed.Pick(batch, rows)
			batch = &w.passed
		}
		if h.hasSpilled() {
			return h.add(worker, 0, batch)
		}
		next := int32(h.workers.Get(worker).groups.len())
		ids, err := h.group(worker, batch)
		w.firsts = w.firsts[:0]
		for row, id := range ids {
			if id == next {
				w.firsts, next = append(w.firsts, int32(row)), next+1
			}
		}
		if err == nil {
			err = h.relieve(worker)
		}
		if err != nil || len(w.firsts) == 0 {
			return err
		}
		w.news.Reset(len(w.firsts), 1)
		w.news.Take(batch, slot, w.firsts)
		return watch.Add(worker, &w.news)
	}
}
