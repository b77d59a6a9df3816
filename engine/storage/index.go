package storage

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/storage/internal/postings"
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
	runs []indexRun
}

// CreateIndex adds an index to a table. Later loads keep it up to date.
func (tx *Tx) CreateIndex(table string, index Index) error {
	if tx.HasIndex(index.Name) {
		return types.Errorf(types.DuplicateTable, "index %q already exists", index.Name)
	}
	return tx.alter(table, func(old *Table) (t *Table, err error) {
		if err := checkOrdinals(old.schema, index.Columns); err != nil {
			return nil, err
		}
		index.Columns = slices.Clone(index.Columns)
		if index.Name == "" {
			index.Name = tx.indexName(old.schema, index.Columns)
		}
		t = old.withSchema(old.schema)
		if index.Unique {
			t, err = tx.withKey(old, catalog.Key{Columns: index.Columns})
			if err != nil {
				return nil, err
			}
		}
		built, err := tx.indexRows(t, lookupIndex{Index: index}, 0)
		t.setLookups(append(slices.Clone(t.lookups), built))
		return t, err
	})
}

// indexName follows PostgreSQL.
func (s *Snapshot) indexName(schema *catalog.Schema, columns []int) string {
	stem := schema.Name
	for _, ordinal := range columns {
		stem += "_" + schema.Columns[ordinal].Name
	}
	name := stem + "_idx"
	for n := 1; s.HasIndex(name); n++ {
		name = stem + "_idx" + strconv.Itoa(n)
	}
	return name
}

// HasIndex reports whether any table has an index of that name.
func (s *Snapshot) HasIndex(name string) bool {
	table, _ := s.findIndex(name)
	return table != nil
}

func (s *Snapshot) findIndex(name string) (*Table, int) {
	for _, table := range s.tables {
		if at := slices.IndexFunc(table.lookups, func(x lookupIndex) bool { return x.Name == name && name != "" }); at >= 0 {
			return table, at
		}
	}
	return nil, 0
}

// DropIndex removes an index, and the key that a unique one made unless a foreign key needs it.
func (tx *Tx) DropIndex(name string) error {
	old, at := tx.findIndex(name)
	if old == nil {
		return types.Errorf(types.UndefinedObject, "index %q does not exist", name)
	}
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
	for _, child := range tx.Tables() {
		for _, key := range child.schema.ForeignKeys {
			if key.Parent == schema.Name && t.keyOn(key.ParentColumns) < 0 {
				return &types.Error{
					State: types.DependentObjects, Message: fmt.Sprintf("cannot drop index %q: a foreign key of table %q refers to it", name, child.schema.Name),
				}
			}
		}
	}
	tx.tables[schema.Name] = t
	return nil
}

func without[T any](list []T, at int) []T { return slices.Concat(list[:at], list[at+1:]) }

// indexRows returns an index that has a table's rows from some position on too. Runs of like size
// are merged, so that they stay few.
func (tx *Tx) indexRows(t *Table, index lookupIndex, from int) (lookupIndex, error) {
	if from == t.rows || !t.canLookUp(index.Columns) {
		return index, nil
	}
	runs := index.runs
	for len(runs) > 0 && from-runs[len(runs)-1].start <= 2*(t.rows-from) {
		runs, from = runs[:len(runs)-1], runs[len(runs)-1].start
	}
	run, err := postings.Build(tx.ctx, t.segments.keys(index.Columns, from, t.rows), from)
	index.runs = append(slices.Clip(runs), indexRun{Run: run, start: from})
	return index, err
}

// extendLookups brings the indexes of an unpublished version up to date.
func (tx *Tx) extendLookups(t *Table, from int) (err error) {
	t.lookups = slices.Clone(t.lookups)
	for i := 0; i < len(t.lookups) && err == nil; i++ {
		t.lookups[i], err = tx.indexRows(t, t.lookups[i], from)
	}
	if err != nil {
		return err
	}
	return tx.indexKeys(t)
}

// leastIndexedRows is the size below which a scan is as quick as a lookup.
const leastIndexedRows = 1 << 14

// indexKeys gives an unpublished version an index for each key of one column that needs one. Where the
// rows ascend by the key, the segments' zones lead to a row already.
func (tx *Tx) indexKeys(t *Table) error {
	for _, key := range t.schema.Keys {
		indexed := slices.ContainsFunc(t.lookups, func(x lookupIndex) bool { return slices.Equal(x.Columns, key.Columns) })
		if indexed || t.rows < leastIndexedRows || len(key.Columns) > 1 || len(t.orders[key.Columns[0]].columns) > 0 {
			continue
		}
		built, err := tx.indexRows(t, lookupIndex{Index: Index{Columns: key.Columns}}, 0)
		if err != nil {
			return err
		}
		t.setLookups(append(slices.Clone(t.lookups), built))
	}
	return nil
}

func (t *Table) canLookUp(columns []int) bool {
	return !slices.ContainsFunc(columns, func(ordinal int) bool { return !catalog.CanBeKey(t.schema.Columns[ordinal].Type) })
}
