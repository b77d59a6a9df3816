package unparse

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

func filteredScan(table *operators.TableRef, cols operators.ColSet, conds operators.Conds) *operators.Node {
	return operators.NewNode(&operators.Filter{Conds: conds}, operators.NewNode(&operators.Scan{Table: table, Cols: cols}))
}

// equated returns the conditions that a lookup join's key stands for.
func (p *printer) equated(key operators.ColList, values physical.Scalars) (on operators.Conds) {
	for i, col := range key {
		on = append(on, p.q.Compare(types.Equal, values[i], p.q.Col(col)))
	}
	return operators.NewConds(on...)
}

// keysListed returns the conditions that a lookup's keys stand for. They are all the combinations of
// some values for each column.
func (p *printer) keysListed(op *physical.Lookup) (conds operators.Conds) {
	for i, col := range op.Key {
		var items []*operators.Scalar
		for _, row := range op.Values {
			items = append(items, row[i])
		}
		slices.SortFunc(items, func(a, b *operators.Scalar) int { return a.ID() - b.ID() })
		conds = conds.With(p.q.Scalar(&operators.In{}, slices.Insert(slices.Compact(items), 0, p.q.Col(col))...))
	}
	return conds
}
