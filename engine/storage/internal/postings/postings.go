// Package postings maps keys to the rows that have them.
package postings

import (
	"context"
	"math"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/engine/storage/internal/keyset"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// longestList is the most rows that a key has in a plain list. A bitmap of so few is no smaller.
const longestList = 256

// Run indexes consecutive rows of a table. It never changes.
type Run struct {
	// From is the position of the first row.
	From int

	// keys holds the distinct keys, and slots is a hash table of their numbers plus one.
	keys  []*vector.Vector
	slots []int32
	// Key i has the rows lists[starts[i]:starts[i+1]], or if those are none, bitmaps[i].
	starts  []int32
	lists   []uint32
	bitmaps map[int32]*roaring.Bitmap
}

// Build indexes some rows, of which there is at least one and the first is at position from.
func Build(ctx context.Context, parts []keyset.Keys, from int) (*Run, error) {
	columns, rows := make([]types.Type, len(parts[0])), 0
	for i, column := range parts[0] {
		columns[i] = column.Type()
	}
	for _, part := range parts {
		rows += part.Len()
	}
	if from+rows > math.MaxInt32 {
		return nil, types.Errorf(types.LimitExceeded, "an index cannot hold more than %d rows", math.MaxInt32)
	}
	distinct, numbers := keys.NewTable(columns, keys.Forecast{Rows: float64(rows)}), make([]int32, 0, rows)
	for _, part := range parts {
		inBatches(ctx, part, func(batch keyset.Keys, _ int) { numbers = append(numbers, distinct.Insert(batch, batch.Len())...) })
	}
	if ctx.Err() != nil {
		return nil, parallel.Canceled(ctx)
	}
	r := &Run{From: from, keys: distinct.Keys(), slots: make([]int32, keys.SlotsFor(distinct.Len())), bitmaps: map[int32]*roaring.Bitmap{}}
	r.post(ctx, numbers, distinct.Len())
	r.eachHome(ctx, r.keys, func(key, slot int) {
		for r.slots[slot] != 0 {
			slot = r.after(slot)
		}
		r.slots[slot] = int32(key) + 1
	})
	if ctx.Err() != nil {
		return nil, parallel.Canceled(ctx)
	}
	return r, nil
}

// post files each row under the number of its key. Like eachHome and inBatches, it stops short once ctx has ended.
func (r *Run) post(ctx context.Context, numbers []int32, distinct int) {
	stopped := func(row int) bool { return row%vector.BatchRows == 0 && ctx.Err() != nil }
	counts := make([]int32, distinct)
	for row, key := range numbers {
		if stopped(row) {
			return
		}
		counts[key]++
	}
	r.starts = make([]int32, distinct+1)
	for key, count := range counts {
		if stopped(key) {
			return
		}
		if count > longestList {
			r.bitmaps[int32(key)], count = roaring.New(), 0
		}
		r.starts[key+1] = r.starts[key] + count
	}
	r.lists = make([]uint32, r.starts[distinct])
	for row, key := range numbers {
		if stopped(row) {
			return
		} else if counts[key] > longestList {
			r.bitmaps[key].Add(uint32(r.From + row))
		} else {
			r.lists[r.starts[key+1]-counts[key]] = uint32(r.From + row)
			counts[key]--
		}
	}
	for _, bitmap := range r.bitmaps {
		bitmap.RunOptimize()
	}
}

// Match returns, for each row of wanted, the place of the row of distinct that has the same key. There must be one.
func Match(ctx context.Context, distinct, wanted keyset.Keys) ([]int32, error) {
	r, err := Build(ctx, []keyset.Keys{distinct}, 0)
	if err != nil {
		return nil, err
	}
	rows := make([]int32, wanted.Len())
	r.eachKey(ctx, wanted, func(row int, key int32) { rows[row] = int32(r.lists[r.starts[key]]) })
	if ctx.Err() != nil {
		return nil, parallel.Canceled(ctx)
	}
	return rows, nil
}

// Find adds to found the rows that have any of the wanted keys, or some of them if ctx ends.
func (r *Run) Find(ctx context.Context, wanted []*vector.Vector, found *roaring.Bitmap) {
	r.eachKey(ctx, wanted, func(_ int, key int32) {
		if r.starts[key] == r.starts[key+1] {
			found.Or(r.bitmaps[key])
		} else {
			found.AddMany(r.lists[r.starts[key]:r.starts[key+1]])
		}
	})
}

// eachKey visits each wanted row whose key the run has, with the number of that key.
func (r *Run) eachKey(ctx context.Context, wanted []*vector.Vector, visit func(row int, key int32)) {
	r.eachHome(ctx, wanted, func(row, slot int) {
		for r.slots[slot] != 0 && !keys.EqualRows(wanted, row, r.keys, int(r.slots[slot]-1)) {
			slot = r.after(slot)
		}
		if r.slots[slot] != 0 {
			visit(row, r.slots[slot]-1)
		}
	})
}

func (r *Run) after(slot int) int { return (slot + 1) & (len(r.slots) - 1) }

// eachHome visits each row of some keys with the slot that it hashes to.
func (r *Run) eachHome(ctx context.Context, columns keyset.Keys, visit func(row, slot int)) {
	var hasher keys.Hasher
	inBatches(ctx, columns, func(batch keyset.Keys, start int) {
		for i, hash := range hasher.Hash(batch, batch.Len()) {
			visit(start+i, int(hash&uint64(len(r.slots)-1)))
		}
	})
}

func inBatches(ctx context.Context, columns keyset.Keys, visit func(batch keyset.Keys, start int)) {
	batch := make(keyset.Keys, len(columns))
	for start := 0; start < columns.Len() && ctx.Err() == nil; start += vector.BatchRows {
		for i, column := range columns {
			batch[i] = column.Slice(start, min(start+vector.BatchRows, columns.Len()))
		}
		visit(batch, start)
	}
}
