package storage

import (
	"context"
	"slices"
	"sync"

	"github.com/riffle/riffle/engine/storage/internal/keyset"
)

// maxKeptKeys is the size above which the set that checked a load is dropped, to be made again only
// if more rows come or a foreign key needs it.
const maxKeptKeys = 1 << 20

// keyIndex holds one key's values, as a set for each of a few runs of rows. Sets never change, so a
// failed load has nothing to undo. The table's writer uses it, and so do those of its children.
type keyIndex []*keyRun

type keyRun struct {
	from, to int
	// set is nil until it is needed, and is made under the mutex.
	mutex sync.Mutex
	set   keyset.Set
}

// plus adds a run, and merges runs of like size so that they stay few.
func (x keyIndex) plus(run *keyRun) keyIndex {
	if run.to-run.from > maxKeptKeys {
		run.set = nil
	}
	for len(x) > 0 {
		last := x[len(x)-1]
		if last.to-last.from > 2*(run.to-run.from) {
			break
		}
		x, run = x[:len(x)-1], &keyRun{from: last.from, to: run.to}
	}
	return append(slices.Clone(x), run)
}

// isBuilt reports whether no set is missing.
func (x keyIndex) isBuilt() bool {
	return !slices.ContainsFunc(x, func(run *keyRun) bool {
		run.mutex.Lock()
		defer run.mutex.Unlock()
		return run.set == nil
	})
}

// build makes the sets that are missing.
func (x keyIndex) build(ctx context.Context, s segments, columns []int) error {
	for _, run := range x {
		if err := run.build(ctx, s, columns); err != nil {
			return err
		}
	}
	return nil
}

func (r *keyRun) build(ctx context.Context, s segments, columns []int) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.set != nil {
		return nil
	}
	set, _, err := keyset.Build(ctx, s.keys(columns, r.from, r.to))
	if err == nil {
		r.set = set
	}
	return err
}

// mark returns whether each row's key is present.
func (x keyIndex) mark(keys keyset.Keys) []bool {
	found := make([]bool, keys.Len())
	for _, run := range x {
		run.set.Mark(keys, found)
	}
	return found
}

// first returns the first row without NULLs whose key is present, or absent, as asked; or -1.
func (x keyIndex) first(keys keyset.Keys, present bool) int {
	found := x.mark(keys)
	for row := range found {
		if found[row] == present && !keys.HasNull(row) {
			return row
		}
	}
	return -1
}
