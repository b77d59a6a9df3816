package storage

import (
	"context"
	"slices"

	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/engine/storage/internal/keyset"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/types"
)

// A few keys are found by an index or in a few segments, without a set of all the table's.
const fewKeys, fewSegments = 1024, 4

func countKeys(parts []keyset.Keys) (rows int) {
	for _, part := range parts {
		rows += part.Len()
	}
	return rows
}

// canProbe reports whether rowsWith is quicker than making a set of the table's own keys.
func (t *Table) canProbe(columns []int, parts []keyset.Keys) bool {
	few := countKeys(parts) <= fewKeys
	if index := t.indexOn(columns); index != nil {
		return few || !index.lazy
	}
	if !few {
		return false
	}
	mayHold, reached := zoneTest(columns, parts), 0
	for _, segment := range t.segments {
		if segment.Rows() >= settledRows && mayHold(segment) {
			reached++
		}
	}
	return reached <= fewSegments && t.rows >= leastIndexedRows
}

// rowsWith returns the ascending positions of the rows whose columns hold any of some keys. A key with a NULL matches none.
func (t *Table) rowsWith(ctx context.Context, columns []int, parts []keyset.Keys) (positions []int64, err error) {
	parts = withoutNulls(parts)
	if len(parts) == 0 {
		return nil, nil
	}
	if index := t.indexOn(columns); index != nil {
		found, err := index.find(ctx, parts...)
		if err != nil {
			return nil, err
		}
		for next := found.Iterator(); next.HasNext(); {
			positions = append(positions, int64(next.Next()))
		}
		return positions, nil
	}

	set, _, err := keyset.Build(ctx, parts)
	if err != nil {
		return nil, err
	}
	mayHold, starts := zoneTest(columns, parts), t.segments.starts()
	for i, segment := range t.segments {
		if ctx.Err() != nil {
			return nil, parallel.Canceled(ctx)
		}
		if !mayHold(segment) {
			continue
		}
		keys, found := t.segments[i:i+1].keys(columns, 0, segment.Rows())[0], make([]bool, segment.Rows())
		set.Mark(keys, found)
		for row := range found {
			if found[row] && !keys.HasNull(row) {
				positions = append(positions, starts[i]+int64(row))
			}
		}
	}
	return positions, nil
}

// zoneTest returns whether a segment's zones leave room for any of some keys.
func zoneTest(columns []int, parts []keyset.Keys) func(*engine.MemorySegment) bool {
	wanted := make([]*engine.MemorySegment, len(parts))
	for i, part := range parts {
		wanted[i] = engine.NewSegment(part.Len(), part)
	}
	return func(segment *engine.MemorySegment) bool {
		return slices.ContainsFunc(wanted, func(keys *engine.MemorySegment) bool {
			for i, ordinal := range columns {
				least, greatest := segment.Zone(ordinal)
				from, to := keys.Zone(i)
				if !least.IsNull() && !from.IsNull() && (types.Compare(to, least) < 0 || types.Compare(from, greatest) > 0) {
					return false
				}
			}
			return true
		})
	}
}

// selectKeys returns the rows of some keys that pass a test, without any empty part.
func selectKeys(parts []keyset.Keys, test func(part keyset.Keys) func(row int) bool) (selected []keyset.Keys) {
	for _, part := range parts {
		passes := test(part)
		var rows []int32
		for row := range part.Len() {
			if passes(row) {
				rows = append(rows, int32(row))
			}
		}
		if len(rows) > 0 {
			selected = append(selected, part.Gather(rows))
		}
	}
	return selected
}

func withoutNulls(parts []keyset.Keys) []keyset.Keys {
	return selectKeys(parts, func(part keyset.Keys) func(int) bool {
		return func(row int) bool { return !part.HasNull(row) }
	})
}

// keysAmong returns a key's index, with its sets made. It is only good for asking about the keys in parts.
func (t *Table) keysAmong(ctx context.Context, key int, parts []keyset.Keys) (keyIndex, error) {
	index, columns := t.indexes[key], t.schema.Keys[key].Columns
	if index.isBuilt() || !t.canProbe(columns, parts) {
		return index, index.build(ctx, t.segments, columns)
	}
	positions, err := t.rowsWith(ctx, columns, parts)
	// The index leaves out any rows that are still being checked.
	checked, _ := slices.BinarySearch(positions, int64(index[len(index)-1].to))
	if err != nil || checked == 0 {
		return nil, err
	}
	set, _, err := keyset.Build(ctx, t.segments.gather(columns, positions[:checked]))
	return keyIndex{{set: set}}, err
}
