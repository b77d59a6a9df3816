package storage

import (
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/statistics"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/vector"
)

// Table is one version of a table, and never changes. It implements engine.Table and catalog.Ordered.
type Table struct {
	schema   *catalog.Schema
	layer    layer
	segments segments
	rows     int
	// dictionaries has nil for a column that is not text, or has had too many different values.
	dictionaries []*vector.Dictionary
	// orders has an entry for each column, and then one for each key.
	orders    []order
	orderings [][]int
	// indexes has an entry for each key.
	indexes []keyIndex
	// lookups holds the indexes that were asked for, and access declares them to the optimizer.
	lookups []lookupIndex
	access  *catalog.Access

	// summary is of an earlier version, or nil, and gathered is that with the statistics of its join keys.
	summary    *statistics.Summary
	gathered   *catalog.Statistics
	statistics func() *catalog.Statistics
	// changed counts the rows that have been updated or deleted since summary was made.
	changed int
	// imported, if set, stands in for those until the table gains rows.
	imported *catalog.Statistics
}

var (
	_ engine.Table    = (*Table)(nil)
	_ catalog.Ordered = (*Table)(nil)
)

func newTable(schema *catalog.Schema, in layer) *Table {
	t := &Table{schema: schema, layer: in, dictionaries: make([]*vector.Dictionary, len(schema.Columns))}
	for ordinal := range schema.Columns {
		t.orders = append(t.orders, newOrder([]int{ordinal}))
	}
	t.setGathered(&catalog.Statistics{})
	return t
}

// Schema implements catalog.Table.
func (t *Table) Schema() *catalog.Schema { return t.schema }

// Rows returns the number of rows.
func (t *Table) Rows() int { return t.rows }

// Statistics implements catalog.Table.
func (t *Table) Statistics() *catalog.Statistics {
	if t.imported != nil {
		return t.imported
	}
	return t.statistics()
}

// Segments implements engine.Table.
func (t *Table) Segments() []engine.Segment {
	all := make([]engine.Segment, len(t.segments))
	for i, segment := range t.segments {
		all[i] = segment
	}
	return all
}

// Source returns the table's rows.
func (t *Table) Source() Source {
	batches := make([]Batch, len(t.segments))
	for i, segment := range t.segments {
		batches[i].Columns = segment.Columns()
	}
	return SourceOf(batches...)
}

func (t *Table) withSchema(schema *catalog.Schema) *Table {
	changed := *t
	changed.schema = schema
	return &changed
}
