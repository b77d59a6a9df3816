// Package transforms holds the logical rules: those that normalize a query, and those that offer
// alternatives for cost to choose among. Each .rules file has its helpers in the Go file of the
// same name. The rules' examples run on the tables in docs/rule-language.md.
package transforms

import (
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// Short names for what nearly every helper takes.
type (
	rel    = *memo.Group
	scalar = *operators.Scalar
)

// exploring reports whether an exploration rule built what is being normalized.
func exploring(c *memo.Context) bool { return c.Exploring() }

func isEmpty(r rel) bool { return r.Props().MaxRows == 0 }

func hasOneRow(r rel) bool { return r.Props().MinRows == 1 && r.Props().MaxRows == 1 }

// noRows returns the empty relation with the columns of the given ones.
func noRows(c *memo.Context, shapes ...rel) rel {
	var cols operators.ColSet
	for _, shape := range shapes {
		cols = cols.Union(shape.Cols())
	}
	return c.Build(&operators.Values{Cols: cols.List()})
}

// define returns the projection of one column.
func define(col operators.ColID, as scalar) operators.Projections {
	return operators.Projections{{Col: col, Expr: as}}
}

// columnsOf returns the columns that a projection defines.
func columnsOf(items operators.Projections) operators.ColSet { return items.Usage().Defines }

// splitItems returns the items that define one of cols, and the others.
func splitItems(items operators.Projections, cols operators.ColSet) (inside, outside operators.Projections) {
	for _, item := range items {
		if cols.Contains(item.Col) {
			inside = append(inside, item)
		} else {
			outside = append(outside, item)
		}
	}
	return inside, outside
}

func isJoin(r rel) bool {
	_, ok := r.Normal().Op.(operators.JoinLike)
	return ok
}
