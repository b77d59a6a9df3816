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
	// Sample holds drawn rows, one vector for each column, or is empty. A small table's sample is
	// the whole table.
	Sample []*vector.Vector
	// Weights says how many of the table's rows each sampled row stands for. It is nil when all
	// were drawn with the same chance.
	Weights []float32
	// Recent is a uniform sample of the last RecentRows rows, which came after Sample was drawn.
	Recent     []*vector.Vector
	RecentRows float64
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
	// Parent is the column that this one refers to, by declaration or by the look of the data, or is zero.
	Parent ColumnName
	// ParentTimes has, for each row of the table's Sample, the dates and timestamps of the row that it refers to.
	ParentTimes []ParentColumn
	// Keys has an entry for each domain of join keys that the column is likely to belong to.
	Keys []*KeyCounts
	// RunLength is the mean number of adjacent rows that share a value, beyond chance. It is 0 when values seldom do.
	RunLength float64
}

// ParentColumn is a column of a parent table, joined to a sample of its child. A row without a parent has NULL.
type ParentColumn struct {
	Name   string
	Sample *vector.Vector
}

// ColumnName names a column of a table.
type ColumnName struct{ Table, Column string }

// KeyDomain is the set of values of some columns that are likely to be joined with each other. It
// is cut into cells of keys that have about as many rows as each other in every one of those columns.
// A very common key has a cell to itself, and cell 0 is for NULL.
type KeyDomain struct {
	// Keys counts the keys in each cell.
	Keys []float32
}

// KeyCounts says how a column's rows are spread over the cells of a domain.
type KeyCounts struct {
	// Domain is shared with the other columns.
	Domain *KeyDomain
	// Rows and Distinct count the column's rows and values in each cell.
	Rows, Distinct []float32
	// Cells has the cell of each row of the table's Sample, or is nil.
	Cells []uint16
	// SampledRows and SampledWeight count and weigh the sampled rows in each cell. Statistics.SetCells fills them in.
	SampledRows, SampledWeight []float32
}

// SampleRows returns the number of rows in Sample.
func (s *Statistics) SampleRows() int {
	if len(s.Sample) == 0 {
		return 0
	}
	return s.Sample[0].Len()
}

// SetCells records in k the cell of each sampled row.
func (s *Statistics) SetCells(k *KeyCounts, cells []uint16) {
	k.Cells, k.SampledRows, k.SampledWeight = cells, make([]float32, len(k.Rows)), make([]float32, len(k.Rows))
	weight := float32((s.Rows - s.RecentRows) / float64(len(cells)))
	for row, cell := range cells {
		if s.Weights != nil {
			weight = s.Weights[row]
		}
		k.SampledRows[cell]++
		k.SampledWeight[cell] += weight
	}
}

// CommonValue is a frequent value with its share of all the table's rows.
type CommonValue struct {
	Value    types.Value
	Fraction float64
}
