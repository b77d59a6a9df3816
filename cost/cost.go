// Package cost prices physical operators.
package cost

import (
	"context"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// Model prices plans. One Model serves many queries at once.
type Model interface {
	// Begin returns the prices for one query, which has not been normalized yet.
	Begin(ctx context.Context, q *operators.Query, setup Setup) Prices
}

// Setup is what the optimizer's packs and settings tell a Model. One that wraps Default passes it on.
type Setup struct {
	// Profile holds the coefficients. Nil stands for DefaultProfile.
	Profile *Profile
	// Operators has an entry for each added operator. One without costs a little for each row in and out.
	Operators map[*operators.Def]Func
	// NoRuntimeFilters says that the plan will run without them.
	NoRuntimeFilters bool
}

// Prices are a Model's costs for one query. If they implement memo.SituatedCosts, as Default's do
// to allow for runtime filters, the search calls that in place of Cost.
type Prices interface {
	// Cost returns a physical expression's own cost, without its inputs'. It must not be negative.
	Cost(e *memo.Expr) operators.Cost
	memo.JoinCosts
}

// Func prices an operator that the default model does not know, in nanoseconds on one core.
type Func func(e *memo.Expr) operators.Cost

// Default prices operators by the time that Riffle's engine takes for them on one core.
type Default struct{}

// Begin implements Model.
func (Default) Begin(_ context.Context, q *operators.Query, setup Setup) Prices {
	if setup.Profile == nil {
		setup.Profile = DefaultProfile()
	}
	p := &prices{coefficients: &setup.Profile.values, query: q, added: setup.Operators, unfiltered: setup.NoRuntimeFilters}
	p.findPayload(q.Root)
	return p
}
