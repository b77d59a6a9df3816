package catalog

import (
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Statistics summarizes a table's data, for estimates only: no rewrite may trust it.
type Statistics struct {
	Rows float64
	// Columns has an entry for each column, or is empty when only Rows is known.
	Columns []ColumnStatistics
	// Sample holds uniformly drawn rows, one vector for each column, or is empty.
	// A small table's sample is the whole table.
	Sample []*vector.Vector
}

// ColumnStatistics summarizes one column.
type ColumnStatistics struct {
	Nulls float64
	// Distinct counts the values other than NULL. It is 0 when unknown.
	Distinct float64
	// Min and Max are NULL when unknown.
	Min, Max types.Value
	// Common lists the values that are much more frequent than the rest, commonest first.
	Common []CommonValue
	// Histogram holds ascending bounds that cut the values other than NULL, common ones
	// included, into buckets with equal numbers of rows.
	Histogram []types.Value
}

// CommonValue is a frequent value with its share of all the table's rows.
type CommonValue struct {
	Value    types.Value
	Fraction float64
}
