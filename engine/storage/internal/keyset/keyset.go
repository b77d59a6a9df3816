// Package keyset holds the keys of a table's rows, to check that they are unique and that others refer to them.
package keyset

import (
	"context"

	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/vector"
)

// blockRows is how many keys are prepared at a time, so that they stay in the cache.
const blockRows = 2048

// largestPresized bounds the first size of a map, since making it cannot be canceled.
const largestPresized = 1 << 19

// Keys holds one vector for each column of a key. Rows with a NULL in any of them have no key.
type Keys []*vector.Vector

// Len returns the number of rows.
func (k Keys) Len() int { return k[0].Len() }

// HasNull reports whether a row has a NULL.
func (k Keys) HasNull(row int) bool {
	for _, column := range k {
		if column.IsNull(row) {
			return true
		}
	}
	return false
}

// Gather returns some of the rows.
func (k Keys) Gather(rows []int32) Keys {
	gathered := make(Keys, len(k))
	for i, column := range k {
		gathered[i] = column.Gather(rows)
	}
	return gathered
}

// Set is an immutable set of keys.
type Set interface {
	// Mark sets found for the rows whose key is in the set, and leaves the other flags alone.
	Mark(keys Keys, found []bool)
}

// builder is a Set that is being filled.
type builder interface {
	// add returns the first row whose key was there already, or -1.
	add(keys Keys) (duplicate int)
	finish() Set
}

// Build returns the set of the keys in parts, and the position of the first row that repeats a key, or -1.
func Build(ctx context.Context, parts []Keys) (set Set, duplicate int, err error) {
	rows := 0
	for _, part := range parts {
		rows += part.Len()
	}
	var b builder
	switch p, ok := newPacking(parts); {
	case !ok:
		b = make(encodedSet, min(rows, largestPresized))
	case p.size <= maxDenseSize && p.size/maxBitsPerKey <= uint64(rows):
		b = &denseSet{packing: p, words: make([]uint64, p.size/64+1)}
	default:
		b = newSparseSet(p, rows)
	}
	duplicate, start := -1, 0
	for _, part := range parts {
		if ctx.Err() != nil {
			return nil, -1, parallel.Canceled(ctx)
		}
		if row := b.add(part); row >= 0 && duplicate < 0 {
			duplicate = start + row
		}
		start += part.Len()
	}
	return b.finish(), duplicate, nil
}
