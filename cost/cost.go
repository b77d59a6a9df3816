// Package cost prices physical operators.
package cost

import (
	"context"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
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
	// Operators holds the packs' costs. An operator that has none here or built in costs a little for each row.
	Operators map[*operators.Def]Func
	// NoRuntimeFilters says that the plan will run without them.
	NoRuntimeFilters bool
	// MemoryLimit is the bytes within which the plan must run, spilling if need be, or 0 for no limit.
	MemoryLimit int64
	// Host is what the plan is for, or nil.
	Host *physical.Host
}

// Prices are a Model's costs for one query. Multiplying them all by a constant changes no plan.
//
// The search prices an expression once for each set of runtime filters that may reach it, which Of
// tells. Prices that have a notion of their own of what lies above implement memo.SituatedCosts.
type Prices interface {
	// Cost returns a physical expression's own cost, without its inputs'. It must not be negative.
	Cost(e *memo.Expr) operators.Cost
	memo.JoinCosts
}

// Func prices one operator for the Default model, in nanoseconds on one core. Of has more about e.
type Func func(e *memo.Expr) operators.Cost

// Default prices operators by the time that Riffle's engine takes for them on one core.
type Default struct{}

// Begin implements Model.
func (Default) Begin(_ context.Context, q *operators.Query, setup Setup) Prices {
	return newPrices(q, setup)
}
