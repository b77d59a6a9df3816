package storage

import (
	"cmp"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/engine/storage/internal/keyset"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func (e *edit) set(old *Table, positions []int64, ordinals []int, values []*vector.Vector) error {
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
	values, err := e.encode(&t, ordinals, values)
	if err != nil {
		return err
	}
	t.segments, err = e.replace(old.segments, ascending, func(segment *engine.MemorySegment, rows []int32, first int) []*vector.Vector {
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
	if err := e.reindex(&t, ascending, changed); err != nil {
		return err
	}
	if err := t.followChange(e.ctx, e.threads, len(positions)); err != nil {
		return err
	}
	e.putTable(&t)
	for _, key := range t.schema.ForeignKeys {
		if changed(key.Columns) && !key.NotEnforced {
			key, _ := e.related(&t, key.Parent).align(key)
			e.checkLater(&t, key, t.segments.gather(key.Columns, ascending))
		}
	}
	return e.afterUpdate(old, ascending, changed)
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

// reindex brings the orders, indexes and keys of an unpublished version up to date, after columns have changed at some positions.
func (tx *Tx) reindex(t *Table, positions []int64, changed func(columns []int) bool) (err error) {
	t.orders, t.indexes, t.lookups = slices.Clone(t.orders), slices.Clone(t.indexes), slices.Clone(t.lookups)
	width := len(t.schema.Columns)
	for i := range t.orders {
		columns := []int{i}
		if i >= width {
			columns = t.schema.Keys[i-width].Columns
		}
		if changed(columns) {
			t.orders[i] = t.orders[i].afterUpdate(t, columns, positions)
		}
	}
	t.listOrderings()

	for i := 0; i < len(t.lookups) && err == nil; i++ {
		if changed(t.lookups[i].Columns) {
			t.lookups[i], err = t.lookups[i].afterUpdate(tx.ctx, t, positions)
		}
	}
	for i := 0; i < len(t.schema.Keys) && err == nil; i++ {
		if changed(t.schema.Keys[i].Columns) {
			err = tx.recheckUnique(t, i, positions)
		}
	}
	if err != nil {
		return err
	}
	return tx.indexKeys(t)
}

// recheckUnique checks a key that has changed at some positions.
func (tx *Tx) recheckUnique(t *Table, key int, positions []int64) error {
	columns := t.schema.Keys[key].Columns
	if parts := t.segments.gather(columns, positions); t.canProbe(columns, parts) {
		holders, err := t.rowsWith(tx.ctx, columns, parts)
		if err != nil {
			return err
		}
		duplicate := -1
		if len(holders) > 0 {
			_, duplicate, err = keyset.Build(tx.ctx, t.segments.gather(columns, holders))
		}
		if duplicate < 0 {
			t.indexes[key] = keyIndex{{to: t.rows}}
			return err
		}
	}
	t.indexes[key] = nil
	return tx.checkUnique(newRows{table: t}, key)
}
