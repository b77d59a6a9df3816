package storage

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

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

// lookUp returns the positions of the rows that have any of some keys, and whether there is an index to tell.
func (t *Table) lookUp(ctx context.Context, columns []int, keys []*vector.Vector) (*roaring.Bitmap, bool) {
	at := slices.IndexFunc(t.lookups, func(x lookupIndex) bool { return slices.Equal(x.Columns, columns) })
	if at < 0 || !t.canLookUp(columns) {
		return nil, false
	}
	found := roaring.New()
	for _, run := range t.lookups[at].runs {
		run.find(ctx, keys, found)
	}
	return found, true
}

// Fetch implements catalog.Connector. The ordinal after the last column's stands for the address.
func (t *Table) Fetch(ctx context.Context, request *catalog.Request, emit func(*vector.Batch) error) error {
	found, indexed := t.lookUp(ctx, request.Key, request.Values)
	if !indexed {
		return types.Errorf(types.UndefinedObject, "table %q has no index that looks up (%s)", t.schema.Name, columnNames(t.schema, request.Key))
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
				columns[i] = addresses(end-segment.Rows(), segment.Rows()).Gather(rows)
			}
		}
		if err := emit(vector.NewBatch(len(rows), columns...)); err != nil {
			return err
		}
	}
	return ctx.Err()
}
