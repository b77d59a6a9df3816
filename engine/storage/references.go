package storage

import (
	"cmp"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/storage/internal/keyset"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// reference is a foreign key, seen from its parent.
type reference struct {
	catalog.ForeignKey
	table string
}

// references returns the foreign keys that refer to a table, by the name of the table that has each.
func (s *Snapshot) references(parent *Table) (all []reference) {
	for _, name := range s.layers[parent.layer].referrers.get(parent.schema.Name) {
		for _, key := range s.related(parent, name).schema.ForeignKeys {
			if key.Parent == parent.schema.Name {
				all = append(all, reference{key, name})
			}
		}
	}
	return all
}

// lockReferences returns the enforced foreign keys that refer to any changed columns of a locked table, and locks their tables.
func (tx *Tx) lockReferences(parent *Table, changed func(columns []int) bool) ([]reference, error) {
	unaffected := func(r reference) bool { return r.NotEnforced || !changed(r.ParentColumns) }
	var locks []lock
	for _, r := range slices.DeleteFunc(tx.references(parent), unaffected) {
		locks = append(locks, lock{kind: nameLock, space: tx.store.spaces[parent.layer], name: r.table})
	}
	if err := tx.acquire(locks...); err != nil {
		return nil, err
	}
	// Some may have been dropped during the wait. None was added, since that takes the parent's lock.
	return slices.DeleteFunc(tx.references(parent), unaffected), nil
}

func allColumns([]int) bool { return true }

// referring returns the positions of the child's rows that refer to some rows of a version of the parent.
func (tx *Tx) referring(r reference, parent *Table, positions []int64) (found []int64, err error) {
	parts := parent.segments.gather(r.ParentColumns, positions)
	set, _, err := keyset.Build(tx.ctx, parts)
	if err != nil {
		return nil, err
	}

	child, start := tx.related(parent, r.table), 0
	for _, keys := range child.segments.keys(r.Columns, 0, child.rows) {
		refers := make([]bool, keys.Len())
		set.Mark(keys, refers)
		for row := range refers {
			if refers[row] && !keys.HasNull(row) {
				found = append(found, int64(start+row))
			}
		}
		start += keys.Len()
	}
	return found, nil
}

// afterDelete acts on the rows that refer to some that have been deleted from a version of a table.
func (tx *Tx) afterDelete(old *Table, positions []int64) error {
	references, err := tx.lockReferences(old, allColumns)
	if err != nil {
		return err
	}
	// Those that delete or change rows come first, since they may remove a row that another would object to.
	slices.SortStableFunc(references, func(a, b reference) int { return cmp.Compare(b.OnDelete, a.OnDelete) })
	for _, r := range references {
		orphans, err := tx.referring(r, old, positions)
		if err != nil {
			return err
		}
		switch child := tx.related(old, r.table); {
		case len(orphans) == 0:
		case r.OnDelete == catalog.Cascade:
			err = tx.delete(child, orphans)
		case r.OnDelete == catalog.SetNull:
			err = tx.setNull(child, r, orphans)
		default:
			err = stillReferred(child, r, orphans[0])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) setNull(child *Table, r reference, positions []int64) error {
	nulls := make([]*vector.Vector, len(r.Columns))
	for i, ordinal := range r.Columns {
		nulls[i] = vector.FromValues(child.schema.Columns[ordinal].Type, make([]types.Value, len(positions))...)
	}
	return tx.set(child, positions, r.Columns, nulls)
}

func stillReferred(child *Table, r reference, position int64) error {
	return newRows{table: child}.violation(types.ForeignKeyViolation, int(position), r.Columns,
		"key %s of table %q still refers to a row that would go from table %q", r.table, r.Parent)
}

// afterUpdate checks the rows that refer to some whose columns have changed since a version of a table.
func (tx *Tx) afterUpdate(old *Table, positions []int64, changed func(columns []int) bool) error {
	references, err := tx.lockReferences(old, changed)
	if err != nil {
		return err
	}
	now := tx.related(old, old.schema.Name)
	for _, r := range references {
		child := tx.related(old, r.table)
		if r.OnUpdate == catalog.NoAction {
			if err := tx.checkReferences(newRows{table: child}, r.ForeignKey); err != nil {
				return err
			}
			continue
		}
		moved := slices.DeleteFunc(slices.Clone(positions), func(position int64) bool {
			return slices.Equal(old.segments.values(r.ParentColumns, int(position)), now.segments.values(r.ParentColumns, int(position)))
		})
		if len(moved) == 0 {
			continue
		}
		orphans, err := tx.referring(r, old, moved)
		switch {
		case err != nil:
			return err
		case len(orphans) == 0:
		case r.OnUpdate == catalog.Restrict:
			return stillReferred(child, r, orphans[0])
		default:
			return types.Errorf(types.FeatureNotSupported, "ON UPDATE %s is not supported, and rows of table %q refer to a key that would change", r.OnUpdate, r.table)
		}
	}
	return nil
}
