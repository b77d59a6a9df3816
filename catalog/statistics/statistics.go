// Package statistics gathers catalog.Statistics from columns of values. The result depends on the
// rows and their order alone, not on how they are cut into segments or on the number of threads.
package statistics

import (
	"context"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// SampleRows is the size of a table's sample.
const SampleRows = 2048

// Segment is a run of a table's rows.
type Segment interface {
	Rows() int
	// Columns returns a vector for each of the table's columns.
	Columns() []*vector.Vector
	// Zone returns a column's least and greatest values, or NULLs.
	Zone(ordinal int) (least, greatest types.Value)
}

// Gather summarizes a table. Zero threads means one for each processor.
func Gather[S Segment](ctx context.Context, schema *catalog.Schema, segments []S, threads int) (*catalog.Statistics, error) {
	sizes, rows := make([]int, len(segments)), 0
	for i, segment := range segments {
		sizes[i] = segment.Rows()
		rows += sizes[i]
	}
	stats := &catalog.Statistics{
		Rows:    float64(rows),
		Columns: make([]catalog.ColumnStatistics, len(schema.Columns)),
		Sample:  make([]*vector.Vector, len(schema.Columns)),
	}
	sample, wideSample := drawRows(sizes, rows, SampleRows), drawRows(sizes, rows, frequencyRows)
	err := parallel.Each(ctx, threads, len(schema.Columns), func(ordinal int) error {
		c := column{typ: schema.Columns[ordinal].Type, rows: rows, unique: isKey(schema, ordinal)}
		for _, segment := range segments {
			c.parts = append(c.parts, segment.Columns()[ordinal])
		}
		c.least, c.greatest = valueRange(segments, ordinal)
		stats.Sample[ordinal] = sample.from(c)
		stats.Columns[ordinal] = c.summarize(wideSample)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return stats, nil
}

// Extend adapts statistics to a table that has gained a few rows, without reading them: the row
// count and ranges are exact, and the other counts grow in proportion.
func Extend[S Segment](old *catalog.Statistics, segments []S) *catalog.Statistics {
	// A column with this share of distinct values is taken to go on gaining them.
	const growingShare = 0.1
	stats := &catalog.Statistics{Columns: slices.Clone(old.Columns), Sample: old.Sample}
	for _, segment := range segments {
		stats.Rows += float64(segment.Rows())
	}
	growth := stats.Rows / max(old.Rows, 1)
	for ordinal := range stats.Columns {
		c := &stats.Columns[ordinal]
		c.Nulls *= growth
		if c.Distinct > growingShare*old.Rows {
			c.Distinct *= growth
		}
		c.Min, c.Max = valueRange(segments, ordinal)
	}
	return stats
}

func isKey(schema *catalog.Schema, ordinal int) bool {
	return slices.ContainsFunc(schema.Keys, func(key catalog.Key) bool {
		return len(key.Columns) == 1 && key.Columns[0] == ordinal
	})
}

func valueRange[S Segment](segments []S, ordinal int) (least, greatest types.Value) {
	for _, segment := range segments {
		lo, hi := segment.Zone(ordinal)
		if !lo.IsNull() && (least.IsNull() || types.Compare(lo, least) < 0) {
			least = lo
		}
		if !hi.IsNull() && (greatest.IsNull() || types.Compare(hi, greatest) > 0) {
			greatest = hi
		}
	}
	return least, greatest
}
