package storage

import (
	"context"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/engine"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// WithAddress implements catalog.Addressable. A row's address is its position in this version, from 0.
func (t *Table) WithAddress() catalog.Table {
	schema := *t.schema
	name := "row position"
	for slices.ContainsFunc(schema.Columns, func(c catalog.Column) bool { return c.Name == name }) {
		name += "'"
	}
	schema.Columns = append(slices.Clip(schema.Columns), catalog.Column{Name: name, Type: types.Int64, NotNull: true})
	schema.Keys = append(slices.Clip(schema.Keys), catalog.Key{Columns: []int{len(t.schema.Columns)}})
	return &addressed{Table: t, schema: &schema, statistics: withAddresses(*t.Statistics())}
}

// addressed keeps the table's orders and indexes.
type addressed struct {
	*Table
	schema     *catalog.Schema
	statistics *catalog.Statistics
}

// Schema implements catalog.Table.
func (a *addressed) Schema() *catalog.Schema { return a.schema }

// Statistics implements catalog.Table.
func (a *addressed) Statistics() *catalog.Statistics { return a.statistics }

// Segments implements engine.Table.
func (a *addressed) Segments() (all []engine.Segment) {
	start := 0
	for _, segment := range a.segments {
		all = append(all, addressedSegment{segment, start})
		start += segment.Rows()
	}
	return all
}

type addressedSegment struct {
	*engine.MemorySegment
	start int
}

// Column implements engine.Segment.
func (s addressedSegment) Column(ctx context.Context, ordinal int) (*vector.Vector, error) {
	if ordinal < len(s.Columns()) {
		return s.MemorySegment.Column(ctx, ordinal)
	}
	return addresses(s.start, s.Rows()), nil
}

// Zone implements engine.Segment.
func (s addressedSegment) Zone(ordinal int) (least, greatest types.Value) {
	if ordinal < len(s.Columns()) {
		return s.MemorySegment.Zone(ordinal)
	}
	return types.Null, types.Null
}

func addresses(start, n int) *vector.Vector {
	values := make([]int64, n)
	for i := range values {
		values[i] = int64(start + i)
	}
	return vector.FromInts(types.Int64, values, nil)
}

func addressesOf(start int, rows []int32) *vector.Vector {
	values := make([]int64, len(rows))
	for i, row := range rows {
		values[i] = int64(start) + int64(row)
	}
	return vector.FromInts(types.Int64, values, nil)
}

// withAddresses returns statistics that have one more column, in which no two rows agree.
func withAddresses(stats catalog.Statistics) *catalog.Statistics {
	if len(stats.Columns) > 0 {
		stats.Columns = append(slices.Clip(stats.Columns), catalog.ColumnStatistics{Distinct: stats.Rows})
	}
	for _, sample := range []*[]*vector.Vector{&stats.Sample, &stats.Recent} {
		if len(*sample) > 0 {
			*sample = append(slices.Clip(*sample), addresses(0, (*sample)[0].Len()))
		}
	}
	return &stats
}
