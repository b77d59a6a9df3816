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
func (s segments) plus(ctx context.Context, threads int, more segments) (segments, error) {
	// A run is the segments from a start that will be one. Each is copied once, after all are known.
	type run struct{ start, rows int }
	all := slices.Concat(s, more)
	runs := make([]run, 0, len(all))
	for at, segment := range all {
		next := run{at, segment.Rows()}
		for at >= len(s) && len(runs) > 0 && next.rows < settledRows && runs[len(runs)-1].rows < min(max(tinyRows, 2*next.rows), settledRows) {
			last := runs[len(runs)-1]
			runs, next = runs[:len(runs)-1], run{last.start, last.rows + next.rows}
		}
		runs = append(runs, next)
	}
	result, joined := make(segments, len(runs)), []int(nil)
	runs = append(runs, run{start: len(all)})
	for i := range result {
		result[i] = all[runs[i].start]
		if runs[i+1].start > runs[i].start+1 {
			joined = append(joined, i)
		}
	}
	return result, parallel.Each(ctx, threads, len(joined), func(j int) error {
		i := joined[j]
		result[i] = all[runs[i].start:runs[i+1].start].merged(runs[i].rows)
		return nil
	})
}

func (s segments) merged(rows int) *engine.MemorySegment {
	parts := make([]keyset.Keys, len(s))
	for i, segment := range s {
		parts[i] = segment.Columns()
	}
	return engine.NewSegment(rows, joinKeys(parts))
}

func (s segments) size() (bytes int64) {
	for _, segment := range s {
		bytes += int64(segment.Size())
	}
	return bytes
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
