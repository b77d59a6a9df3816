package storage

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/types"
)

// Index describes an index, through which plans can look up a table's rows.
type Index struct {
	// Name is made from the table's and the columns' if it is empty.
	Name string
	// Columns are ordinals. A lookup gives a value for each.
	Columns []int
	// Unique makes the columns a key of the table.
	Unique bool
}

// lookupIndex finds rows by key, in a few runs that never change. One on a float has no runs, and a key's own has no Name.
type lookupIndex struct {
	Index
	runs  []indexRun
	patch indexPatch
	// lazy leaves each run to be built by the first lookup. Plans do not depend on whether it has been.
	lazy bool
}

// CreateIndex adds an index to a table. Later loads keep it up to date.
func (tx *Tx) CreateIndex(table string, index Index) error {
	return tx.alter(table, func(old *Table) (t *Table, err error) {
		if err := checkOrdinals(old.schema, index.Columns); err != nil {
			return nil, err
		}
		index.Columns = slices.Clone(index.Columns)
		index.Name, err = tx.nameIndex(old, index)
		if err != nil {
			return nil, err
		}
		t = old.withSchema(old.schema)
		if index.Unique {
			t, err = tx.withKey(old, catalog.Key{Columns: index.Columns})
			if err != nil {
				return nil, err
			}
		}
		built, err := lookupIndex{Index: index}.extend(tx.ctx, t, 0)
		t.setLookups(append(slices.Clone(t.lookups), built))
		return t, err
	})
}

// nameIndex locks the name of a new index. It makes one up as PostgreSQL does, if none is given.
func (tx *Tx) nameIndex(t *Table, index Index) (string, error) {
	stem := t.schema.Name
	for _, ordinal := range index.Columns {
		stem += "_" + t.schema.Columns[ordinal].Name
	}
	name := cmp.Or(index.Name, stem+"_idx")
	for n := 1; ; n++ {
		err := tx.acquire(lock{kind: indexLock, space: tx.store.spaces[t.layer], name: name})
		if err != nil || !tx.HasIndex(name) {
			return name, err
		}
		if index.Name != "" {
			return "", types.Errorf(types.DuplicateTable, "index %q already exists", name)
		}
		name = stem + "_idx" + strconv.Itoa(n)
	}
}

// HasIndex reports whether any table has an index of that name.
func (s *Snapshot) HasIndex(name string) bool { return s.indexedTable(name) != nil }

func (s *Snapshot) indexedTable(index string) *Table {
	for _, in := range slices.Backward(s.layers[:]) {
		if tables := in.indexes.get(index); len(tables) > 0 {
			return in.byName.Get(tables[0]).table
		}
	}
	return nil
}

// lockIndexed returns the table that has an index.
func (tx *Tx) lockIndexed(index string) (*Table, error) {
	for t := tx.indexedTable(index); t != nil; {
		if err := tx.lockIn(t.layer, t.schema.Name); err != nil {
			return nil, err
		}
		now := tx.indexedTable(index)
		if now == t {
			return t, nil
		}
		t = now
	}
	return nil, types.Errorf(types.UndefinedObject, "index %q does not exist", index)
}

// DropIndex removes an index, and the key that a unique one made unless a foreign key needs it.
func (tx *Tx) DropIndex(name string) error {
	old, err := tx.lockIndexed(name)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(old.lookups, func(x lookupIndex) bool { return x.Name == name })
	schema, index := *old.schema, old.lookups[at]
	t := old.withSchema(&schema)
	t.setLookups(without(t.lookups, at))
	if index.Unique {
		key := slices.IndexFunc(schema.Keys, func(k catalog.Key) bool {
			return !k.Primary && !k.NotEnforced && slices.Equal(k.Columns, index.Columns)
		})
		schema.Keys, t.indexes, t.orders = without(schema.Keys, key), without(t.indexes, key), without(t.orders, len(schema.Columns)+key)
		t.listOrderings()
	}
	for _, r := range tx.references(t) {
		if t.keyOn(r.ParentColumns) < 0 {
			return types.Errorf(types.DependentObjects, "cannot drop index %q: a foreign key of table %q refers to it", name, r.table)
		}
	}
	if err := tx.indexKeys(t); err != nil {
		return err
	}
	tx.putTable(t)
	return nil
}

func without[T any](list []T, at int) []T { return slices.Concat(list[:at], list[at+1:]) }

// extendLookups brings the indexes of an unpublished version up to date.
func (tx *Tx) extendLookups(t *Table, from int) (err error) {
	t.lookups = slices.Clone(t.lookups)
	for i := 0; i < len(t.lookups) && err == nil; i++ {
		t.lookups[i], err = t.lookups[i].extend(tx.ctx, t, from)
	}
	if err != nil {
		return err
	}
	return tx.indexKeys(t)
}

// leastIndexedRows is the size below which a scan is as quick as a lookup.
const leastIndexedRows = 1 << 14

// indexKeys gives an unpublished version an index for each key that needs one. That of several
// columns is lazy: such keys are mostly those of fact tables, which are large and seldom read by key.
func (tx *Tx) indexKeys(t *Table) error {
	for i, key := range t.schema.Keys {
		if t.rows < leastIndexedRows || !t.canLookUp(key.Columns) || t.indexOn(key.Columns) != nil || t.zonesLeadTo(i) {
			continue
		}
		index, err := lookupIndex{Index: Index{Columns: key.Columns}, lazy: len(key.Columns) > 1}.extend(tx.ctx, t, 0)
		if err != nil {
			return err
		}
		t.setLookups(append(slices.Clone(t.lookups), index))
	}
	return nil
}

// zonesLeadTo reports whether the segments' zones narrow a search for a key down to a few: the rows
// ascend by the whole key, or by one of its columns whose values have few rows each.
func (t *Table) zonesLeadTo(key int) bool {
	columns := t.schema.Keys[key].Columns
	if len(t.orders[len(t.schema.Columns)+key].columns) == len(columns) {
		return true
	}
	return slices.ContainsFunc(columns, func(ordinal int) bool {
		// In an ascending column, only a value with many rows can fill a segment.
		filled := func(segment *engine.MemorySegment) bool {
			least, greatest := segment.Zone(ordinal)
			return segment.Rows() >= settledRows && types.Compare(least, greatest) == 0
		}
		return len(t.orders[ordinal].columns) > 0 && !slices.ContainsFunc(t.segments, filled)
	})
}

// indexOn returns an index that looks up those columns, or nil.
func (t *Table) indexOn(columns []int) *lookupIndex {
	at := slices.IndexFunc(t.lookups, func(x lookupIndex) bool { return slices.Equal(x.Columns, columns) })
	if at < 0 || !t.canLookUp(columns) {
		return nil
	}
	return &t.lookups[at]
}

func (t *Table) canLookUp(columns []int) bool {
	return !slices.ContainsFunc(columns, func(ordinal int) bool { return !catalog.CanBeKey(t.schema.Columns[ordinal].Type) })
}
