package storage

import (
	"slices"

	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Delete removes the rows at some positions of a table, as WithAddress numbers them. It carries out
// the ON DELETE of the foreign keys that refer to them.
func (tx *Tx) Delete(name string, positions []int64) error {
	old, err := tx.Stored(name)
	if err != nil {
		return err
	}
	return tx.edit(func(e *edit) error { return e.delete(old, slices.Compact(slices.Sorted(slices.Values(positions)))) })
}

// Set gives some columns, by their ordinals, new values in the rows at some positions, each of which
// may come once. Values has a vector for each column. Every constraint is checked once all have changed.
func (tx *Tx) Set(name string, positions []int64, ordinals []int, values []*vector.Vector) error {
	old, err := tx.Stored(name)
	if err != nil {
		return err
	}
	return tx.edit(func(e *edit) error { return e.set(old, positions, ordinals, values) })
}

// Truncate removes all the rows of some tables. Any table that refers to one must be among them,
// unless cascade is set, which empties that too.
func (tx *Tx) Truncate(names []string, cascade bool) error {
	var tables []*Table
	for _, name := range names {
		table, err := tx.Stored(name)
		if err != nil {
			return err
		}
		tables = append(tables, table)
	}
	for i := 0; i < len(tables); i++ {
		parent := tables[i]
		references, err := tx.lockReferences(parent, allColumns)
		if err != nil {
			return err
		}
		for _, r := range references {
			child := tx.related(parent, r.table)
			if slices.ContainsFunc(tables, func(t *Table) bool { return t.schema == child.schema }) {
				continue
			}
			if !cascade {
				refusal := types.Errorf(types.FeatureNotSupported, "cannot truncate table %q: a foreign key of table %q refers to it", r.Parent, r.table)
				refusal.Hint = "truncate both at once, or add CASCADE"
				return refusal
			}
			tables = append(tables, child)
		}
	}
	for _, table := range tables {
		tx.putTable(table.emptied())
	}
	return nil
}

func (t *Table) emptied() *Table {
	empty := newTable(t.schema, t.layer)
	empty.indexes = make([]keyIndex, len(t.indexes))
	for _, key := range t.schema.Keys {
		empty.orders = append(empty.orders, newOrder(key.Columns))
	}
	lookups := slices.Clone(t.lookups)
	for i := range lookups {
		lookups[i] = lookups[i].emptied()
	}
	empty.setLookups(lookups)
	return empty
}

// delete takes positions that ascend.
func (e *edit) delete(old *Table, positions []int64) (err error) {
	if len(positions) == 0 {
		return nil
	}
	if err := old.checkPositions(positions); err != nil {
		return err
	}
	t := old.emptied()
	if len(positions) < old.rows {
		t, err = e.without(old, positions)
		if err != nil {
			return err
		}
	}
	e.putTable(t)
	return e.afterDelete(old, positions)
}

func (t *Table) checkPositions(ascending []int64) error {
	if ascending[0] < 0 || ascending[len(ascending)-1] >= int64(t.rows) {
		return types.Errorf(types.InvalidParameter, "a position lies outside the %d rows of table %q", t.rows, t.schema.Name)
	}
	return nil
}

// without returns the version of a table that lacks some rows, but not all. The rest keep their orders and keys.
func (tx *Tx) without(old *Table, positions []int64) (*Table, error) {
	replaced, err := tx.replace(old.segments, positions, func(segment *engine.MemorySegment, rows []int32, _ int) []*vector.Vector {
		kept := make([]int32, 0, segment.Rows()-len(rows))
		for row := range int32(segment.Rows()) {
			if len(rows) > 0 && rows[0] == row {
				rows = rows[1:]
			} else {
				kept = append(kept, row)
			}
		}
		columns := make([]*vector.Vector, len(segment.Columns()))
		for ordinal, column := range segment.Columns() {
			columns[ordinal] = column.Gather(kept)
		}
		return columns
	})
	if err != nil {
		return nil, err
	}

	t := *old
	t.rows -= len(positions)
	t.segments, err = segments(nil).plus(tx.ctx, tx.threads, slices.DeleteFunc(replaced, func(s *engine.MemorySegment) bool { return s.Rows() == 0 }))
	if err != nil {
		return nil, err
	}
	t.indexes = make([]keyIndex, len(old.indexes))
	for i := range t.indexes {
		t.indexes[i] = keyIndex{{to: t.rows}}
	}
	t.lookups = slices.Clone(old.lookups)
	for i, index := range old.lookups {
		t.lookups[i], err = index.afterDelete(tx.ctx, &t, positions)
		if err != nil {
			return nil, err
		}
	}
	return &t, t.followChange(tx.ctx, tx.threads, len(positions))
}

// replace returns a table's segments, with new columns for each that holds any of some positions, which ascend.
// Rewrite is given those as rows of the segment, and the place of the first among the positions.
func (tx *Tx) replace(old segments, positions []int64, rewrite func(s *engine.MemorySegment, rows []int32, first int) []*vector.Vector) (segments, error) {
	replaced, starts := slices.Clone(old), old.starts()
	err := parallel.Each(tx.ctx, tx.threads, len(old), func(i int) error {
		if rows, first := within(positions, starts[i], starts[i+1]); len(rows) > 0 {
			columns := rewrite(old[i], rows, first)
			replaced[i] = engine.NewSegment(columns[0].Len(), columns)
		}
		return nil
	})
	return replaced, err
}

// starts returns the position of each segment's first row, and then the number of rows.
func (s segments) starts() []int64 {
	starts := make([]int64, len(s)+1)
	for i, segment := range s {
		starts[i+1] = starts[i] + int64(segment.Rows())
	}
	return starts
}

// within returns those of some ascending positions that lie in a range, counted from its start, and the place of the first.
func within(positions []int64, start, end int64) (rows []int32, first int) {
	first, _ = slices.BinarySearch(positions, start)
	for _, position := range positions[first:] {
		if position >= end {
			break
		}
		rows = append(rows, int32(position-start))
	}
	return rows, first
}
