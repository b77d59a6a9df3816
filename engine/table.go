package engine

import (
	"context"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// SegmentRows is a good size for a segment. Any size up to 2^31 - 1 works, and sizes may differ.
const SegmentRows = 1 << 16

// Table is a table that the engine can scan. The catalog.Table of every Scan in a plan must be one.
type Table interface {
	catalog.Table
	// Segments returns the table's rows in order. Every call gives the same rows.
	Segments() []Segment
}

// RangeReader is what a Table must also be if it is catalog.Indexed or catalog.Partitioned.
type RangeReader interface {
	// ReadRanges gives emit the rows that a request asks for, as catalog.Connector's Fetch does but
	// in the order asked for. It stops when emit fails, which is also how a limit ends it.
	ReadRanges(ctx context.Context, request *catalog.RangeRequest, emit func(*vector.Batch) error) error
}

// Segment is an immutable run of a table's rows. Its methods are called concurrently.
//
// Each segment picks its own encodings. Joins and grouping are fastest when all the segments of a
// string column share one vector.Dictionary.
type Segment interface {
	// Rows returns the number of rows.
	Rows() int
	// Column returns a column's values, with the schema's type. A scan asks at most once for each column:
	// not at all when the zones rule the segment out, and only for those that it tests when no row passes.
	Column(ctx context.Context, ordinal int) (*vector.Vector, error)
	// Zone returns bounds on a column's values other than NULL. A bound is NULL when unknown.
	Zone(ordinal int) (least, greatest types.Value)
}

// StoredSegment is a Segment whose columns are not in memory until they are asked for. A scan counts them towards
// the memory limit while it holds them, and gives each worker segments of its own.
type StoredSegment interface {
	Segment
	// ColumnBytes returns about how many bytes a column will take.
	ColumnBytes(ordinal int) int
}

// Checked is a Table whose schema says more than is known of its rows. A run checks each such table that its
// query mentions before it gives any row, whether or not the plan scans it.
type Checked interface {
	catalog.Table
	// Check returns an error if the rows contradict the schema. It may run plans with the options.
	Check(ctx context.Context, options Options) error
}

// MemorySegment is a Segment whose columns are in memory.
type MemorySegment struct {
	rows, bytes int
	columns     []*vector.Vector
	zones       [][2]types.Value
}

// NewSegment returns the segment of the given columns, each with that many rows, and computes their zones.
func NewSegment(rows int, columns []*vector.Vector) *MemorySegment {
	s := &MemorySegment{rows: rows, columns: make([]*vector.Vector, len(columns)), zones: make([][2]types.Value, len(columns))}
	for i, column := range columns {
		s.columns[i] = column.Resident()
		s.bytes += column.Size()
		if column.Type().Opaque == nil {
			s.zones[i][0], s.zones[i][1] = column.MinMax()
		}
	}
	return s
}

// Rows implements Segment.
func (s *MemorySegment) Rows() int { return s.rows }

// Size returns about how many bytes the columns take.
func (s *MemorySegment) Size() int { return s.bytes }

// Columns returns all the columns, by ordinal. The slice must not be changed.
func (s *MemorySegment) Columns() []*vector.Vector { return s.columns }

// Column implements Segment.
func (s *MemorySegment) Column(_ context.Context, ordinal int) (*vector.Vector, error) {
	return s.columns[ordinal], nil
}

// Zone implements Segment.
func (s *MemorySegment) Zone(ordinal int) (least, greatest types.Value) {
	return s.zones[ordinal][0], s.zones[ordinal][1]
}
