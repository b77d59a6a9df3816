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

// shrinker tries simpler rows, and keeps those on which fails holds.
type shrinker struct {
	*Database
	fails func() bool
	tries int
}

// ShrinkRows drops rows and makes values plain for as long as fails holds, which it asks at most
// tries times. A NULL that is left matters.
func (d *Database) ShrinkRows(tries int, fails func() bool) {
	s := &shrinker{d, fails, tries}
	s.dropRows()
	for _, t := range d.Used {
		for ordinal, domain := range d.domainsOf(t.schema) {
			if len(domain) > 0 {
				s.makePlain(t, ordinal, domain[0])
			}
		}
	}
	// Plain values may have made more rows needless.
	s.dropRows()
}

func (s *shrinker) try(t *Table, rows [][]types.Value) bool {
	s.tries--
	restore := s.Keep()
	t.rows = rows
	t.sort()
	s.Repair()
	if len(t.rows) == len(rows) && s.fails() {
		return true
	}
	restore()
	return false
}

// dropRows drops long runs of rows first, so that a large table takes few tries.
func (s *shrinker) dropRows() {
	for dropped := true; dropped; {
		dropped = false
		for _, t := range s.Used {
			for run := len(t.rows); run > 0; run /= 2 {
				dropped = s.dropRuns(t, run) || dropped
			}
		}
	}
}

func (s *shrinker) dropRuns(t *Table, run int) (dropped bool) {
	for end := len(t.rows); end >= run && s.tries > 0; end -= run {
		dropped = s.try(t, slices.Delete(t.copyRows(), end-run, end)) || dropped
	}
	return dropped
}

// makePlain gives a value to a whole column, or else to each row that can take it.
func (s *shrinker) makePlain(t *Table, ordinal int, plain types.Value) {
	set := func(start, end int) {
		differs := func(row []types.Value) bool { return row[ordinal] != plain }
		if s.tries <= 0 || end > len(t.rows) || !slices.ContainsFunc(t.rows[start:end], differs) {
			return
		}
		rows := t.copyRows()
		for _, row := range rows[start:end] {
			row[ordinal] = plain
		}
		s.try(t, rows)
	}
	if len(t.rows) > 1 {
		set(0, len(t.rows))
	}
	for i := range t.rows {
		set(i, i+1)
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
