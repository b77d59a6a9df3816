package catalog

import (
	"cmp"
	"slices"

	"github.com/riffle/riffle/types"
)

// Indexed is a Table with ordered indexes.
type Indexed interface {
	Table
	// Indexes returns the same indexes on every call.
	Indexes() []*Index
}

// Index keeps an entry for every row of a table, NULLs included, in the order of its columns.
type Index struct {
	Name    string
	Columns []IndexColumn
	// Clustered indexes hold whole rows. Any other holds its own columns and Included, and reading
	// more is priced as a fetch of each row.
	Clustered bool
	Included  []int
	// ForwardOnly indexes cannot be read in reverse.
	ForwardOnly bool
}

// IndexColumn is a column of an index, by its ordinal in the table.
type IndexColumn struct {
	Column                 int
	Descending, NullsFirst bool
}

// String returns the index's name.
func (x *Index) String() string { return x.Name }

// Holds reports whether an entry has a column's value.
func (x *Index) Holds(ordinal int) bool {
	return x.Clustered || slices.Contains(x.Included, ordinal) ||
		slices.ContainsFunc(x.Columns, func(c IndexColumn) bool { return c.Column == ordinal })
}

// Compare orders two keys as the index does, over as many columns as both have.
func (x *Index) Compare(schema *Schema, a, b []types.Value) int {
	for i := range min(len(a), len(b)) {
		column, order := x.Columns[i], 0
		switch {
		case a[i].IsNull() && b[i].IsNull():
		case a[i].IsNull() || b[i].IsNull():
			order = 1
			if a[i].IsNull() == column.NullsFirst {
				order = -1
			}
		case column.Descending:
			order = schema.Columns[column.Column].Type.Compare(b[i], a[i])
		default:
			order = schema.Columns[column.Column].Type.Compare(a[i], b[i])
		}
		if order != 0 {
			return order
		}
	}
	return 0
}

// KeyRange is the entries of an index from Start to End, in the index's order.
type KeyRange struct{ Start, End Bound }

// Bound is an end of a KeyRange. The entries that begin with Key are in the range unless Exclusive
// is set, so the zero Bound is open. An integer in Key may be too wide for its column.
type Bound struct {
	Key       []types.Value
	Exclusive bool
}

// Place returns a negative number, zero or a positive number as an entry's key lies before, in or after a range.
func (x *Index) Place(schema *Schema, key []types.Value, r KeyRange) int {
	if order := x.Compare(schema, key, r.Start.Key); order < 0 || order == 0 && r.Start.Exclusive {
		return -1
	}
	if order := x.Compare(schema, key, r.End.Key); order > 0 || order == 0 && r.End.Exclusive {
		return 1
	}
	return 0
}

// cut is a point between entries: just before or just after those that begin with a key.
type cut struct {
	key  []types.Value
	side int
}

func (r KeyRange) cuts() (start, end cut) {
	start, end = cut{r.Start.Key, -1}, cut{r.End.Key, 1}
	if r.Start.Exclusive {
		start.side = 1
	}
	if r.End.Exclusive {
		end.side = -1
	}
	return start, end
}

func (x *Index) compareCuts(schema *Schema, a, b cut) int {
	switch order := x.Compare(schema, a.key, b.key); {
	case order != 0:
		return order
	case len(a.key) < len(b.key):
		return a.side
	case len(a.key) > len(b.key):
		return -b.side
	}
	return cmp.Compare(a.side, b.side)
}

// Union returns ranges with the same entries as the given ones, which ascend and do not overlap.
func (x *Index) Union(schema *Schema, ranges []KeyRange) (merged []KeyRange) {
	ranges = slices.SortedFunc(slices.Values(ranges), func(a, b KeyRange) int {
		first, _ := a.cuts()
		second, _ := b.cuts()
		return x.compareCuts(schema, first, second)
	})
	var reached cut
	for _, r := range ranges {
		switch start, end := r.cuts(); {
		case x.compareCuts(schema, start, end) >= 0:
		case len(merged) == 0 || x.compareCuts(schema, start, reached) > 0:
			merged, reached = append(merged, r), end
		case x.compareCuts(schema, end, reached) > 0:
			merged[len(merged)-1].End, reached = r.End, end
		}
	}
	return merged
}

// RangeRequest asks for a part of a table that is Indexed or Partitioned.
type RangeRequest struct {
	// Columns are the ordinals of the columns to give.
	Columns []int
	// Partitions lists those to read, ascending. A table that is not Partitioned has the one partition 0.
	Partitions []int
	// Index is nil when the partitions are wanted whole, in any order. Otherwise the rows in Ranges
	// are wanted, in the order of the index over all the partitions, or in the opposite order.
	Index *Index
	// Ranges ascend and do not overlap.
	Ranges  []KeyRange
	Reverse bool
}
