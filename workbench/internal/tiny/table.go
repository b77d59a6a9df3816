package tiny

import (
	"context"
	"sync/atomic"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
	"github.com/riffle/riffle/workbench/fixture/memsource"
)

// Table is a table of a Database. It can be looked up by the same keys as the original.
type Table struct {
	rows     [][]types.Value
	original catalog.Table
	schema   *catalog.Schema
	// sorted lists the columns that ascend.
	sorted []int
	// domains holds the values that each column draws from, the plainest first.
	domains [][]types.Value
	// segment holds rows as vectors. A change makes a new list of rows, which outdates it.
	segment *segment
}

// Schema implements catalog.Table.
func (t *Table) Schema() *catalog.Schema { return t.schema }

// Rows returns the table's rows, which must not be changed.
func (t *Table) Rows() [][]types.Value { return t.rows }

// SetRows replaces the table's rows, and checks no constraint. They must not be changed afterwards.
func (t *Table) SetRows(rows [][]types.Value) { t.rows = rows }

// Statistics implements catalog.Table.
func (t *Table) Statistics() *catalog.Statistics { return t.original.Statistics() }

// Orderings implements catalog.Ordered.
func (t *Table) Orderings() (orderings [][]int) {
	for _, ordinal := range t.sorted {
		orderings = append(orderings, []int{ordinal})
	}
	return orderings
}

// Segments implements engine.Table.
func (t *Table) Segments() []engine.Segment {
	if len(t.rows) == 0 {
		return nil
	}
	if t.segment == nil || len(t.segment.rows) != len(t.rows) || &t.segment.rows[0] != &t.rows[0] {
		t.segment = &segment{t.schema, t.rows, make([]atomic.Pointer[vector.Vector], len(t.schema.Columns))}
	}
	return []engine.Segment{t.segment}
}

// Halves returns the table's first rows and its others, as tables of their own.
func (t *Table) Halves() [2]*Table {
	first, second := *t, *t
	first.rows, second.rows = t.rows[:len(t.rows)/2], t.rows[len(t.rows)/2:]
	return [2]*Table{&first, &second}
}

// Access implements catalog.Connector.
func (t *Table) Access() *catalog.Access { return catalog.AccessOf(t.original) }

// Accepts implements catalog.Connector.
func (t *Table) Accepts(filter *catalog.Expr) bool {
	return t.original.(catalog.Connector).Accepts(filter) && t.source().Accepts(filter)
}

// Fetch implements catalog.Connector.
func (t *Table) Fetch(ctx context.Context, request *catalog.Request, emit func(*vector.Batch) error) error {
	return t.source().Fetch(ctx, request, emit)
}

// Indexes implements catalog.Indexed.
func (t *Table) Indexes() []*catalog.Index {
	if indexed, ok := t.original.(catalog.Indexed); ok {
		return indexed.Indexes()
	}
	return nil
}

// Partitioning implements catalog.Partitioned.
func (t *Table) Partitioning() *catalog.Partitioning {
	if partitioned, ok := t.original.(catalog.Partitioned); ok {
		return partitioned.Partitioning()
	}
	return nil
}

// ReadRanges implements engine.RangeReader.
func (t *Table) ReadRanges(ctx context.Context, request *catalog.RangeRequest, emit func(*vector.Batch) error) error {
	return memsource.NewRanged(t.schema.Name, t, t.Partitioning(), t.Indexes()...).ReadRanges(ctx, request, emit)
}

func (t *Table) source() catalog.Connector { return memsource.New(t.schema.Name, t, *t.Access()) }

type segment struct {
	schema  *catalog.Schema
	rows    [][]types.Value
	columns []atomic.Pointer[vector.Vector]
}

func (s *segment) Rows() int { return len(s.rows) }

func (s *segment) Column(_ context.Context, ordinal int) (*vector.Vector, error) {
	return s.column(ordinal), nil
}

func (s *segment) column(ordinal int) *vector.Vector {
	if column := s.columns[ordinal].Load(); column != nil {
		return column
	}
	values := make([]types.Value, len(s.rows))
	for i, row := range s.rows {
		values[i] = row[ordinal]
	}
	s.columns[ordinal].Store(vector.FromValues(s.schema.Columns[ordinal].Type, values...))
	return s.columns[ordinal].Load()
}

func (*segment) Zone(int) (least, greatest types.Value) { return types.Null, types.Null }
