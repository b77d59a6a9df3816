package storage

import (
	"context"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/riffle/riffle/engine/storage/internal/keyset"
	"github.com/riffle/riffle/engine/storage/internal/postings"
	"github.com/riffle/riffle/internal/parallel"
)

// indexRun indexes a stretch of a table's rows. It gives the positions that they had when it was built,
// so it lists those deleted since, to work out where the others are now.
type indexRun struct {
	*lazyRun
	// start is the position that its first remaining row has now.
	start int
	gone  []int
}

// lazyRun is a postings.Run that is built when it is first needed.
type lazyRun struct {
	from  int
	mutex sync.Mutex
	// parts holds the rows until there is a run.
	parts []keyset.Keys
	run   *postings.Run
}

func (l *lazyRun) build(ctx context.Context) (*postings.Run, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.run == nil {
		run, err := postings.Build(ctx, l.parts, l.from)
		if err != nil {
			return nil, err
		}
		l.run, l.parts = run, nil
	}
	return l.run, nil
}

// find adds the positions of the rows that have any of some keys.
func (r indexRun) find(ctx context.Context, keys keyset.Keys, found *roaring.Bitmap) error {
	run, err := r.build(ctx)
	if err != nil {
		return err
	}
	if r.start == r.from && r.gone == nil {
		run.Find(ctx, keys, found)
		return nil
	}
	built := roaring.New()
	run.Find(ctx, keys, built)
	built.Iterate(func(position uint32) bool {
		if before, isGone := slices.BinarySearch(r.gone, int(position)); !isGone {
			found.AddInt(r.start + int(position) - r.from - before)
		}
		return true
	})
	return nil
}

// find returns the positions of the rows that have any of some keys.
func (x lookupIndex) find(ctx context.Context, parts ...keyset.Keys) (*roaring.Bitmap, error) {
	found := roaring.New()
	for _, run := range x.runs {
		for _, keys := range parts {
			if err := run.find(ctx, keys, found); err != nil {
				return nil, err
			}
		}
	}
	x.patch.correct(ctx, parts, found)
	if ctx.Err() != nil {
		return nil, parallel.Canceled(ctx)
	}
	return found, nil
}

func (x lookupIndex) emptied() lookupIndex { return lookupIndex{Index: x.Index, lazy: x.lazy} }

// extend returns an index that has a table's rows from some position on too. Runs of like size
// are merged, so that they stay few.
func (x lookupIndex) extend(ctx context.Context, t *Table, from int) (_ lookupIndex, err error) {
	if from == t.rows || !t.canLookUp(x.Columns) {
		return x, nil
	}
	runs := x.runs
	for len(runs) > 0 && from-runs[len(runs)-1].start <= 2*(t.rows-from) {
		runs, from = runs[:len(runs)-1], runs[len(runs)-1].start
	}
	run := &lazyRun{from: from, parts: t.segments.keys(x.Columns, from, t.rows)}
	if !x.lazy {
		_, err = run.build(ctx)
	}
	x.runs = append(slices.Clip(runs), indexRun{lazyRun: run, start: from})
	return x, err
}

// afterDelete returns the index of a version from which the rows at some ascending positions have been deleted.
func (x lookupIndex) afterDelete(ctx context.Context, t *Table, positions []int64) (_ lookupIndex, err error) {
	rows := t.rows + len(positions)
	const mostGone = 8 // one in
	runs, gone := slices.Clone(x.runs), 0
	for i, run := range x.runs {
		end := rows
		if i+1 < len(runs) {
			end = x.runs[i+1].start
		}
		deleted, before := within(positions, int64(run.start), int64(end))
		runs[i].start -= before
		runs[i].gone = run.goneAfter(deleted)
		gone += len(runs[i].gone)
	}
	if gone*mostGone > rows {
		return x.emptied().extend(ctx, t, 0)
	}
	x.runs = runs
	x.patch, err = newPatch(ctx, t, x.Columns, x.patch.remaining(positions))
	return x, err
}

// goneAfter returns gone with some more of the remaining rows, which ascend and count from start.
func (r indexRun) goneAfter(deleted []int32) []int {
	if len(deleted) == 0 {
		return r.gone
	}
	merged, earlier := make([]int, 0, len(r.gone)+len(deleted)), 0
	for _, row := range deleted {
		for earlier < len(r.gone) && r.gone[earlier] <= r.from+int(row)+earlier {
			merged = append(merged, r.gone[earlier])
			earlier++
		}
		merged = append(merged, r.from+int(row)+earlier)
	}
	return append(merged, r.gone[earlier:]...)
}
