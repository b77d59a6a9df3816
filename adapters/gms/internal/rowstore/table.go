// Package rowstore is a read-only store for go-mysql-server whose indexes seek, as those of a real
// store do. The indexes of the host's own package memory read every entry for each lookup.
package rowstore

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/memory"
	"github.com/dolthub/go-mysql-server/sql"
)

// Database is a set of tables, by their names in lower case.
type Database struct {
	name   string
	tables map[string]*Table
}

// NewDatabase returns a database with no tables.
func NewDatabase(name string) *Database { return &Database{name, map[string]*Table{}} }

// Name implements sql.Database.
func (d *Database) Name() string { return d.name }

// GetTableInsensitive implements sql.Database.
func (d *Database) GetTableInsensitive(_ *sql.Context, name string) (sql.Table, bool, error) {
	table, ok := d.tables[strings.ToLower(name)]
	return table, ok, nil
}

// GetTableNames implements sql.Database.
func (d *Database) GetTableNames(*sql.Context) ([]string, error) {
	return slices.Sorted(maps.Keys(d.tables)), nil
}

// Add adds a table with the columns and indexes of another, and some rows.
func (d *Database) Add(ctx *sql.Context, like *memory.Table, rows []sql.Row) (*Table, error) {
	t := &Table{database: d.name, name: like.Name(), whole: like.PrimaryKeySchema(ctx), rows: rows, Count: uint64(len(rows))}
	t.schema = t.whole.Schema
	indexes, err := like.GetIndexes(ctx)
	if err != nil {
		return nil, err
	}
	for _, defined := range indexes {
		index := newIndex(ctx, t, defined)
		if index.isPrimary() {
			t.rows = index.rows
		}
		t.indexes = append(t.indexes, index)
	}
	d.tables[strings.ToLower(t.name)] = t
	return t, nil
}

// Table holds its rows in the order of its primary key.
type Table struct {
	// Count is the size that the table reports. It may be set for one that is only planned on.
	Count uint64

	database, name string
	whole          sql.PrimaryKeySchema
	rows           []sql.Row
	indexes        []sql.Index
	// These describe the columns that it gives. Projected and ordinals are nil if those are all.
	schema    sql.Schema
	projected []string
	ordinals  []int
}

// Name implements sql.Table.
func (t *Table) Name() string { return t.name }

// String implements sql.Table.
func (t *Table) String() string { return t.name }

// Database implements sql.Databaseable.
func (t *Table) Database() string { return t.database }

// Schema implements sql.Table.
func (t *Table) Schema(*sql.Context) sql.Schema { return slices.Clip(t.schema) }

// PrimaryKeySchema implements sql.PrimaryKeyTable.
func (t *Table) PrimaryKeySchema(*sql.Context) sql.PrimaryKeySchema { return t.whole }

// Collation implements sql.Table.
func (t *Table) Collation() sql.CollationID { return sql.Collation_Default }

// RowCount implements sql.StatisticsTable.
func (t *Table) RowCount(*sql.Context) (uint64, bool, error) { return t.Count, true, nil }

// DataLength implements sql.StatisticsTable.
func (t *Table) DataLength(*sql.Context) (uint64, error) {
	return t.Count * 8 * uint64(len(t.whole.Schema)), nil
}

// Projections implements sql.ProjectedTable.
func (t *Table) Projections() []string { return t.projected }

// WithProjections implements sql.ProjectedTable.
func (t *Table) WithProjections(_ *sql.Context, names []string) (sql.Table, error) {
	narrow := *t
	narrow.projected, narrow.schema, narrow.ordinals = names, sql.Schema{}, []int{}
	for _, name := range names {
		ordinal := t.whole.IndexOfColName(name)
		if ordinal < 0 {
			return nil, sql.ErrColumnNotFound.New(name)
		}
		narrow.schema = append(narrow.schema, t.whole.Schema[ordinal])
		narrow.ordinals = append(narrow.ordinals, ordinal)
	}
	return &narrow, nil
}

// GetIndexes implements sql.IndexAddressable.
func (t *Table) GetIndexes(*sql.Context) ([]sql.Index, error) { return slices.Clone(t.indexes), nil }

// IndexedAccess implements sql.IndexAddressable.
func (t *Table) IndexedAccess(*sql.Context, sql.IndexLookup) sql.IndexedTable { return t }

// PreciseMatch implements sql.IndexAddressable.
func (t *Table) PreciseMatch() bool { return true }

// Partitions implements sql.Table.
func (t *Table) Partitions(*sql.Context) (sql.PartitionIter, error) {
	return sql.PartitionsToPartitionIter(&run{rows: t.rows}), nil
}

// LookupPartitions implements sql.IndexedTable.
func (t *Table) LookupPartitions(ctx *sql.Context, lookup sql.IndexLookup) (sql.PartitionIter, error) {
	var runs []sql.Partition
	if !lookup.IsEmptyRange {
		for _, box := range lookup.Ranges.(sql.MySQLRangeCollection) {
			runs = append(runs, &run{rows: lookup.Index.(*index).within(ctx, box), reverse: lookup.IsReverse})
		}
	}
	return sql.PartitionsToPartitionIter(runs...), nil
}

// PartitionRows implements sql.Table.
func (t *Table) PartitionRows(_ *sql.Context, partition sql.Partition) (sql.RowIter, error) {
	reader := *partition.(*run)
	reader.ordinals = t.ordinals
	return &reader, nil
}

// run is consecutive rows of an index, and a reader of them.
type run struct {
	rows     []sql.Row
	reverse  bool
	ordinals []int
}

// Key implements sql.Partition.
func (*run) Key() []byte { return nil }

// Next implements sql.RowIter.
func (r *run) Next(_ *sql.Context) (sql.Row, error) {
	if len(r.rows) == 0 {
		return nil, io.EOF
	}
	var stored sql.Row
	if last := len(r.rows) - 1; r.reverse {
		stored, r.rows = r.rows[last], r.rows[:last]
	} else {
		stored, r.rows = r.rows[0], r.rows[1:]
	}
	if r.ordinals == nil {
		return stored.Copy(), nil
	}
	row := make(sql.Row, len(r.ordinals))
	for i, ordinal := range r.ordinals {
		row[i] = stored[ordinal]
	}
	return row, nil
}

// Close implements sql.RowIter.
func (*run) Close(*sql.Context) error { return nil }
