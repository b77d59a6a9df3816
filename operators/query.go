package operators

import (
	"maps"
	"slices"
	"strconv"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// Query owns the columns and scalars of one query, and holds its logical plan. Optimizing adds
// columns and scalars to it, so it serves one goroutine at a time until it has been planned.
type Query struct {
	// Root is the logical plan. Its operator is an Output.
	Root *Node
	// Names are the names of the result's columns.
	Names []string
	// Hints steer the optimizer. They are the inside of the query's /*+ */ comment.
	Hints string
	// Text is the statement that the query came from, if there was one.
	Text string

	columns []ColumnInfo
	derived map[derivation]ColID
	scalars map[Hash]*Scalar
	count   uint32
	tables  int
	// mentions holds those that NewTable has made.
	mentions []*TableRef
	ctes     CTEID
	// connected is set once a connector's table is mentioned.
	connected bool
}

// ColumnInfo describes a column.
type ColumnInfo struct {
	Name string
	Type types.Type
	// Table and Ordinal place a column that a Scan reads. Table is nil for any other.
	Table   *TableRef
	Ordinal int

	scalar *Scalar
}

// NewQuery returns a query with no columns and no plan.
func NewQuery() *Query {
	return &Query{columns: make([]ColumnInfo, 1, 32), scalars: make(map[Hash]*Scalar, 64)}
}

// HasIncomparable reports whether any column is of a type whose values cannot be compared.
func (q *Query) HasIncomparable() bool {
	return slices.ContainsFunc(q.columns, func(c ColumnInfo) bool { return c.Type.IsIncomparable() })
}

// Checkpoint returns a function, to be called once, that puts the query back as it is now. Nothing
// that the query has created in between may be used after that.
func (q *Query) Checkpoint() (restore func()) {
	saved := *q
	saved.columns = slices.Clone(q.columns)
	saved.derived = maps.Clone(q.derived)
	saved.scalars = maps.Clone(q.scalars)
	return func() {
		for _, added := range q.columns[len(saved.columns):] {
			if added.Table != nil {
				added.Table.ids[added.Ordinal] = 0
			}
		}
		*q = saved
	}
}

// Fork returns a query with the same columns and scalars, and no plan. It can be planned while q is in use. The
// Rewriter moves q's operators to it.
func (q *Query) Fork() (*Query, *Rewriter) {
	fork := &Query{
		Text: q.Text, columns: slices.Clone(q.columns), scalars: maps.Clone(q.scalars),
		count: q.count, tables: q.tables, ctes: q.ctes, connected: q.connected, mentions: slices.Clip(q.mentions),
	}
	mentions := map[*TableRef]*TableRef{}
	move := func(table *TableRef) *TableRef {
		if table != nil && mentions[table] == nil {
			moved := *table
			moved.query, moved.ids = fork, slices.Clone(table.ids)
			mentions[table] = &moved
		}
		return mentions[table]
	}
	for i := range fork.columns {
		fork.columns[i].Table = move(fork.columns[i].Table)
	}
	return fork, &Rewriter{Query: fork, Table: move}
}

// NewColumn creates a column. The name is only for display.
func (q *Query) NewColumn(name string, t types.Type) ColID {
	q.columns = append(q.columns, ColumnInfo{Name: name, Type: t})
	return ColID(len(q.columns) - 1)
}

// Twins returns a new column like each of cols.
func (q *Query) Twins(cols ColList) ColList {
	twins := make(ColList, len(cols))
	for i, col := range cols {
		twins[i] = q.NewColumn(q.columns[col].Name, q.columns[col].Type)
	}
	return twins
}

type derivation struct {
	role string
	from *Scalar
	as   types.Type
}

// DerivedColumn returns the column that stands in some role for a scalar, creating it on first
// use. Rules make their columns this way, so that two routes to one plan meet in one group.
func (q *Query) DerivedColumn(role string, from *Scalar, t types.Type) ColID {
	key := derivation{role, from, t}
	id, ok := q.derived[key]
	if !ok {
		if q.derived == nil {
			q.derived = map[derivation]ColID{}
		}
		id = q.NewColumn(role, t)
		q.derived[key] = id
	}
	return id
}

// Column describes a column of this query.
func (q *Query) Column(id ColID) ColumnInfo { return q.columns[id] }

// Ordinals returns the position in its table of each of some columns that a Scan reads.
func (q *Query) Ordinals(cols ColList) []int {
	ordinals := make([]int, len(cols))
	for i, col := range cols {
		ordinals[i] = q.columns[col].Ordinal
	}
	return ordinals
}

// ColumnCount returns the highest ColID so far.
func (q *Query) ColumnCount() int { return len(q.columns) - 1 }

// ColumnName returns a name for display: alias.name for a table's column, and name#id otherwise.
func (q *Query) ColumnName(id ColID) string {
	info := &q.columns[id]
	switch {
	case info.Table == nil:
		return info.Name + "#" + strconv.Itoa(int(id))
	case info.Table.Alias == info.Table.Table.Schema().Name:
		return info.Name
	}
	return info.Table.Alias + "." + info.Name
}

// CTEID identifies a shared subplan within a query.
type CTEID int32

// NewCTE returns an unused CTEID.
func (q *Query) NewCTE() CTEID {
	q.ctes++
	return q.ctes
}

// TableRef is one mention of a table in a query.
type TableRef struct {
	Table catalog.Table
	Alias string
	// Original is the mention that a rule copied to make this one, or nil.
	Original *TableRef

	query *Query
	index int
	ids   []ColID
}

// NewTable creates a mention of a table.
func (q *Query) NewTable(table catalog.Table, alias string) *TableRef {
	q.tables++
	q.connected = q.connected || catalog.AccessOf(table) != nil
	mention := &TableRef{Table: table, Alias: alias, query: q, index: q.tables, ids: make([]ColID, len(table.Schema().Columns))}
	q.mentions = append(q.mentions, mention)
	return mention
}

// Tables returns every mention of a table, also those that a rewrite has removed from the plan. The slice must not be changed.
func (q *Query) Tables() []*TableRef { return q.mentions }

// ReadsConnector reports whether any table that the query mentions is a catalog.Connector's.
func (q *Query) ReadsConnector() bool { return q.connected }

// Index numbers the query's mentions of tables from 1, in the order in which they were created.
func (t *TableRef) Index() int { return t.index }

// Column returns the id of the table's column, creating it on first use. Ids stay small when
// only the columns that a query reads are asked for.
func (t *TableRef) Column(ordinal int) ColID {
	if t.ids[ordinal] == 0 {
		column := &t.Table.Schema().Columns[ordinal]
		id := t.query.NewColumn(column.Name, column.Type)
		t.query.columns[id].Table, t.query.columns[id].Ordinal = t, ordinal
		t.ids[ordinal] = id
	}
	return t.ids[ordinal]
}

// Columns returns the ids of the given columns, or false when one of them has none yet.
func (t *TableRef) Columns(ordinals []int) (ColSet, bool) {
	var cols ColSet
	for _, ordinal := range ordinals {
		if t.ids[ordinal] == 0 {
			return ColSet{}, false
		}
		cols = cols.Add(t.ids[ordinal])
	}
	return cols, true
}

// Hash implements Field.
func (t *TableRef) Hash(h Hash) Hash { return h.Add(uint64(t.index)) }

// Equal implements Field.
func (t *TableRef) Equal(other *TableRef) bool { return t == other }

// Rewrite implements Field.
func (t *TableRef) Rewrite(r *Rewriter) *TableRef {
	if r.Table == nil {
		return t
	}
	return r.Table(t)
}

// Use implements Field.
func (t *TableRef) Use(*Usage) {}

// Describe implements Field.
func (t *TableRef) Describe(*Query) string {
	name := t.Table.Schema().Name
	if t.Alias != name {
		return name + " AS " + t.Alias
	}
	return name
}
