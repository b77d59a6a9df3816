package storage

import (
	"maps"
	"sync/atomic"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/statistics"
	"github.com/riffle/riffle/types"
)

// Temporary holds the tables and views that one session alone sees. The zero value has none.
type Temporary struct {
	current atomic.Pointer[Snapshot]
	linker  statistics.Linker
}

// With returns the store as a session sees it: its temporary objects hide shared ones of the same names.
func (s *Store) With(temporary *Temporary) *Store { return &Store{s.shared, temporary} }

func (t *Temporary) snapshot() *Snapshot {
	if own := t.current.Load(); own != nil {
		return own
	}
	return &Snapshot{}
}

// overlay returns a copy of a shared snapshot that has a session's objects too.
func (s *Snapshot) overlay(own *Snapshot) *Snapshot {
	both := &Snapshot{
		tables: maps.Clone(s.tables), attached: maps.Clone(s.attached), views: maps.Clone(s.views), functions: s.functions,
		temporary: map[string]bool{},
	}
	for _, name := range own.Names() {
		both.hide(name)
	}
	maps.Copy(both.tables, own.tables)
	maps.Copy(both.views, own.views)
	return both
}

// hide frees a name for a temporary object.
func (s *Snapshot) hide(name string) {
	delete(s.tables, name)
	delete(s.attached, name)
	delete(s.views, name)
	s.temporary[name] = true
}

// IsTemporary reports whether a table or a view belongs to the session.
func (s *Snapshot) IsTemporary(name string) bool { return s.temporary[name] }

// Reserve makes the table or view that is created next under a name a temporary one.
func (tx *Tx) Reserve(name string) {
	if !tx.temporary[name] {
		tx.hide(name)
	}
}

// separate takes the temporary objects out of a transaction, and puts back the shared ones that they hid.
func (tx *Tx) separate(shared *Snapshot) (*Snapshot, error) {
	own := &Snapshot{tables: map[string]*Table{}, views: map[string]*catalog.View{}}
	if len(tx.temporary) == 0 {
		return own, nil
	}
	for name, table := range tx.tables {
		for _, key := range table.schema.ForeignKeys {
			if tx.temporary[name] != tx.temporary[key.Parent] {
				return nil, types.Errorf(types.InvalidDefinition,
					"table %q cannot refer to table %q, since only one of them is temporary", name, key.Parent)
			}
		}
	}
	for name := range tx.temporary {
		transfer(name, tx.tables, own.tables)
		transfer(name, tx.views, own.views)
		transfer(name, shared.tables, tx.tables)
		transfer(name, shared.views, tx.views)
		transfer(name, shared.attached, tx.attached)
	}
	tx.temporary = nil
	return own, nil
}

// transfer makes the entry for a name the same in to as in from.
func transfer[Object any](name string, from, to map[string]Object) {
	delete(to, name)
	if object, ok := from[name]; ok {
		to[name] = object
	}
}
