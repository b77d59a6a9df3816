package storage

import (
	"context"
	"slices"

	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/engine/storage/internal/keyset"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/types"
)

const (
	// tinyRows is the size below which a segment takes in any small one after it.
	tinyRows = 128
	// settledRows is the size from which a segment is never copied again.
	settledRows = engine.SegmentRows / 4
)

// segments is a table's rows in order.
type segments []*engine.MemorySegment

// plus returns s followed by more. Small segments of like size are merged, as in a binary counter,
// so that there are few of them and a row is copied only a few times.
func (s segments) plus(ctx context.Context, more segments) (segments, error) {
	all := slices.Clone(s)
	for _, segment := range more {
		if ctx.Err() != nil {
			return nil, parallel.Canceled(ctx)
		}
		from, rows := len(all), segment.Rows()
		for from > 0 && rows < settledRows && all[from-1].Rows() < min(max(tinyRows, 2*rows), settledRows) {
			from--
			rows += all[from].Rows()
		}
		all = append(all, segment)
		if from < len(all)-1 {
			all = append(all[:from], all[from:].merged(rows))
		}
	}
	return all, nil
}

func (s segments) merged(rows int) *engine.MemorySegment {
	parts := make([]keyset.Keys, len(s))
	for i, segment := range s {
		parts[i] = segment.Columns()
	}
	return engine.NewSegment(rows, joinKeys(parts))
}

// keys returns some columns of the rows from one position up to another.
func (s segments) keys(ordinals []int, from, to int) []keyset.Keys {
	var parts []keyset.Keys
	for _, segment := range s {
		if start, end := max(from, 0), min(to, segment.Rows()); start < end {
			part := make(keyset.Keys, len(ordinals))
			for i, ordinal := range ordinals {
				part[i] = segment.Columns()[ordinal].Slice(start, end)
			}
			parts = append(parts, part)
		}
		from, to = from-segment.Rows(), to-segment.Rows()
	}
	return parts
}

// values returns some columns of one row.
func (s segments) values(ordinals []int, row int) []types.Value {
	values := make([]types.Value, len(ordinals))
	for i, column := range s.keys(ordinals, row, row+1)[0] {
		values[i] = column.Value(0)
	}
	return values
}

// gather returns some columns of the rows at some ascending positions, in a part for each segment that has any.
func (s segments) gather(ordinals []int, positions []int64) (parts []keyset.Keys) {
	starts := s.starts()
	for i, segment := range s {
		if rows, _ := within(positions, starts[i], starts[i+1]); len(rows) > 0 {
			part := make(keyset.Keys, len(ordinals))
			for j, ordinal := range ordinals {
				part[j] = segment.Columns()[ordinal].Gather(rows)
			}
			parts = append(parts, part)
		}
	}
	return parts
}
