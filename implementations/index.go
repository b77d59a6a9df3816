package implementations

import (
	"math"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/keyrange"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

func partitionsFor(q *operators.Query, table *operators.TableRef, conds operators.Conds) physical.Partitions {
	return keyrange.Partitions(q, table, conds)
}

// indexScans returns each way to read rows through an index, if they are a table under at most one filter.
func indexScans(rows rel) []*physical.IndexScan {
	if table := keyrange.TableOf(rows); table != nil {
		return keyrange.BothWays(table.Scans())
	}
	return nil
}

func scanLimit(count, offset int64) physical.ScanLimit {
	return physical.ScanLimit{Count: count, Offset: offset}
}

// entriesUntil estimates how many entries a scan reads before a limit stops it.
func entriesUntil(scan *physical.IndexScan, rows rel, count, offset int64) int64 {
	return int64(math.Ceil(float64(scan.Entries) * min((float64(count)+float64(offset))/rows.Rows(), 1)))
}

func indexOrder(e *memo.Expr, wanted operators.Ordering) ([]operators.Required, bool) {
	return nil, e.Op.(*physical.IndexScan).Ordering().Satisfies(wanted, e.Group().Props())
}

func leadsAnIndex(column operators.ColumnInfo) bool {
	return slices.ContainsFunc(keyrange.IndexesOf(column.Table), func(index *catalog.Index) bool { return index.Columns[0].Column == column.Ordinal })
}

// originOf returns the column that col follows through the projections and filters at the top of r.
func originOf(r rel, col operators.ColID) operators.ColID {
	for e := r.Normal(); col != 0; e = e.Inputs[0].Normal() {
		project, ok := e.Op.(*operators.Project)
		if !ok && e.Op.Def() != operators.FilterDef {
			break
		}
		for i := 0; ok && i < len(project.Items); i++ {
			if project.Items[i].Col == col {
				col = project.Items[i].Expr.Follows()
			}
		}
	}
	return col
}

// arrivalOrders returns orders of keys that follow an index, or that follow a table's stored order
// through a computed key.
func arrivalOrders(q *operators.Query, input rel, keys operators.ColSet) (orders []operators.Ordering) {
	table := q.Column(originOf(input, keys.First())).Table
	if table == nil {
		return nil
	}
	for _, index := range keyrange.IndexesOf(table) {
		if order := orderAlong(q, input, keys, table, index.Columns); order != nil {
			orders = append(orders, order, order.Reversed())
		}
	}
	stored, ok := table.Table.(catalog.Ordered)
	if !ok || !slices.ContainsFunc(keys.List(), func(key operators.ColID) bool { return q.Column(key).Table == nil }) {
		return orders
	}
	for _, ordinals := range stored.Orderings() {
		columns := make([]catalog.IndexColumn, len(ordinals))
		for i, ordinal := range ordinals {
			columns[i].Column = ordinal
		}
		if order := orderAlong(q, input, keys, table, columns); order != nil {
			orders = append(orders, order)
		}
	}
	return orders
}

// orderAlong sorts keys as some columns of a table are, or returns nil if a key follows none. Whether
// the input can then give that order is for the search to find.
func orderAlong(q *operators.Query, input rel, keys operators.ColSet, table *operators.TableRef, columns []catalog.IndexColumn) (order operators.Ordering) {
	for _, column := range columns {
		for key := range keys.All() {
			if origin := q.Column(originOf(input, key)); origin.Table == table && origin.Ordinal == column.Column {
				order = append(order, operators.SortKey{Col: key, Descending: column.Descending, NullsFirst: column.NullsFirst})
			}
		}
	}
	if order.Cols() != keys {
		return nil
	}
	return order
}
