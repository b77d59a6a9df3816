package tiny

import (
	"slices"
	"strconv"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// Size counts the rows of the tables in use.
func (d *Database) Size() (rows int) {
	for _, t := range d.Used {
		rows += len(t.rows)
	}
	return rows
}

// Enlarge repeats a table's rows until it has that many. The copies get new keys, and with distinct
// set, new values wherever no foreign key decides them. A table whose keys allow no copy stays as it is.
func (t *Table) Enlarge(size int, distinct bool) {
	var numbered []int
	for ordinal := range t.schema.Columns {
		if distinct && t.canNumber(ordinal) {
			numbered = append(numbered, ordinal)
		}
	}
	for _, key := range t.schema.Keys {
		at := slices.IndexFunc(key.Columns, t.canNumber)
		if at < 0 {
			return
		}
		numbered = append(numbered, key.Columns[at])
	}
	if len(t.rows) == 0 {
		return
	}

	// The numbers start above the small values, and each key is checked against the rows that were there.
	const firstNumber = 100
	rows := t.copyRows()
	for i := len(rows); i < size; i++ {
		row := slices.Clone(t.rows[i%len(t.rows)])
		if t.number(row, numbered, firstNumber+i) && !t.hasKeyOf(row) {
			rows = append(rows, row)
		}
	}
	t.rows = rows
	t.sort()
}

func (t *Table) canNumber(ordinal int) bool {
	column := t.schema.Columns[ordinal]
	refers := func(key catalog.ForeignKey) bool { return slices.Contains(key.Columns, ordinal) }
	return (column.Type.IsNumeric() || column.Type == types.Text) && !slices.ContainsFunc(t.schema.ForeignKeys, refers)
}

// number puts n in some columns of a row, and reports whether it fits them.
func (t *Table) number(row []types.Value, ordinals []int, n int) bool {
	text := strconv.Itoa(n)
	for _, ordinal := range ordinals {
		column := t.schema.Columns[ordinal]
		v, err := types.Parse(text, column.Type)
		if err != nil || column.MaxLength > 0 && len(text) > column.MaxLength {
			return false
		}
		row[ordinal] = v
	}
	return true
}

func (t *Table) hasKeyOf(row []types.Value) bool {
	return slices.ContainsFunc(t.schema.Keys, func(key catalog.Key) bool { return Found(row, key.Columns, t.rows, key.Columns) })
}
