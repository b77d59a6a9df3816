package storage

import (
	"context"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

var _ catalog.Connector = (*Table)(nil)

// setLookups gives an unpublished version its indexes.
func (t *Table) setLookups(indexes []lookupIndex) {
	t.lookups, t.access = indexes, nil
	var keys [][]int
	for _, index := range indexes {
		if t.canLookUp(index.Columns) {
			keys = append(keys, index.Columns)
		}
	}
	if keys != nil {
		// A key and a row each take a few cache misses.
		costs := catalog.SourceCosts{Request: 5000, Key: 100, Row: 100, ScannedRow: 1}
		t.access = &catalog.Access{Keys: keys, Scan: catalog.EngineScan, Costs: costs, BatchKeys: vector.BatchRows}
	}
}

// Access implements catalog.Connector. It is nil for a table without an index.
func (t *Table) Access() *catalog.Access { return t.access }

// Accepts implements catalog.Connector. The engine can apply a filter as cheaply as an index could.
func (t *Table) Accepts(*catalog.Expr) bool { return false }

// Fetch implements catalog.Connector. The ordinal after the last column's stands for the address.
func (t *Table) Fetch(ctx context.Context, request *catalog.Request, emit func(*vector.Batch) error) error {
	index := t.indexOn(request.Key)
	if index == nil {
		return types.Errorf(types.UndefinedObject, "table %q has no index that looks up (%s)", t.schema.Name, columnNames(t.schema, request.Key))
	}
	found, err := index.find(ctx, request.Values)
	if err != nil {
		return err
	}
	// The set gives its rows in order, so each segment is visited once.
	next, start := found.Iterator(), 0
	var rows []int32
	for _, segment := range t.segments {
		end := start + segment.Rows()
		for rows = rows[:0]; next.HasNext() && int(next.PeekNext()) < end; {
			rows = append(rows, int32(int(next.Next())-start))
		}
		start = end
		if len(rows) == 0 {
			continue
		}
		columns := make([]*vector.Vector, len(request.Columns))
		for i, ordinal := range request.Columns {
			if ordinal < len(t.schema.Columns) {
				columns[i] = segment.Columns()[ordinal].Gather(rows)
			} else {
				columns[i] = addressesOf(end-segment.Rows(), rows)
			}
		}
		if err := emit(vector.NewBatch(len(rows), columns...)); err != nil {
			return err
		}
	}
	return ctx.Err()
}
