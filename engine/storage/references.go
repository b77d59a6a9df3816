package storage

import (
	"slices"

	"github.com/riffle/riffle/catalog"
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
