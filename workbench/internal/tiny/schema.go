package tiny

import (
	"math/rand/v2"
	"slices"

	"github.com/riffle/riffle/catalog"
)

func (d *Database) newTable(original catalog.Table, options Options) *Table {
	schema := *original.Schema()
	schema.Columns, schema.Keys = slices.Clone(schema.Columns), slices.Clone(schema.Keys)
	t, random := &Table{original: original, schema: &schema}, options.Constraints
	if random != nil && len(schema.Columns) > 0 {
		d.drawConstraints(&schema, random)
	}
	if ordered, ok := original.(catalog.Ordered); ok && options.Sorted {
		for _, ordering := range ordered.Orderings() {
			t.sorted = append(t.sorted, ordering[0])
		}
		if random != nil && random.IntN(2) == 0 && len(schema.Columns) > 0 {
			t.sorted = []int{random.IntN(min(2, len(schema.Columns)))}
		}
	}
	return t
}

// drawConstraints drops, weakens and adds keys, foreign keys and NOT NULL.
func (d *Database) drawConstraints(schema *catalog.Schema, random *rand.Rand) {
	for _, key := range schema.Keys {
		for _, ordinal := range key.Columns {
			schema.Columns[ordinal].NotNull = schema.Columns[ordinal].NotNull && !key.Primary
		}
	}
	for i := range schema.Columns {
		if column := &schema.Columns[i]; random.IntN(5) == 0 || column.NotNull && random.IntN(2) == 0 {
			column.NotNull = !column.NotNull
		}
	}
	early := func() int { return random.IntN(min(3, len(schema.Columns))) }
	switch random.IntN(8) {
	case 0:
		schema.Keys = nil
	case 1:
		schema.Keys = []catalog.Key{{Columns: []int{0}, Primary: true}}
	case 2:
		schema.Keys = []catalog.Key{{Columns: []int{0}}}
	case 3:
		schema.Keys = append(schema.Keys, catalog.Key{Columns: []int{early()}})
	case 4:
		schema.Keys = []catalog.Key{{Columns: slices.Compact([]int{0, min(1, len(schema.Columns)-1)}), Primary: random.IntN(2) == 0}}
	}
	if len(d.tables) == 0 || random.IntN(3) > 0 {
		return
	}
	parent := d.tables[random.IntN(len(d.tables))].schema
	for _, key := range parent.Keys {
		fits := !slices.ContainsFunc(key.Columns, func(ordinal int) bool {
			return ordinal >= len(schema.Columns) || schema.Columns[ordinal].Type != parent.Columns[ordinal].Type
		})
		if fits {
			schema.ForeignKeys = append(slices.Clip(schema.ForeignKeys), catalog.ForeignKey{Columns: key.Columns, Parent: parent.Name, ParentColumns: key.Columns})
			return
		}
	}
}

// dropDangling drops the foreign keys whose parent has lost its key.
func (d *Database) dropDangling(schema *catalog.Schema) {
	schema.ForeignKeys = slices.DeleteFunc(slices.Clone(schema.ForeignKeys), func(key catalog.ForeignKey) bool {
		parent := d.find(key.Parent)
		return parent == nil || !parent.hasKey(key.ParentColumns)
	})
}

// hasKey reports whether some columns, in any order, are a key.
func (t *Table) hasKey(ordinals []int) bool {
	return slices.ContainsFunc(t.schema.Keys, func(key catalog.Key) bool {
		lacks := func(ordinal int) bool { return !slices.Contains(ordinals, ordinal) }
		return len(key.Columns) == len(ordinals) && !slices.ContainsFunc(key.Columns, lacks)
	})
}

// Required reports whether a column holds no NULL.
func (t *Table) Required(ordinal int) bool {
	return t.schema.Columns[ordinal].NotNull || slices.Contains(t.sorted, ordinal) ||
		slices.ContainsFunc(t.schema.Keys, func(key catalog.Key) bool { return key.Primary && slices.Contains(key.Columns, ordinal) })
}
