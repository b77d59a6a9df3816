package storage

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/riffle/riffle/engine/storage/internal/keyset"
	"github.com/riffle/riffle/engine/storage/internal/postings"
)

// mostPatched is how many rows' keys may change before an index is built again.
const mostPatched = 2048

// indexPatch indexes the rows whose keys have been updated, and overrules what the runs say of them.
type indexPatch struct {
	// positions ascend, and keys numbers the rows by their place among those.
	positions []int64
	keys      *postings.Run
}

func newPatch(ctx context.Context, t *Table, columns []int, positions []int64) (patch indexPatch, err error) {
	if len(positions) > 0 {
		patch.positions = positions
		patch.keys, err = postings.Build(ctx, t.segments.gather(columns, positions), 0)
	}
	return patch, err
}

// correct turns the rows that the runs gave for some keys into those that have them now.
func (p indexPatch) correct(ctx context.Context, parts []keyset.Keys, found *roaring.Bitmap) {
	if p.keys == nil {
		return
	}
	for _, position := range p.positions {
		found.Remove(uint32(position))
	}
	places := roaring.New()
	for _, keys := range parts {
		p.keys.Find(ctx, keys, places)
	}
	for _, place := range places.ToArray() {
		found.Add(uint32(p.positions[place]))
	}
}

// remaining returns the positions that the patched rows have once those at others, which ascend, are deleted.
func (p indexPatch) remaining(deleted []int64) (positions []int64) {
	for _, position := range p.positions {
		if before, isGone := slices.BinarySearch(deleted, position); !isGone {
			positions = append(positions, position-int64(before))
		}
	}
	return positions
}

// afterUpdate returns the index of a version in which its columns have changed at some positions.
func (x lookupIndex) afterUpdate(ctx context.Context, t *Table, positions []int64) (_ lookupIndex, err error) {
	if len(x.runs) == 0 || len(x.patch.positions)+len(positions) > mostPatched {
		return x.emptied().extend(ctx, t, 0)
	}
	patched := slices.Concat(x.patch.positions, positions)
	slices.Sort(patched)
	x.patch, err = newPatch(ctx, t, x.Columns, slices.Compact(patched))
	return x, err
}
