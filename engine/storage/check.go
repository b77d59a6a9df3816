package storage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine/storage/internal/keyset"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/types"
)

// newRows is the rows of an unpublished table from some position on, which are yet to be checked.
type newRows struct {
	table *Table
	from  int
	// batches brought those rows. It is empty when they were there already.
	batches []Batch
}

func (n newRows) keys(ordinals []int) []keyset.Keys {
	return n.table.segments.keys(ordinals, n.from, n.table.rows)
}

// firstRow runs find on each part, and returns the first row that it finds, counted from n.from, or -1.
func (tx *Tx) firstRow(parts []keyset.Keys, find func(keyset.Keys) int) (int, error) {
	rows := make([]int, len(parts))
	err := parallel.Each(tx.ctx, tx.threads, len(parts), func(i int) error {
		rows[i] = find(parts[i])
		return nil
	})
	for i, start := 0, 0; i < len(parts) && err == nil; i, start = i+1, start+parts[i].Len() {
		if rows[i] >= 0 {
			return start + rows[i], nil
		}
	}
	return -1, err
}

func (n newRows) checkNotNull(ordinal int) error {
	for _, part := range n.keys([]int{ordinal}) {
		if slices.Contains(part[0].Nulls(), true) {
			return nullError(n.table.schema, ordinal)
		}
	}
	return nil
}

// checkUnique checks the new rows against a key, and adds them to its index.
func (tx *Tx) checkUnique(n newRows, position int) error {
	t := n.table
	if n.from == t.rows {
		return nil
	}
	key, index, run := t.schema.Keys[position], t.indexes[position], &keyRun{from: n.from, to: t.rows}
	// Rows that strictly ascend by the key need no set.
	if !key.NotEnforced && !t.orders[len(t.schema.Columns)+position].strict {
		parts := n.keys(key.Columns)
		set, row, err := keyset.Build(tx.ctx, parts)
		if err == nil && row < 0 && len(index) > 0 {
			row, err = tx.firstKey(t, position, parts, true)
		}
		if err != nil {
			return err
		}
		if row >= 0 {
			kind := map[bool]string{true: "primary key", false: "unique key"}[key.Primary]
			return n.violation(types.UniqueViolation, row, key.Columns,
				"duplicate key %s violates the %s of table %q", kind, t.schema.Name)
		}
		run.set = set
	}
	t.indexes[position] = index.plus(run)
	return nil
}

// firstKey returns the first row of parts whose key the checked rows of a table have, or lack, as asked; or -1.
func (tx *Tx) firstKey(t *Table, key int, parts []keyset.Keys, present bool) (int, error) {
	index, err := t.keysAmong(tx.ctx, key, parts)
	if err != nil {
		return -1, err
	}
	return tx.firstRow(parts, func(keys keyset.Keys) int { return index.first(keys, present) })
}

func (tx *Tx) checkReferences(n newRows, key catalog.ForeignKey) error {
	if key.NotEnforced || n.from == n.table.rows {
		return nil
	}
	parent := n.table
	if key.Parent != parent.schema.Name {
		parent = tx.related(n.table, key.Parent)
	}
	aligned, position := parent.align(key)
	row, err := tx.firstKey(parent, position, n.keys(aligned.Columns), false)
	if row < 0 {
		return err
	}
	return n.lacksParent(row, key)
}

// align returns a foreign key with its columns in the order of the table's key that it refers to, and that key's position.
func (t *Table) align(key catalog.ForeignKey) (catalog.ForeignKey, int) {
	position := t.keyOn(key.ParentColumns)
	aligned := key
	aligned.Columns, aligned.ParentColumns = nil, t.schema.Keys[position].Columns
	for _, ordinal := range aligned.ParentColumns {
		aligned.Columns = append(aligned.Columns, key.Columns[slices.Index(key.ParentColumns, ordinal)])
	}
	return aligned, position
}

func (n newRows) lacksParent(row int, key catalog.ForeignKey) error {
	return n.violation(types.ForeignKeyViolation, row, key.Columns,
		"key %s violates a foreign key of table %q: it is not present in table %q", n.table.schema.Name, key.Parent)
}

// violation describes a row's key with the format's first verb, and says where the row came from.
func (n newRows) violation(state types.State, row int, ordinals []int, format, second, third string) error {
	var texts []string
	for _, value := range n.table.segments.values(ordinals, n.from+row) {
		texts = append(texts, value.String())
	}
	names := columnNames(n.table.schema, ordinals)
	err := types.Errorf(state, format, fmt.Sprintf("(%s)=(%s)", names, strings.Join(texts, ", ")), second, third)
	for _, batch := range n.batches {
		if row < batch.Rows() {
			return batch.locate(err, row, names)
		}
		row -= batch.Rows()
	}
	return err
}

func columnNames(schema *catalog.Schema, ordinals []int) string {
	names := make([]string, len(ordinals))
	for i, ordinal := range ordinals {
		names[i] = schema.Columns[ordinal].Name
	}
	return strings.Join(names, ", ")
}

func nullError(schema *catalog.Schema, ordinal int) *types.Error {
	return types.Errorf(types.NotNullViolation, "NULL in column %q of table %q violates its NOT NULL constraint",
		schema.Columns[ordinal].Name, schema.Name)
}
