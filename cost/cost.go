// Package cost prices physical operators.
package cost

import (
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// Model prices plans. One Model serves many queries at once.
type Model interface {
	// Begin returns the prices for one query, which has not been normalized yet.
	Begin(q *operators.Query) Prices
}

// Prices are a Model's costs for one query.
type Prices interface {
	// Cost returns a physical expression's own cost, without its inputs'. It must not be negative.
	Cost(e *memo.Expr) operators.Cost
	memo.JoinCosts
}

// Func prices an operator that the default model does not know, in nanoseconds on one core.
type Func func(e *memo.Expr) operators.Cost

// Default prices operators by the time that Riffle's engine takes for them on one core.
type Default struct {
	// Operators has an entry for each added operator. One without costs a little for each row in and out.
	Operators map[*operators.Def]Func
	// Profile holds the coefficients. Nil stands for DefaultProfile.
	Profile *Profile
}

// Begin implements Model.
func (d Default) Begin(q *operators.Query) Prices {
	if d.Profile == nil {
		d.Profile = DefaultProfile()
	}
	p := &prices{coefficients: &d.Profile.values, query: q, added: d.Operators}
	p.findPayload(q.Root)
	return p
}
