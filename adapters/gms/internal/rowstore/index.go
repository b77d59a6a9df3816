package rowstore

import (
	"cmp"
	"slices"
	"sort"

	"github.com/dolthub/go-mysql-server/memory"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
)

// index lists a table's rows in the order of some columns. The embedded index is only its definition.
type index struct {
	sql.OrderedIndex
	ordinals []int
	types    []sql.Type
	rows     []sql.Row
}

func newIndex(ctx *sql.Context, t *Table, defined sql.Index) *index {
	x := &index{OrderedIndex: defined.(sql.OrderedIndex), rows: slices.Clone(t.rows)}
	for _, e := range defined.(*memory.Index).Exprs {
		x.ordinals = append(x.ordinals, t.whole.IndexOfColName(e.(*expression.GetField).Name()))
		x.types = append(x.types, e.Type(ctx))
	}
	slices.SortStableFunc(x.rows, func(a, b sql.Row) int {
		for i, ordinal := range x.ordinals {
			if order := compare(ctx, x.types[i], a[ordinal], b[ordinal]); order != 0 {
				return order
			}
		}
		return 0
	})
	return x
}

func (x *index) isPrimary() bool { return x.ID() == "PRIMARY" }

// compare orders two values, with NULL first.
func compare(ctx *sql.Context, t sql.Type, a, b any) int {
	switch {
	case a == nil && b == nil:
		return 0
	case a == nil:
		return -1
	case b == nil:
		return 1
	}
	if x, ok := a.(int32); ok {
		if y, ok := b.(int32); ok {
			return cmp.Compare(x, y)
		}
	}
	// The host has converted keys to the column's type, so this cannot fail.
	order, _ := t.Compare(ctx, a, b)
	return order
}

// isAfter reports whether a value lies after a cut.
func isAfter(ctx *sql.Context, t sql.Type, v any, cut sql.MySQLRangeCut) bool {
	switch cut := cut.(type) {
	case sql.Below:
		return compare(ctx, t, v, cut.Key) >= 0
	case sql.Above:
		return compare(ctx, t, v, cut.Key) > 0
	case sql.AboveNull:
		return v != nil
	case sql.BelowNull:
		return true
	}
	return false
}

// within returns the rows in a range of each column. It searches for as long as the rows left agree on the earlier columns.
func (x *index) within(ctx *sql.Context, box sql.MySQLRange) []sql.Row {
	rows, sorted := x.rows, true
	for i, r := range box {
		ordinal, t := x.ordinals[i], x.types[i]
		if r.LowerBound == (sql.BelowNull{}) && r.UpperBound == (sql.AboveAll{}) {
			sorted = false
			continue
		}
		if !sorted {
			rows = slices.DeleteFunc(slices.Clone(rows), func(row sql.Row) bool {
				return !isAfter(ctx, t, row[ordinal], r.LowerBound) || isAfter(ctx, t, row[ordinal], r.UpperBound)
			})
			continue
		}
		rows = rows[sort.Search(len(rows), func(j int) bool { return isAfter(ctx, t, rows[j][ordinal], r.LowerBound) }):]
		// Most runs are short, so their end is sought from the start.
		reach := 1
		for reach < len(rows) && !isAfter(ctx, t, rows[reach][ordinal], r.UpperBound) {
			reach *= 2
		}
		rows = rows[:sort.Search(min(reach, len(rows)), func(j int) bool { return isAfter(ctx, t, rows[j][ordinal], r.UpperBound) })]
		sorted = len(rows) < 2 || compare(ctx, t, rows[0][ordinal], rows[len(rows)-1][ordinal]) == 0
	}
	return rows
}
