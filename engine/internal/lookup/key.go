package lookup

import (
	"github.com/riffle/riffle/engine/internal/keys"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// fits reports whether a column of type t can hold a value that is comparable with it. NULL never fits.
func fits(value types.Value, t types.Type) bool {
	switch {
	case value.IsNull():
		return false
	case t.IsInteger():
		least, greatest := t.IntRange()
		return value.Int() >= least && value.Int() <= greatest
	case t.Kind == types.KindDecimal:
		digits, _ := value.Decimal()
		return digits.FitsDigits(int(t.Precision))
	}
	return true
}

// insertAll is Table.Insert for any number of rows.
func insertAll(table *keys.Table, columns []*vector.Vector) (numbers []int32) {
	for start, n := 0, columns[0].Len(); start < n; start += vector.BatchRows {
		end := min(start+vector.BatchRows, n)
		numbers = append(numbers, table.Insert(sliced(columns, start, end), end-start)...)
	}
	return numbers
}

func sliced(columns []*vector.Vector, start, end int) []*vector.Vector {
	parts := make([]*vector.Vector, len(columns))
	for i, column := range columns {
		parts[i] = column.Slice(start, end)
	}
	return parts
}
