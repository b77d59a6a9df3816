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

// references returns the enforced foreign keys that refer to a table. Those that delete or change rows
// come first, since they may remove a row that another would object to.
func (tx *Tx) references(parent string) (all []reference) {
	for name, child := range tx.tables {
		for _, key := range child.schema.ForeignKeys {
			if key.Parent == parent && !key.NotEnforced {
				all = append(all, reference{key, name})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b reference) int {
		return cmp.Or(cmp.Compare(b.OnDelete, a.OnDelete), cmp.Compare(a.table, b.table))
	})
	return all
}

// referring returns the positions of the child's rows that refer to some rows of a version of the parent.
func (tx *Tx) referring(r reference, parent *Table, positions []int64) (found []int64, err error) {
	var parts []keyset.Keys
	starts := parent.segments.starts()
	for i, segment := range parent.segments {
		if rows, _ := within(positions, starts[i], starts[i+1]); len(rows) > 0 {
			part := make(keyset.Keys, len(r.ParentColumns))
			for j, ordinal := range r.ParentColumns {
				part[j] = segment.Columns()[ordinal].Gather(rows)
			}
			parts = append(parts, part)
		}
	}
	set, _, err := keyset.Build(tx.ctx, parts)
	if err != nil {
		return nil, err
	}

	child, start := tx.tables[r.table], 0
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
	for _, r := range tx.references(old.schema.Name) {
		orphans, err := tx.referring(r, old, positions)
		if err != nil {
			return err
		}
		switch {
		case len(orphans) == 0:
		case r.OnDelete == catalog.Cascade:
			err = tx.delete(r.table, orphans)
		case r.OnDelete == catalog.SetNull:
			err = tx.setNull(r, orphans)
		default:
			err = tx.stillReferred(r, orphans[0])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) setNull(r reference, positions []int64) error {
	nulls := make([]*vector.Vector, len(r.Columns))
	for i, ordinal := range r.Columns {
		nulls[i] = vector.FromValues(tx.tables[r.table].schema.Columns[ordinal].Type, make([]types.Value, len(positions))...)
	}
	return tx.set(r.table, positions, r.Columns, nulls)
}

func (tx *Tx) stillReferred(r reference, position int64) error {
	return newRows{table: tx.tables[r.table]}.violation(types.ForeignKeyViolation, int(position), r.Columns,
		"key %s of table %q still refers to a row that would go from table %q", r.table, r.Parent)
}

// afterUpdate checks the rows that refer to some whose columns have changed since a version of a table.
func (tx *Tx) afterUpdate(old *Table, positions []int64, changed func(columns []int) bool) error {
	now := tx.tables[old.schema.Name]
	for _, r := range tx.references(old.schema.Name) {
		if !changed(r.ParentColumns) {
			continue
		}
		if r.OnUpdate == catalog.NoAction {
			if err := tx.checkReferences(newRows{table: tx.tables[r.table]}, r.ForeignKey); err != nil {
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
			return tx.stillReferred(r, orphans[0])
		default:
			return types.Errorf(types.FeatureNotSupported, "ON UPDATE %s is not supported, and rows of table %q refer to a key that would change", r.OnUpdate, r.table)
		}
	}
	return nil
}
