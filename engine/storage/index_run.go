package storage

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/riffle/riffle/engine/storage/internal/postings"
	"github.com/riffle/riffle/vector"
)

// indexRun indexes a stretch of a table's rows. It gives the positions that they had when it was built,
// so it lists those deleted since, to work out where the others are now.
type indexRun struct {
	*postings.Run
	// start is the position that its first remaining row has now.
	start int
	gone  []int
}

// find adds the positions of the rows that have any of some keys.
func (r indexRun) find(ctx context.Context, keys []*vector.Vector, found *roaring.Bitmap) {
	if r.start == r.From && r.gone == nil {
		r.Find(ctx, keys, found)
		return
	}
	built := roaring.New()
	r.Find(ctx, keys, built)
	built.Iterate(func(position uint32) bool {
		if before, isGone := slices.BinarySearch(r.gone, int(position)); !isGone {
			found.AddInt(r.start + int(position) - r.From - before)
		}
		return true
	})
}

// without returns the index once the rows at some ascending positions of that many have been deleted.
// It reports false if so many are gone by now that it is better built again.
func (x lookupIndex) without(positions []int64, rows int) (lookupIndex, bool) {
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
	x.runs = runs
	return x, gone*mostGone <= rows
}

// goneAfter returns gone with some more of the remaining rows, which ascend and count from start.
func (r indexRun) goneAfter(deleted []int32) []int {
	if len(deleted) == 0 {
		return r.gone
	}
	merged, earlier := make([]int, 0, len(r.gone)+len(deleted)), 0
	for _, row := range deleted {
		for earlier < len(r.gone) && r.gone[earlier] <= r.From+int(row)+earlier {
			merged = append(merged, r.gone[earlier])
			earlier++
		}
		merged = append(merged, r.From+int(row)+earlier)
	}
	return append(merged, r.gone[earlier:]...)
}
