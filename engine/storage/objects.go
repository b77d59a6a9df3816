package storage

import (
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/storage/internal/persistent"
)

// object is what a name stands for. It has one field set, or none if the name is free.
type object struct {
	table    *Table
	attached catalog.Table
	view     *catalog.View
}

func (o object) exists() bool { return o.table != nil || o.attached != nil || o.view != nil }

// objects is a namespace at one moment. It never changes, and a version with one more change takes logarithmic time.
type objects struct {
	byName persistent.Map[object]

	// The rest follows from byName, and spares a search of it.
	views persistent.Map[bool]
	// indexes has the table of each index, referrers the tables with a foreign key to each, and spellings the names that fold to each.
	indexes, referrers, spellings nameSets
	// bytes is about what the tables' rows take.
	bytes int64
}

// with returns the namespace in which a name stands for another object, or for none.
func (o objects) with(name string, next object) objects {
	o.list(name, o.byName.Get(name), false)
	o.list(name, next, true)
	if next.exists() {
		o.byName = o.byName.With(name, next)
	} else {
		o.byName = o.byName.Without(name)
	}
	return o
}

// list enters an object in the maps that follow from byName, or takes it out.
func (o *objects) list(name string, it object, present bool) {
	if !it.exists() {
		return
	}
	if folded := fold(name); folded != name {
		o.spellings.set(folded, name, present)
	}
	if it.view != nil {
		o.views = withMember(o.views, name, present)
	}
	if it.table == nil {
		return
	}
	if size := it.table.segments.size(); present {
		o.bytes += size
	} else {
		o.bytes -= size
	}
	for _, key := range it.table.schema.ForeignKeys {
		o.referrers.set(key.Parent, name, present)
	}
	for _, index := range it.table.lookups {
		if index.Name != "" {
			o.indexes.set(index.Name, name, present)
		}
	}
}

// fold gives one spelling to the names that differ only in case.
func fold(name string) string { return strings.ToLower(strings.ToUpper(name)) }

// nameSets has a set of names for each key.
type nameSets struct {
	sets persistent.Map[persistent.Map[bool]]
}

func (n nameSets) get(key string) []string { return n.sets.Get(key).Keys() }

func (n *nameSets) set(key, name string, present bool) {
	if names := withMember(n.sets.Get(key), name, present); names.Empty() {
		n.sets = n.sets.Without(key)
	} else {
		n.sets = n.sets.With(key, names)
	}
}

func withMember(set persistent.Map[bool], name string, present bool) persistent.Map[bool] {
	if present {
		return set.With(name, true)
	}
	return set.Without(name)
}
