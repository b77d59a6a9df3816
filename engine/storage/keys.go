package storage

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// AddKey adds a primary or unique key to a table, whose rows must meet it.
func (tx *Tx) AddKey(name string, key catalog.Key) error {
	return tx.alter(name, func(t *Table) (*Table, error) {
		t, err := tx.withKey(t, key)
		if err != nil {
			return nil, err
		}
		return t, tx.indexKeys(t)
	})
}

// AddForeignKey adds a foreign key to a table, whose rows must meet it.
func (tx *Tx) AddForeignKey(name string, key catalog.ForeignKey) error {
	return tx.alter(name, func(t *Table) (*Table, error) { return tx.withForeignKey(t, key) })
}

func (tx *Tx) alter(name string, change func(*Table) (*Table, error)) error {
	table, err := tx.Stored(name)
	if err != nil {
		return err
	}
	table, err = change(table)
	if err != nil {
		return err
	}
	tx.putTable(table)
	return nil
}

func (tx *Tx) withKey(old *Table, key catalog.Key) (*Table, error) {
	schema := *old.schema
	if err := checkOrdinals(&schema, key.Columns); err != nil {
		return nil, err
	}
	key.Columns = slices.Clone(key.Columns)
	added := newRows{table: old.withSchema(&schema)}
	if key.Primary {
		if slices.ContainsFunc(schema.Keys, func(k catalog.Key) bool { return k.Primary }) {
			return nil, types.Errorf(types.InvalidDefinition, "table %q already has a primary key", schema.Name)
		}
		schema.Columns = slices.Clone(schema.Columns)
		for _, ordinal := range key.Columns {
			schema.Columns[ordinal].NotNull = true
			if err := added.checkNotNull(ordinal); err != nil {
				return nil, err
			}
		}
	}
	t := added.table
	schema.Keys = append(slices.Clone(schema.Keys), key)
	t.orders = append(slices.Clone(t.orders), newOrder(key.Columns).extend(t.segments, 0, t.rows))
	t.listOrderings()
	t.indexes = append(slices.Clone(t.indexes), nil)
	return t, tx.checkUnique(added, len(schema.Keys)-1)
}

func (tx *Tx) withForeignKey(old *Table, key catalog.ForeignKey) (*Table, error) {
	schema := *old.schema
	if err := checkOrdinals(&schema, key.Columns); err != nil {
		return nil, err
	}
	parent, err := tx.lockParent(old, key)
	if err != nil {
		return nil, err
	}
	if len(key.Columns) != len(key.ParentColumns) || parent.keyOn(key.ParentColumns) < 0 {
		return nil, types.Errorf(types.InvalidDefinition, "the foreign key (%s) of table %q matches no key of table %q",
			columnNames(&schema, key.Columns), schema.Name, key.Parent)
	}
	for i, ordinal := range key.Columns {
		from, to := schema.Columns[ordinal], parent.schema.Columns[key.ParentColumns[i]]
		if !from.Type.ComparableWith(to.Type) {
			return nil, types.Errorf(types.DatatypeMismatch, "column %q of table %q is %s, and cannot refer to %q, which is %s",
				from.Name, schema.Name, from.Type, to.Name, to.Type)
		}
	}
	key.Columns, key.ParentColumns = slices.Clone(key.Columns), slices.Clone(key.ParentColumns)
	schema.ForeignKeys = append(slices.Clone(schema.ForeignKeys), key)
	t := old.withSchema(&schema)
	return t, tx.checkReferences(newRows{table: t}, key)
}

// lockParent returns the table that a new foreign key refers to.
func (tx *Tx) lockParent(child *Table, key catalog.ForeignKey) (*Table, error) {
	if key.Parent == child.schema.Name {
		return child, nil
	}
	parent, err := tx.Stored(key.Parent)
	if err == nil && parent.layer != child.layer {
		return nil, types.Errorf(types.InvalidDefinition,
			"table %q cannot refer to table %q, since only one of them is temporary", child.schema.Name, key.Parent)
	}
	return parent, err
}

// keyOn returns the position of a key with those columns in any order, or -1.
func (t *Table) keyOn(columns []int) int {
	return slices.IndexFunc(t.schema.Keys, func(key catalog.Key) bool {
		return slices.Equal(slices.Sorted(slices.Values(key.Columns)), slices.Sorted(slices.Values(columns)))
	})
}

func checkOrdinals(schema *catalog.Schema, ordinals []int) error {
	valid := len(ordinals) > 0
	for i, ordinal := range ordinals {
		valid = valid && ordinal >= 0 && ordinal < len(schema.Columns) && !slices.Contains(ordinals[:i], ordinal)
	}
	if !valid {
		return types.Errorf(types.InvalidDefinition, "a key of table %q must list its columns, each once", schema.Name)
	}
	return nil
}
