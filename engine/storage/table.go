package storage

import (
	"context"
	"sync"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/statistics"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/vector"
)

// regatherGrowth is by what factor a table grows before its statistics are gathered again. The work
// of gathering then stays in proportion to the rows added.
const regatherGrowth = 1.1

// Table is one version of a table, and never changes. It implements engine.Table and catalog.Ordered.
type Table struct {
	schema   *catalog.Schema
	segments segments
	rows     int
	// dictionaries has nil for a column that is not text, or has had too many different values.
	dictionaries []*vector.Dictionary
	// orders has an entry for each column, and then one for each key.
	orders []order
	// indexes has an entry for each key.
	indexes []keyIndex
	// lookups holds the indexes that were asked for, and access declares them to the optimizer.
	lookups []lookupIndex
	access  *catalog.Access

	// gathered gives the statistics as of an earlier version, which had gatheredRows.
	gathered     func() *catalog.Statistics
	gatheredRows int
	statistics   func() *catalog.Statistics
}

var (
	_ engine.Table    = (*Table)(nil)
	_ catalog.Ordered = (*Table)(nil)
)

func newTable(schema *catalog.Schema) *Table {
	t := &Table{schema: schema, dictionaries: make([]*vector.Dictionary, len(schema.Columns))}
	for ordinal := range schema.Columns {
		t.orders = append(t.orders, newOrder([]int{ordinal}))
	}
	t.gatherLater()
	return t
}

// Schema implements catalog.Table.
func (t *Table) Schema() *catalog.Schema { return t.schema }

// Rows returns the number of rows.
func (t *Table) Rows() int { return t.rows }

// Statistics implements catalog.Table.
func (t *Table) Statistics() *catalog.Statistics { return t.statistics() }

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

// followRows brings the statistics of an unpublished version up to date. After a bulk load they are
// gathered at once, so that no query pays for it; after small inserts, when a query first asks.
func (t *Table) followRows(ctx context.Context, threads, added int) error {
	switch {
	case t.rows > statistics.SampleRows && float64(t.rows) < regatherGrowth*float64(t.gatheredRows):
		gathered, segments := t.gathered, t.segments
		t.statistics = sync.OnceValue(func() *catalog.Statistics {
			if old := gathered(); old != nil {
				return statistics.Extend(old, segments)
			}
			return nil
		})
	case added < bulkRows && added < t.rows:
		t.gatherLater()
	default:
		stats, err := statistics.Gather(ctx, t.schema, t.segments, threads)
		if err != nil {
			return err
		}
		t.setGathered(func() *catalog.Statistics { return stats })
	}
	return nil
}

func (t *Table) gatherLater() {
	schema, segments := t.schema, t.segments
	t.setGathered(sync.OnceValue(func() *catalog.Statistics {
		// Only a host's comparison of opaque values can fail here, and then nothing is known.
		stats, _ := statistics.Gather(context.Background(), schema, segments, 1)
		return stats
	}))
}

func (t *Table) setGathered(gathered func() *catalog.Statistics) {
	t.gathered, t.gatheredRows, t.statistics = gathered, t.rows, gathered
}
