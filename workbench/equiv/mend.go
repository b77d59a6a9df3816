package equiv

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/internal/tiny"
)

// mend makes the draft obey the schema. It adds parents and changes keys where it can, and drops rows where it cannot.
func (m *mutator) mend() {
	// A cycle of foreign keys may ask for parents without end.
	const rounds = 3
	if !m.keyChanged {
		return
	}
	for round := 0; round < rounds && m.keyChanged; round++ {
		m.keyChanged = false
		for _, t := range slices.Backward(m.tables) {
			for _, key := range t.Schema().Keys {
				m.separate(t, key)
			}
			for _, key := range t.Schema().ForeignKeys {
				m.addParents(t, key)
			}
		}
	}
	m.repair()
}

func (m *mutator) repair() {
	m.load(m.draft)
	m.database.Repair()
	for i, t := range m.tables {
		m.draft[i] = t.Rows()
	}
	m.keyChanged = false
}

// separate gives a new value to each row whose key an earlier one has.
func (m *mutator) separate(t *table, key catalog.Key) {
	for i := range m.draft[t.index] {
		rows := m.draft[t.index]
		if !tiny.Found(rows[i], key.Columns, rows[:i], key.Columns) {
			continue
		}
		c := m.keyColumn(t, key)
		for _, v := range m.unused(c, rows[i][c.ordinal], 1) {
			m.set(c, i, v)
		}
	}
}

// keyColumn picks the column of a key to change: most often one that joins with nothing.
func (m *mutator) keyColumn(t *table, key catalog.Key) *column {
	for _, ordinal := range key.Columns {
		if !t.columns[ordinal].linked() && m.chance(60) {
			return t.columns[ordinal]
		}
	}
	return t.columns[oneOf(m.random, key.Columns...)]
}

// unused returns up to n values just above one, which no column of c's class holds.
func (m *mutator) unused(c *column, from types.Value, n int) (values []types.Value) {
	taken := map[string]bool{}
	for _, member := range c.class.columns {
		for _, r := range m.draft[member.table.index] {
			taken[string(r[member.ordinal].AppendKey(nil))] = true
		}
	}
	for step, last := 1, len(taken)+n; step <= last && len(values) < n; step++ {
		v, ok := c.neighbour(from, step)
		if key := string(v.AppendKey(nil)); ok && !taken[key] {
			taken[key] = true
			values = append(values, v)
		}
	}
	return values
}

// addParents gives each row without a parent one that resembles the others, and so passes the same filters.
func (m *mutator) addParents(t *table, key catalog.ForeignKey) {
	parent := m.named(key.Parent)
	for _, r := range m.draft[t.index] {
		parents := m.draft[parent.index]
		exempt := slices.ContainsFunc(key.Columns, func(ordinal int) bool { return r[ordinal].IsNull() })
		if exempt || tiny.Found(r, key.Columns, parents, key.ParentColumns) {
			continue
		}
		added := m.newRow(parent)
		if len(parents) > 0 && m.chance(75) {
			added = slices.Clone(oneOf(m.random, parents...))
		}
		for i, ordinal := range key.ParentColumns {
			if v, ok := parent.columns[ordinal].fit(r[key.Columns[i]]); ok {
				added[ordinal] = v
			}
		}
		m.add(parent, added)
	}
}
