package tiny

import (
	"slices"

	"github.com/riffle/riffle/types"
)

// Keep returns a function that gives the tables back the rows that they have now.
func (d *Database) Keep() (restore func()) {
	rows := make([][][]types.Value, len(d.tables))
	for i, t := range d.tables {
		rows[i] = t.rows
	}
	used := d.Used
	return func() {
		d.Used = used
		for i, t := range d.tables {
			t.rows = rows[i]
		}
	}
}

// Clear empties the tables.
func (d *Database) Clear() {
	for _, t := range d.tables {
		t.rows = nil
	}
}

// ShrinkRows drops rows and makes values plain for as long as fails holds. A NULL that is left matters.
func (d *Database) ShrinkRows(fails func() bool) {
	try := func(t *Table, rows [][]types.Value) bool {
		restore, count := d.Keep(), len(rows)
		t.rows = rows
		t.sort()
		d.repair()
		if len(t.rows) == count && fails() {
			return true
		}
		restore()
		return false
	}
	for dropped := true; dropped; {
		dropped = false
		for _, t := range d.Used {
			for i := len(t.rows) - 1; i >= 0; i-- {
				dropped = try(t, slices.Delete(t.copyRows(), i, i+1)) || dropped
			}
		}
	}
	for _, t := range d.Used {
		for i := range t.rows {
			for j, domain := range d.domainsOf(t.schema) {
				if rows := t.copyRows(); len(domain) > 0 && rows[i][j] != domain[0] {
					rows[i][j] = domain[0]
					try(t, rows)
				}
			}
		}
	}
}

func (t *Table) copyRows() [][]types.Value {
	rows := make([][]types.Value, len(t.rows))
	for i, row := range t.rows {
		rows[i] = slices.Clone(row)
	}
	return rows
}

// ShrinkConstraints drops each constraint without which fails still holds.
func (d *Database) ShrinkConstraints(fails func() bool) {
	for _, t := range slices.Backward(d.tables) {
		dropEach(&t.schema.ForeignKeys, fails)
	}
	for _, t := range d.tables {
		dropEach(&t.schema.Keys, func() bool { return d.parentsHaveKeys() && fails() })
		for i := range t.schema.Columns {
			if column := &t.schema.Columns[i]; column.NotNull {
				column.NotNull = false
				column.NotNull = !fails()
			}
		}
	}
}

func dropEach[T any](list *[]T, fails func() bool) {
	for i := len(*list) - 1; i >= 0; i-- {
		before := *list
		*list = slices.Concat(before[:i], before[i+1:])
		if !fails() {
			*list = before
		}
	}
}

func (d *Database) parentsHaveKeys() bool {
	for _, t := range d.tables {
		for _, key := range t.schema.ForeignKeys {
			if !d.find(key.Parent).hasKey(key.ParentColumns) {
				return false
			}
		}
	}
	return true
}
