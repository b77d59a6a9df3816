package equiv

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/internal/plans"
	"github.com/riffle/riffle/workbench/internal/tiny"
)

// contents holds the rows of each table of a layout. Databases share rows and lists of them, so neither is changed in place.
type contents [][]row

func (c contents) size() (rows int) {
	for _, table := range c {
		rows += len(table)
	}
	return rows
}

// layout is the tables that the queries read and their parents, with what the queries do to each column.
type layout struct {
	database *tiny.Database
	tables   []*table
	// scanned and read list what a query mentions.
	scanned []*table
	read    []*column
}

type table struct {
	*tiny.Table
	index   int
	columns []*column
}

type column struct {
	*catalog.Column
	table   *table
	ordinal int
	class   *class
	// inKey and refers are set for a column of a key and of a foreign key.
	inKey, refers bool
	// tested is set when a condition other than a join's equality depends on it.
	read, tested bool
	// small holds plain values of its type, and constants those that the queries combine it with.
	small, constants []types.Value
}

// class is the columns that foreign keys and the queries' equalities link.
type class struct{ columns []*column }

func (c *column) linked() bool { return len(c.class.columns) > 1 }

func (c *column) nullable() bool { return !c.table.Required(c.ordinal) }

func link(a, b *column) {
	if a.class == b.class {
		return
	}
	for _, member := range b.class.columns {
		member.class = a.class
		a.class.columns = append(a.class.columns, member)
	}
}

func newLayout(db *tiny.Database, queries [2]*query) *layout {
	var names []string
	for _, q := range queries {
		plans.Walk(q.joined, func(node *operators.Node) {
			if scan, ok := node.Op.(*operators.Scan); ok {
				names = append(names, scan.Table.Table.Schema().Name)
			}
		})
	}
	db.Focus(names, nil)

	l := &layout{database: db}
	for i, used := range db.Used {
		t := newTable(used, i)
		l.tables = append(l.tables, t)
		if slices.Contains(names, t.Schema().Name) {
			l.scanned = append(l.scanned, t)
		}
	}
	for _, t := range l.tables {
		for _, key := range t.Schema().ForeignKeys {
			for i, ordinal := range key.Columns {
				t.columns[ordinal].refers = true
				link(t.columns[ordinal], l.named(key.Parent).columns[key.ParentColumns[i]])
			}
		}
	}
	return l
}

func newTable(used *tiny.Table, index int) *table {
	t := &table{Table: used, index: index}
	for ordinal := range used.Schema().Columns {
		c := &column{Column: &used.Schema().Columns[ordinal], table: t, ordinal: ordinal}
		c.class = &class{[]*column{c}}
		for _, v := range tiny.SmallValues(c.Type) {
			if v, ok := c.fit(v); ok {
				c.small = append(c.small, v)
			}
		}
		t.columns = append(t.columns, c)
	}
	for _, key := range used.Schema().Keys {
		for _, ordinal := range key.Columns {
			t.columns[ordinal].inKey = true
		}
	}
	return t
}

func (l *layout) named(name string) *table {
	return l.tables[slices.IndexFunc(l.tables, func(t *table) bool { return t.Schema().Name == name })]
}

// load gives the tables their rows.
func (l *layout) load(c contents) {
	for i, t := range l.tables {
		t.SetRows(c[i])
	}
}
