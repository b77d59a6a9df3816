package cost

import (
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// Pricing is what the Default model knows of a physical expression while that is being priced. The
// built-in operators' costs are written against it, and a pack's can be.
type Pricing struct {
	*prices
	expr *memo.Expr
	situation
}

// current is what was priced last in a memo. It gets the model and the situation past a Func, and
// past the Cost method of a model that wraps the default one, which are given only an expression.
var current memo.State[Pricing]

// Of returns the Pricing of the expression that a Func, or a model's Cost method, has been given.
func Of(e *memo.Expr) Pricing {
	last := current.Of(e.Group())
	if last.prices == nil {
		last.prices = newPrices(e.Group().Query(), Setup{})
	}
	if last.expr != e {
		return Pricing{prices: last.prices, expr: e}
	}
	return *last
}

// Rows returns the rows that the expression gives, after the runtime filters from above, and before a limit stops it.
func (p Pricing) Rows() float64 { return p.rows(p.expr.Group()) }

// InputRows returns the rows that it reads of an input, after the filters and the limit that get there.
func (p Pricing) InputRows(input int) float64 {
	return p.situationOf(p.expr, p.situation, input).rows(p.expr.Inputs[input])
}

// Demand returns the share of the expression's rows that it gives before a limit above stops it.
func (p Pricing) Demand() float64 { return p.demand.share() }

// ScalarWork returns the nanoseconds for each row that a scalar of the expression's inputs takes.
func (p Pricing) ScalarWork(s *operators.Scalar) float64 { return p.scalarWork(p.expr.Inputs, s) }

// read returns the rows of all its inputs.
func (p Pricing) read() (rows float64) {
	for i := range p.expr.Inputs {
		rows += p.InputRows(i)
	}
	return rows
}

// Situate returns a model's prices as the search calls them. Unless they have situations of their own,
// they are given those of the Default model, so that its runtime filters count under a wrapper too.
func Situate(own Prices, q *operators.Query, setup Setup) memo.SituatedCosts {
	if situated, ok := own.(memo.SituatedCosts); ok {
		return situated
	}
	return situated{newPrices(q, setup), own}
}

type situated struct {
	*prices
	own Prices
}

// CostIn implements memo.SituatedCosts.
func (s situated) CostIn(e *memo.Expr, at memo.Situation) operators.Cost {
	*current.Of(e.Group()) = Pricing{s.prices, e, unpack(at)}
	return s.own.Cost(e)
}
