package physical

import (
	"fmt"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
)

// Direction is the way in which an index is read.
type Direction uint8

// The directions.
const (
	Forward Direction = iota
	Reverse
)

// String returns "reverse", or nothing.
func (d Direction) String() string { return [...]string{"", "reverse"}[d] }

// ScanLimit keeps Count rows after the first Offset. The zero value keeps all.
type ScanLimit struct{ Count, Offset int64 }

// String returns the limit as EXPLAIN prints it.
func (l ScanLimit) String() string {
	switch {
	case l.Count == 0:
		return ""
	case l.Offset == 0:
		return fmt.Sprint(l.Count)
	}
	return fmt.Sprintf("%d after %d", l.Count, l.Offset)
}

// Ordering returns the order of the scan's rows, as far as the scan has the index's columns.
func (op *IndexScan) Ordering() (ordering operators.Ordering) {
	for _, column := range op.Index.Columns {
		col, ok := op.Table.Columns([]int{column.Column})
		if !ok || !col.SubsetOf(op.Cols) {
			break
		}
		ordering = append(ordering, operators.SortKey{Col: col.First(), Descending: column.Descending, NullsFirst: column.NullsFirst})
	}
	if op.Direction == Reverse {
		return ordering.Reversed()
	}
	return ordering
}

// Request returns what to read in one run. The caller applies Conds and Limit.
func (op *IndexScan) Request(q *operators.Query, value Evaluator) (request *catalog.RangeRequest, err error) {
	request = &catalog.RangeRequest{Columns: q.Ordinals(op.Cols.List()), Index: op.Index, Reverse: op.Direction == Reverse}
	request.Ranges, err = op.Ranges.Resolve(op.Table.Table.Schema(), op.Index, value)
	if err != nil {
		return nil, err
	}
	request.Partitions, err = op.Partitions.Resolve(op.Table.Table, value)
	return request, err
}

// Request returns what to read in one run. The caller applies Conds.
func (op *PartitionScan) Request(q *operators.Query, value Evaluator) (*catalog.RangeRequest, error) {
	partitions, err := op.Partitions.Resolve(op.Table.Table, value)
	return &catalog.RangeRequest{Columns: q.Ordinals(op.Cols.List()), Partitions: partitions}, err
}

// SourceUsage implements operators.Source.
func (op *IndexScan) SourceUsage(fields operators.Usage) operators.Usage {
	return fields.Defining(op.Cols)
}

// SourceUsage implements operators.Source.
func (op *PartitionScan) SourceUsage(fields operators.Usage) operators.Usage {
	return fields.Defining(op.Cols)
}

// Partitions says which partitions of a table a scan reads.
type Partitions struct {
	// Total is how many the table has, or 0 if it is not partitioned.
	Total int
	// Listed holds those that constants do not rule out, ascending.
	Listed []int
	// Ranges, if there are any, have parameters that rule out more. They are on the partitioning's columns.
	Ranges KeyRanges
}

// Resolve lists the partitions to read in one run.
func (p Partitions) Resolve(table catalog.Table, value Evaluator) ([]int, error) {
	if p.Total == 0 {
		return []int{0}, nil
	}
	if len(p.Ranges) == 0 {
		return slices.Clone(p.Listed), nil
	}
	partitioning := catalog.PartitioningOf(table)
	ranges, err := p.Ranges.Resolve(table.Schema(), partitioning.Order(), value)
	return slices.DeleteFunc(partitioning.Holding(table.Schema(), ranges), func(partition int) bool {
		_, listed := slices.BinarySearch(p.Listed, partition)
		return !listed
	}), err
}

// Expected estimates how many partitions a run reads, and the share of the table that they hold.
func (p Partitions) Expected() (count, share float64) {
	if p.Total == 0 {
		return 1, 1
	}
	count = float64(len(p.Listed))
	if slices.ContainsFunc(p.Ranges, KeyRange.Bounded) {
		count = min(count, (count+1)/2)
	} else if len(p.Ranges) > 0 {
		count = min(count, float64(len(p.Ranges)))
	}
	return count, count / float64(p.Total)
}

// Hash implements operators.Field.
func (p Partitions) Hash(h operators.Hash) operators.Hash {
	return p.Ranges.Hash(h.Add(uint64(len(p.Listed))))
}

// Equal implements operators.Field.
func (p Partitions) Equal(other Partitions) bool {
	return slices.Equal(p.Listed, other.Listed) && p.Ranges.Equal(other.Ranges)
}

// Rewrite implements operators.Field.
func (p Partitions) Rewrite(r *operators.Rewriter) Partitions {
	p.Ranges = p.Ranges.Rewrite(r)
	return p
}

// Use implements operators.Field.
func (p Partitions) Use(u *operators.Usage) { p.Ranges.Use(u) }

// Describe implements operators.Field.
func (p Partitions) Describe(q *operators.Query) string {
	const mostShown = 8
	var text string
	switch n := len(p.Listed); {
	case p.Total == 0:
		return ""
	case n == p.Total:
		text = fmt.Sprint("all ", n)
	case n > mostShown:
		text = fmt.Sprintf("%d of %d", n, p.Total)
	default:
		text = fmt.Sprintf("%v of %d", p.Listed, p.Total)
	}
	if len(p.Ranges) > 0 {
		text += ", pruned by " + p.Ranges.Describe(q)
	}
	return text
}
