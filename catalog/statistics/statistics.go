// Package statistics gathers catalog.Statistics from columns of values, and keeps them in files.
//
// Summarize looks at one table. A Linker then looks at the tables together, finds the columns that
// are likely to be joined, and draws samples that favour rows with many join partners. The results
// depend on the rows and their order alone, not on how they are cut into segments or on the number of threads.
package statistics

import (
	"context"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// A sample has up to sampleRows, and up to recentRows of later inserts.
const sampleRows, recentRows = 7680, 512

// Segment is a run of a table's rows.
type Segment interface {
	Rows() int
	// Columns returns a vector for each of the table's columns.
	Columns() []*vector.Vector
	// Zone returns a column's least and greatest values, or NULLs.
	Zone(ordinal int) (least, greatest types.Value)
}

// Summary is what is known of one table alone. It refers to the table's vectors, for a Linker to read.
type Summary struct {
	stats   *catalog.Statistics
	columns []*column
	// sizes has the rows of each segment.
	sizes []int
}

// Statistics returns the table's statistics, without those of its join keys.
func (s *Summary) Statistics() *catalog.Statistics { return s.stats }

// Summarize summarizes a table. Zero threads means one for each processor.
func Summarize[S Segment](ctx context.Context, schema *catalog.Schema, segments []S, threads int) (*Summary, error) {
	sizes, rows := sizesOf(segments)
	stats := &catalog.Statistics{
		Rows:    float64(rows),
		Columns: make([]catalog.ColumnStatistics, len(schema.Columns)),
		Sample:  make([]*vector.Vector, len(schema.Columns)),
	}
	s := &Summary{stats: stats, columns: make([]*column, len(schema.Columns)), sizes: sizes}
	drawn := locate(sizes, drawEvenly(0, rows, sampleRows))
	adjacent := drawNeighbours(sizes, rows)
	err := parallel.Each(ctx, threads, len(schema.Columns), func(ordinal int) error {
		c := &column{typ: schema.Columns[ordinal].Type, parts: partsOf(segments, ordinal), rows: rows, unique: isKey(schema, ordinal)}
		c.least, c.greatest = valueRange(segments, ordinal)
		sample := drawn.from(c.typ, c.parts)
		s.columns[ordinal], stats.Sample[ordinal], stats.Columns[ordinal] = c, sample, c.summarize(ctx, sample)
		stats.Columns[ordinal].RunLength = adjacent.runLength(c)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Extend adapts statistics to a table that has gained a few rows since they were gathered. The row
// count and ranges are exact, the new rows get a sample of their own, and other counts grow in proportion.
func Extend[S Segment](old *catalog.Statistics, segments []S) *catalog.Statistics {
	sizes, rows := sizesOf(segments)
	stats := *old
	stats.Rows, stats.RecentRows, stats.Columns = float64(rows), float64(rows)-old.Rows, slices.Clone(old.Columns)
	growth := stats.Rows / max(old.Rows, 1)
	drawn := locate(sizes, drawEvenly(int(old.Rows), rows, recentRows))
	for ordinal := range stats.Columns {
		c := &stats.Columns[ordinal]
		c.Nulls *= growth
		if c.Distinct > growingShare*old.Rows {
			c.Distinct *= growth
		}
		c.Min, c.Max = valueRange(segments, ordinal)
		if stats.RecentRows > 0 {
			parts := partsOf(segments, ordinal)
			stats.Recent = append(stats.Recent, drawn.from(parts[0].Type(), parts))
		}
	}
	return &stats
}

// growingShare is the share of distinct values from which a column is taken to go on gaining them.
const growingShare = 0.1

func sizesOf[S Segment](segments []S) (sizes []int, rows int) {
	sizes = make([]int, len(segments))
	for i, segment := range segments {
		sizes[i] = segment.Rows()
		rows += sizes[i]
	}
	return sizes, rows
}

func partsOf[S Segment](segments []S, ordinal int) []*vector.Vector {
	parts := make([]*vector.Vector, len(segments))
	for i, segment := range segments {
		parts[i] = segment.Columns()[ordinal]
	}
	return parts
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
