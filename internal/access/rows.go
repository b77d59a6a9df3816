package access

import (
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// TableRows returns how many rows the tables below a group hold, by their statistics. Search budgets
// follow it, since it owes nothing to an estimator or a cost model. Tables that keys pin to a few
// rows count as that few.
func TableRows(g *memo.Group) float64 { return tableRows.Of(g).pinned(g) }

type rowsRead struct {
	rows float64
	// plain is set for tables under nothing but filters, projections and joins.
	plain bool
}

func (r rowsRead) pinned(g *memo.Group) float64 {
	if r.plain {
		return min(r.rows, float64(g.Props().MaxRows))
	}
	return r.rows
}

var tableRows = memo.NewProperty(func(e *memo.Expr, inputs []rowsRead) (read rowsRead) {
	_, isJoin := e.Op.(operators.JoinLike)
	switch op := e.Op.(type) {
	case *operators.Scan:
		if stats := op.Table.Table.Statistics(); stats != nil {
			read.rows = stats.Rows
		}
		read.plain = true
	case *operators.Filter, *operators.Project, operators.JoinLike:
		read.plain = true
	}
	for i, input := range e.Inputs {
		// The bounds of a block's inner joins depend on their order.
		if _, below := input.Normal().Op.(operators.JoinLike); isJoin && below {
			read.rows += inputs[i].rows
		} else {
			read.rows += inputs[i].pinned(input)
		}
		read.plain = read.plain && inputs[i].plain
	}
	return read
})
