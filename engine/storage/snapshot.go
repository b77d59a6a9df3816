package storage

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// layer is one of the two namespaces that a session sees. A temporary object hides a shared one of its name.
type layer int

const (
	sharedLayer layer = iota
	temporaryLayer
	layerCount
)

// Snapshot is a store at one moment. It implements catalog.Catalog.
type Snapshot struct {
	layers    [layerCount]objects
	functions *catalog.Functions
	paths     func(path string, zone *types.Zone) catalog.Table
	zone      *types.Zone
	// reserved holds the names that a Tx has set aside for temporary objects.
	reserved []string
}

// Same reports whether two snapshots have the same versions of the same objects. It may miss that they do.
func (s *Snapshot) Same(other *Snapshot) bool { return s.layers == other.layers }

// Size returns about how many bytes the tables' rows take in memory.
func (s *Snapshot) Size() int64 { return s.layers[sharedLayer].bytes + s.layers[temporaryLayer].bytes }

// In returns the same snapshot for a session in a time zone.
func (s *Snapshot) In(zone *types.Zone) *Snapshot {
	zoned := *s
	zoned.zone = zone
	return &zoned
}

// TimeZone implements catalog.Zoned.
func (s *Snapshot) TimeZone() *types.Zone { return s.zone }

// Functions implements catalog.Catalog.
func (s *Snapshot) Functions() *catalog.Functions { return s.functions }

// IsTemporary reports whether a table or a view belongs to the session.
func (s *Snapshot) IsTemporary(name string) bool {
	return s.layers[temporaryLayer].byName.Get(name).exists() || slices.Contains(s.reserved, name)
}

func (s *Snapshot) layerOf(name string) layer {
	if s.IsTemporary(name) {
		return temporaryLayer
	}
	return sharedLayer
}

func (s *Snapshot) find(name string) object { return s.layers[s.layerOf(name)].byName.Get(name) }

// related returns a table that a foreign key ties to another. Both are in one layer, so it may be hidden.
func (s *Snapshot) related(t *Table, name string) *Table {
	return s.layers[t.layer].byName.Get(name).table
}

// Has reports whether there is a table or a view of that exact name.
func (s *Snapshot) Has(name string) bool { return s.find(name).exists() }

// Table implements catalog.Catalog. The result is a *Table, unless it was attached or is named by its path.
func (s *Snapshot) Table(name string) (catalog.Table, bool) {
	found := s.find(name)
	if found.table != nil {
		return found.table, true
	} else if path, ok := catalog.PathOf(name); ok && s.paths != nil && !found.exists() {
		return s.paths(path, s.zone), true
	}
	return found.attached, found.attached != nil
}

// Stored returns a table whose rows are in the store, or says why the name is not one.
func (s *Snapshot) Stored(name string) (*Table, error) {
	switch found := s.find(name); {
	case found.table != nil:
		return found.table, nil
	case found.attached != nil:
		return nil, types.Errorf(types.FeatureNotSupported, "table %q is attached, and can only be read", name)
	}
	return nil, s.missing("table", name)
}

// Tables lists the tables by name, without those that were attached.
func (s *Snapshot) Tables() (tables []*Table) {
	for _, name := range s.Names() {
		if table := s.find(name).table; table != nil {
			tables = append(tables, table)
		}
	}
	return tables
}

// View implements catalog.Catalog.
func (s *Snapshot) View(name string) (*catalog.View, bool) {
	view := s.find(name).view
	return view, view != nil
}

// Views lists the views by name.
func (s *Snapshot) Views() (views []*catalog.View) {
	for _, name := range s.names(func(o objects) []string { return o.views.Keys() }) {
		if view, ok := s.View(name); ok {
			views = append(views, view)
		}
	}
	return views
}

// Names implements catalog.Catalog.
func (s *Snapshot) Names() []string {
	return s.names(func(o objects) []string { return o.byName.Keys() })
}

// Spellings lists the Names that equal one but for case, without a search of them all.
func (s *Snapshot) Spellings(name string) []string {
	folded := fold(name)
	names := s.names(func(o objects) []string { return append(o.spellings.get(folded), folded) })
	return slices.DeleteFunc(names, func(other string) bool { return !s.Has(other) || !strings.EqualFold(name, other) })
}

// names sorts together what list finds in each layer.
func (s *Snapshot) names(list func(objects) []string) []string {
	names := append(list(s.layers[sharedLayer]), list(s.layers[temporaryLayer])...)
	slices.Sort(names)
	return slices.Compact(names)
}
