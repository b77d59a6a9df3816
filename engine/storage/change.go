package storage

import (
	"cmp"
	"slices"

	"github.com/riffle/riffle/catalog"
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
	return tx.whole(func() error { return tx.delete(old, slices.Compact(slices.Sorted(slices.Values(positions)))) })
}

// Set gives some columns, by their ordinals, new values in the rows at some positions, each of which
// may come once. Values has a vector for each column. Every constraint is checked once all have changed.
func (tx *Tx) Set(name string, positions []int64, ordinals []int, values []*vector.Vector) error {
	old, err := tx.Stored(name)
	if err != nil {
		return err
	}
	return tx.whole(func() error { return tx.set(old, positions, ordinals, values) })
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
		lookups[i].runs = nil
	}
	empty.setLookups(lookups)
	return empty
}

// delete takes positions that ascend.
func (tx *Tx) delete(old *Table, positions []int64) (err error) {
	if len(positions) == 0 {
		return nil
	}
	if err := old.checkPositions(positions); err != nil {
		return err
	}
	t := old.emptied()
	if len(positions) < old.rows {
		t, err = tx.without(old, positions)
		if err != nil {
			return err
		}
	}
	tx.putTable(t)
	return tx.afterDelete(old, positions)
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
	t.segments, err = segments(nil).plus(tx.ctx, slices.DeleteFunc(replaced, func(s *engine.MemorySegment) bool { return s.Rows() == 0 }))
	if err != nil {
		return nil, err
	}
	t.indexes = make([]keyIndex, len(old.indexes))
	for i := range t.indexes {
		t.indexes[i] = keyIndex{{to: t.rows}}
	}
	t.lookups = slices.Clone(old.lookups)
	for i, index := range old.lookups {
		var worthKeeping bool
		t.lookups[i], worthKeeping = index.without(positions, old.rows)
		if !worthKeeping {
			t.lookups[i], err = tx.indexRows(&t, lookupIndex{Index: index.Index}, 0)
		}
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

func (tx *Tx) set(old *Table, positions []int64, ordinals []int, values []*vector.Vector) error {
	if len(positions) == 0 {
		return nil
	}
	// order lists the places of the positions, by ascending position.
	order := make([]int32, len(positions))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(positions[a], positions[b]) })
	ascending := make([]int64, len(order))
	for i, place := range order {
		ascending[i] = positions[place]
	}
	ascending = slices.Compact(ascending)
	if len(ascending) < len(positions) || len(values) == 0 || len(values) != len(ordinals) || values[0].Len() != len(positions) {
		return types.Errorf(types.InvalidParameter, "a change of table %q needs one value of each column for each row", old.schema.Name)
	}
	if err := old.checkPositions(ascending); err != nil {
		return err
	}
	if err := checkOrdinals(old.schema, ordinals); err != nil {
		return err
	}

	t := *old
	values, err := tx.encode(&t, ordinals, values)
	if err != nil {
		return err
	}
	t.segments, err = tx.replace(old.segments, ascending, func(segment *engine.MemorySegment, rows []int32, first int) []*vector.Vector {
		// A column's new values follow its old ones, and each row picks one.
		picks := make([]int32, segment.Rows())
		for row := range picks {
			picks[row] = int32(row)
		}
		for i, row := range rows {
			picks[row] = int32(segment.Rows() + i)
		}
		columns := slices.Clone(segment.Columns())
		for i, ordinal := range ordinals {
			both := vector.Concat(columns[ordinal].Type(), columns[ordinal], values[i].Gather(order[first:first+len(rows)]))
			columns[ordinal] = narrowest(both.Gather(picks), false)
		}
		return columns
	})
	if err != nil {
		return err
	}

	changed := func(columns []int) bool {
		return slices.ContainsFunc(columns, func(ordinal int) bool { return slices.Contains(ordinals, ordinal) })
	}
	if err := tx.recheck(&t, changed); err != nil {
		return err
	}
	if err := tx.rebuildLookups(&t, changed); err != nil {
		return err
	}
	if err := tx.indexKeys(&t); err != nil {
		return err
	}
	if err := t.followChange(tx.ctx, tx.threads, len(positions)); err != nil {
		return err
	}
	tx.putTable(&t)
	return tx.afterUpdate(old, ascending, changed)
}

// encode checks new values for some columns of an unpublished version, and enters them in its dictionaries.
func (tx *Tx) encode(t *Table, ordinals []int, values []*vector.Vector) ([]*vector.Vector, error) {
	part := &catalog.Schema{Name: t.schema.Name}
	for _, ordinal := range ordinals {
		part.Columns = append(part.Columns, t.schema.Columns[ordinal])
	}
	batch, err := conform(part, Batch{Columns: values}, tx.zone)
	if err != nil {
		return nil, err
	}
	coders := newCoders(t)
	t.dictionaries = slices.Clone(t.dictionaries)
	for i, ordinal := range ordinals {
		encoded := coders[ordinal].encode(batch.Columns[i])
		t.dictionaries[ordinal] = coders[ordinal].settle()
		batch.Columns[i] = coders[ordinal].finish(encoded)
	}
	return batch.Columns, nil
}

// recheck works out again the orders and the keys of an unpublished version that have a changed column.
func (tx *Tx) recheck(t *Table, changed func(columns []int) bool) error {
	t.orders, t.indexes = slices.Clone(t.orders), slices.Clone(t.indexes)
	width := len(t.schema.Columns)
	for i := range t.orders {
		columns := []int{i}
		if i >= width {
			columns = t.schema.Keys[i-width].Columns
		}
		if changed(columns) {
			t.orders[i] = newOrder(columns).extend(t.segments, 0, t.rows)
		}
	}
	t.listOrderings()

	for i, key := range t.schema.Keys {
		if !changed(key.Columns) {
			continue
		}
		t.indexes[i] = nil
		if err := tx.checkUnique(newRows{table: t}, i); err != nil {
			return err
		}
	}
	for _, key := range t.schema.ForeignKeys {
		if !changed(key.Columns) {
			continue
		}
		if err := tx.checkReferences(newRows{table: t}, key); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) rebuildLookups(t *Table, stale func(columns []int) bool) (err error) {
	t.lookups = slices.Clone(t.lookups)
	for i := 0; i < len(t.lookups) && err == nil; i++ {
		if index := t.lookups[i].Index; stale(index.Columns) {
			t.lookups[i], err = tx.indexRows(t, lookupIndex{Index: index}, 0)
		}
	}
	return err
}
