package reference

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// Cell is a column's value in one row.
type Cell struct {
	Col   operators.ColID
	Value types.Value
}

// Row is a list of cells. A column that it lacks is NULL, so padding a row takes nothing.
type Row []Cell

// Get returns a column's value.
func (r Row) Get(col operators.ColID) types.Value { return (&Scope{Row: r}).Get(col) }

// With returns a copy of r with more cells.
func (r Row) With(cells ...Cell) Row { return slices.Concat(r, cells) }

func (r Row) values(cols operators.ColList) []types.Value {
	out := make([]types.Value, len(cols))
	for i, col := range cols {
		out[i] = r.Get(col)
	}
	return out
}

// renamed returns a row whose column cols[i] is r's sources[i].
func (r Row) renamed(cols, sources operators.ColList) Row {
	out := make(Row, len(cols))
	for i, col := range cols {
		out[i] = Cell{col, r.Get(sources[i])}
	}
	return out
}

// Scope is a row, inside the rows of the queries that enclose it. A nil Scope has no columns.
type Scope struct {
	Row   Row
	Outer *Scope
}

// Get returns a column's value from the innermost row that has it.
func (s *Scope) Get(col operators.ColID) types.Value {
	for ; s != nil; s = s.Outer {
		for i := range s.Row {
			if s.Row[i].Col == col {
				return s.Row[i].Value
			}
		}
	}
	return types.Null
}
