package storage

import (
	"slices"

	"github.com/riffle/riffle/engine/storage/internal/keyset"
	"github.com/riffle/riffle/vector"
)

// order records how far a table's rows ascend by a sequence of columns.
type order struct {
	// columns is the longest prefix of the sequence by which they ascend, without NULLs.
	columns []int
	// strict is set when that is the whole sequence and no two rows are equal in it.
	strict bool
}

func newOrder(columns []int) order { return order{columns: columns, strict: true} }

// extend takes in the rows from one position up to another.
func (o order) extend(s segments, from, to int) order {
	if len(o.columns) == 0 {
		return o
	}
	var previous keyset.Keys
	var scratch vector.Buffer
	for _, part := range s.keys(o.columns, max(from-1, 0), to) {
		if previous != nil {
			o = o.within(seam(previous, part[:len(o.columns)]), &scratch)
		}
		o = o.within(part, &scratch)
		if len(o.columns) == 0 {
			break
		}
		previous = part
	}
	return o
}

// afterUpdate returns the order by some columns of a version in which they have changed at some positions.
// A few rows are compared with their neighbours alone, so an order that they restore goes unseen.
func (o order) afterUpdate(t *Table, columns []int, positions []int64) order {
	if len(positions) > t.rows/fewKeys {
		return newOrder(columns).extend(t.segments, 0, t.rows)
	}
	for _, position := range positions {
		o = o.extend(t.segments, int(position), min(int(position)+2, t.rows))
	}
	return o
}

// Ascends reports whether the rows of some columns strictly ascend, without NULLs.
func Ascends(columns []*vector.Vector) bool {
	return newOrder(make([]int, len(columns))).within(columns, new(vector.Buffer)).strict
}

// seam returns the last row of one part and the first row of the next.
func seam(previous, next keyset.Keys) keyset.Keys {
	rows := make(keyset.Keys, len(next))
	for i := range rows {
		rows[i] = vector.FromValues(next[i].Type(), previous[i].Value(previous.Len()-1), next[i].Value(0))
	}
	return rows
}

// within goes a column at a time, comparing only the neighbours that earlier columns left tied.
func (o order) within(part keyset.Keys, scratch *vector.Buffer) order {
	decided := make([]bool, part.Len())
	for i := range o.columns {
		if slices.Contains(part[i].Nulls(), true) || !ascends(part[i], decided, scratch) {
			return order{columns: o.columns[:i]}
		}
	}
	o.strict = o.strict && !slices.Contains(decided[1:], false)
	return o
}

// ascends reports whether no undecided row is less than the one before it, and marks those that are greater.
func ascends(column *vector.Vector, decided []bool, scratch *vector.Buffer) bool {
	if column.Encoding().IsInt() && column.Dictionary() == nil {
		ints := scratch.Ints(column)
		for row := 1; row < len(decided); row++ {
			// Ties come at random, so they are recorded without a branch.
			greater, known := ints[row] > ints[row-1], decided[row]
			if ints[row] < ints[row-1] && !known {
				return false
			}
			decided[row] = known || greater
		}
		return true
	}
	for row := 1; row < len(decided); row++ {
		if decided[row] {
			continue
		}
		// Most neighbours of an ascending float column are settled without boxing them.
		if column.Encoding() == vector.Float64 && vector.Data[float64](column)[row] > vector.Data[float64](column)[row-1] {
			decided[row] = true
			continue
		}
		sign := column.Type().Compare(column.Value(row), column.Value(row-1))
		if sign < 0 {
			return false
		}
		decided[row] = sign > 0
	}
	return true
}

// Orderings implements catalog.Ordered. It lists the prefixes of keys by which the rows ascend, and
// then the other columns by which they do.
func (t *Table) Orderings() [][]int { return t.orderings }

// listOrderings follows each change to orders.
func (t *Table) listOrderings() {
	if t.rows == 0 {
		return
	}
	var orderings [][]int
	add := func(orders []order, byKeys int) {
		for _, o := range orders {
			covers := func(known []int) bool {
				return len(known) >= len(o.columns) && slices.Equal(known[:len(o.columns)], o.columns)
			}
			if len(o.columns) > 0 && !slices.ContainsFunc(orderings[:min(byKeys, len(orderings))], covers) {
				orderings = append(orderings, slices.Clip(o.columns))
			}
		}
	}
	width := len(t.schema.Columns)
	add(t.orders[width:], len(t.orders))
	// No single column covers another, and a wide table may have thousands.
	add(t.orders[:width], len(orderings))
	t.orderings = slices.Clip(orderings)
}
