package sqlsource

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// Postgres returns a connector for each table and view that db's user can read in a PostgreSQL
// database, with its keys, indexes and row count as they are now. A table t on the search path is
// named prefix.t, and any other prefix.schema.t.
func Postgres(ctx context.Context, db *sql.DB, prefix string) ([]catalog.Table, error) {
	d := &discovery{session: newSession(ctx, db), prefix: prefix, byID: map[int64]*relation{}, foreign: map[string]types.Type{}}
	defer d.Close()
	for _, step := range []func() error{d.findTables, d.findColumns, d.findIndexes, d.findForeignKeys, d.countRows} {
		if err := d.do(context.WithoutCancel(ctx), step); err != nil {
			return nil, &types.Error{State: types.IOError, Message: fmt.Sprintf("cannot attach %q: %v", prefix, err), Cause: err}
		}
	}
	var tables []catalog.Table
	for _, r := range d.relations {
		if len(r.columns) > 0 {
			tables = append(tables, r.connector)
		}
	}
	return tables, nil
}

type discovery struct {
	*session
	// foreign holds the types that Riffle lacks, by name.
	foreign   map[string]types.Type
	prefix    string
	relations []*relation
	byID      map[int64]*relation
}

type relation struct {
	*connector
	// rows is negative until the table has been analyzed.
	rows float64
	// stored is unset for a view or a foreign table. Constrained is unset when inheritance or row
	// security keeps the table's constraints from holding of the rows that a query sees.
	stored, constrained bool
	// ordinals places each column by its number in PostgreSQL.
	ordinals map[string]int
	details  []columnDetail
}

type columnDetail struct {
	// rounded is set when different values may be read as one.
	rounded bool
	// distinct is a count, or if negative a share of the rows. Both are 0 when unknown.
	distinct, nullShare float64
}

// each runs a query on the catalog, and calls visit after scanning each row into targets.
func (d *discovery) each(query string, targets []any, visit func()) error {
	rows, err := d.tx.QueryContext(d.ctx, query)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		visit()
	}
	return rows.Err()
}

const tablesQuery = `SELECT c.oid::bigint, n.nspname, c.relname, pg_table_is_visible(c.oid), c.reltuples::float8,
	c.relkind IN ('r', 'p', 'm'), NOT c.relrowsecurity AND NOT (c.relkind = 'r' AND c.relhassubclass)
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'm', 'v', 'f') AND c.relispopulated AND n.nspname <> 'information_schema' AND n.nspname !~ '^pg_'
	AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
ORDER BY 2, 3`

func (d *discovery) findTables() error {
	// Compiling the catalog's queries would take far longer than running them.
	if _, err := d.tx.ExecContext(d.ctx, "SET LOCAL jit = off"); err != nil {
		return err
	}
	var id int64
	var schema, name string
	var visible bool
	var r relation
	return d.each(tablesQuery, []any{&id, &schema, &name, &visible, &r.rows, &r.stored, &r.constrained}, func() {
		table := Table{Name: []string{schema, name}, Dialect: Dialect{Numbered: "$"}, Access: catalog.Access{Scan: catalog.SourceScan, Costs: nearbyServer()}}
		table.Schema.Name = d.prefix + "." + name
		if !visible {
			table.Schema.Name = d.prefix + "." + schema + "." + name
		}
		found := r
		found.connector, found.ordinals = &connector{db: d.db, table: table, postgres: true}, map[string]int{}
		d.relations, d.byID[id] = append(d.relations, &found), &found
	})
}

// An index serves a lookup only in its column's own collation, and on whole columns of every row.
const indexesQuery = `SELECT i.indrelid::bigint, array_to_string((i.indkey::int2[])[0:i.indnkeyatts - 1], ' '),
	i.indisunique AND i.indimmediate, i.indisprimary, m.amname = 'btree'
FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid JOIN pg_am m ON m.oid = c.relam
WHERE i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL AND m.amname IN ('btree', 'hash')
	AND NOT EXISTS (SELECT FROM generate_series(0, i.indnkeyatts - 1) k JOIN pg_attribute a ON a.attnum = i.indkey[k]
		WHERE a.attrelid = i.indrelid AND a.attcollation <> i.indcollation[k])
ORDER BY i.indexrelid`

func (d *discovery) findIndexes() error {
	var id int64
	var numbers string
	var unique, primary, tree bool
	return d.each(indexesQuery, []any{&id, &numbers, &unique, &primary, &tree}, func() {
		r := d.byID[id]
		columns := r.columnsAt(numbers)
		if columns == nil {
			return
		}
		if unique && r.constrained && !slices.ContainsFunc(columns, func(ordinal int) bool { return r.details[ordinal].rounded }) {
			r.table.Schema.Keys = append(r.table.Schema.Keys, catalog.Key{Columns: columns, Primary: primary, NotEnforced: true})
		}
		// A tree finds rows by any prefix of its columns.
		for n := 1; n <= len(columns) && r.canBeKey(columns[n-1]); n++ {
			known := slices.ContainsFunc(r.table.Access.Keys, func(key []int) bool { return slices.Equal(key, columns[:n]) })
			if !known && (tree || n == len(columns)) {
				r.table.Access.Keys = append(r.table.Access.Keys, columns[:n:n])
			}
		}
	})
}

// columnsAt returns the ordinals of a list of PostgreSQL's column numbers, or nil if one is unknown or repeats.
func (r *relation) columnsAt(numbers string) (ordinals []int) {
	if r == nil {
		return nil
	}
	for number := range strings.FieldsSeq(numbers) {
		ordinal, ok := r.ordinals[number]
		if !ok || slices.Contains(ordinals, ordinal) {
			return nil
		}
		ordinals = append(ordinals, ordinal)
	}
	return ordinals
}

func (r *relation) canBeKey(ordinal int) bool {
	return r.columns[ordinal].agreement >= OnEquality && catalog.CanBeKey(r.table.Schema.Columns[ordinal].Type)
}

// A key to a partitioned table also has a row for each partition, which does not hold by itself.
const foreignKeysQuery = `SELECT conrelid::bigint, array_to_string(conkey, ' '), confrelid::bigint, array_to_string(confkey, ' ')
FROM pg_constraint WHERE contype = 'f' AND convalidated AND NOT condeferrable AND conparentid = 0 ORDER BY oid`

func (d *discovery) findForeignKeys() error {
	var childID, parentID int64
	var from, to string
	return d.each(foreignKeysQuery, []any{&childID, &from, &parentID, &to}, func() {
		child, parent := d.byID[childID], d.byID[parentID]
		key := catalog.ForeignKey{Columns: child.columnsAt(from), ParentColumns: parent.columnsAt(to), NotEnforced: true}
		if key.Columns == nil || key.ParentColumns == nil || !child.constrained || !parent.constrained {
			return
		}
		for i, ordinal := range key.Columns {
			other := key.ParentColumns[i]
			if !child.canBeKey(ordinal) || !parent.canBeKey(other) ||
				!child.table.Schema.Columns[ordinal].Type.ComparableWith(parent.table.Schema.Columns[other].Type) {
				return
			}
		}
		key.Parent = parent.table.Schema.Name
		child.table.Schema.ForeignKeys = append(child.table.Schema.ForeignKeys, key)
	})
}

// mostCounted bounds the time spent counting a table that was never analyzed.
const mostCounted = 1_000_000

// count gives up on a table that cannot be read now, because of a lock, a policy or a standby. Only
// the queries that read it will fail.
func (d *discovery) count(r *relation) (counted bool, err error) {
	query := "SELECT count(*) FROM (SELECT FROM " + r.table.Dialect.quote(r.table.Name...) + " LIMIT " + strconv.Itoa(mostCounted) + ") t"
	counted = d.tx.QueryRowContext(d.ctx, query).Scan(&r.rows) == nil
	// This also lets go of the table's lock.
	_, err = d.tx.ExecContext(d.ctx, "ROLLBACK TO SAVEPOINT counting")
	return counted, err
}

func (d *discovery) countRows() error {
	for _, statement := range []string{"SET LOCAL lock_timeout = '50ms'", "SET LOCAL statement_timeout = '2s'", "SAVEPOINT counting"} {
		if _, err := d.tx.ExecContext(d.ctx, statement); err != nil {
			return err
		}
	}
	for _, r := range d.relations {
		if r.rows <= 0 && !r.stored {
			continue
		}
		if r.rows <= 0 {
			if counted, err := d.count(r); err != nil {
				return err
			} else if !counted {
				continue
			}
		}
		r.table.Statistics = &catalog.Statistics{Rows: r.rows}
		for _, detail := range r.details {
			r.table.Statistics.Columns = append(r.table.Statistics.Columns,
				catalog.ColumnStatistics{Nulls: detail.nullShare * r.rows, Distinct: max(detail.distinct, -detail.distinct*r.rows)})
		}
	}
	return nil
}
