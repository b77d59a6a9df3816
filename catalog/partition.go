package catalog

import (
	"slices"
	"sort"

	"github.com/riffle/riffle/types"
)

// Partitioned is a Table whose rows are divided by the values of some columns.
type Partitioned interface {
	Table
	// Partitioning returns the same on every call. Nil makes this an ordinary Table.
	Partitioning() *Partitioning
}

// Partitioning says which partition a row is in. They are numbered from 0. Set either Bounds, or
// Count and Locate.
type Partitioning struct {
	// Columns are ordinals. Bounds take just one.
	Columns []int
	// Bounds ascend, and each is the least value of a partition after the first. NULL is in the last.
	Bounds []types.Value
	// Locate returns a partition below Count, by a hash or a list. Equal keys must get the same. A
	// key may hold NULLs, and integers too wide for their columns.
	Locate func(key []types.Value) int
	Count  int
}

// PartitioningOf returns how a table is divided, or nil.
func PartitioningOf(table Table) *Partitioning {
	if partitioned, ok := table.(Partitioned); ok {
		return partitioned.Partitioning()
	}
	return nil
}

// Len returns the number of partitions.
func (p *Partitioning) Len() int {
	if p.Locate != nil {
		return p.Count
	}
	return len(p.Bounds) + 1
}

// Of returns the partition of a row with these values of Columns.
func (p *Partitioning) Of(schema *Schema, key []types.Value) int {
	if p.Locate != nil {
		return p.Locate(key)
	}
	t := schema.Columns[p.Columns[0]].Type
	return sort.Search(len(p.Bounds), func(i int) bool { return !key[0].IsNull() && t.Compare(p.Bounds[i], key[0]) > 0 })
}

// Order returns an index on Columns, each ascending, in which Holding takes its ranges.
func (p *Partitioning) Order() *Index {
	order := &Index{}
	for _, ordinal := range p.Columns {
		order.Columns = append(order.Columns, IndexColumn{Column: ordinal})
	}
	return order
}

// Holding lists, ascending, the partitions that may have a row in one of some ranges.
func (p *Partitioning) Holding(schema *Schema, ranges []KeyRange) (partitions []int) {
	order := p.Order()
	for _, r := range ranges {
		first, last := 0, p.Len()-1
		switch start, end := r.Start.Key, r.End.Key; {
		case len(start) == len(p.Columns) && len(end) == len(start) && order.Compare(schema, start, end) == 0:
			first = p.Of(schema, start)
			last = first
		case p.Locate == nil:
			if len(start) > 0 {
				first = p.Of(schema, start)
			}
			last = sort.Search(last, func(i int) bool { return order.Place(schema, p.Bounds[i:i+1], r) > 0 })
		}
		for i := first; i <= last; i++ {
			partitions = append(partitions, i)
		}
	}
	slices.Sort(partitions)
	return slices.Compact(partitions)
}

// CheckLayout returns an error if a table's indexes or partitions are not well formed.
func CheckLayout(table Table) error {
	schema := table.Schema()
	invalid := func(format string, args ...any) error {
		return types.Errorf(types.InvalidDefinition, "table %q: "+format, append([]any{schema.Name}, args...)...)
	}
	malformed := func(x *Index) bool {
		return len(x.Columns) == 0 || slices.ContainsFunc(x.Columns, func(c IndexColumn) bool { return c.Column < 0 || c.Column >= len(schema.Columns) })
	}
	if indexed, ok := table.(Indexed); ok {
		if at := slices.IndexFunc(indexed.Indexes(), malformed); at >= 0 {
			return invalid("index %q needs one or more ordinals below %d", indexed.Indexes()[at].Name, len(schema.Columns))
		}
	}
	p := PartitioningOf(table)
	switch {
	case p == nil:
		return nil
	case malformed(p.Order()):
		return invalid("its partitioning needs one or more ordinals below %d", len(schema.Columns))
	case p.Locate != nil && (p.Count < 1 || len(p.Bounds) > 0) || p.Locate == nil && (p.Count != 0 || len(p.Columns) > 1):
		return invalid("its partitioning needs either Bounds on one column, or Count and Locate")
	}
	for i, bound := range p.Bounds {
		if bound.IsNull() || i > 0 && schema.Columns[p.Columns[0]].Type.Compare(p.Bounds[i-1], bound) >= 0 {
			return invalid("the bounds of its partitions do not ascend at %s", bound)
		}
	}
	return nil
}
