package cost

import (
	"context"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// COut is the model C_out: a plan costs the rows that its joins and aggregates give. That cannot
// tell two ways to do one operator apart, so the Default model breaks ties, at a weight too small
// to outweigh a row.
type COut struct{}

// tieWeight makes a second of work count as a tenth of a row.
const tieWeight = 1e-10

// Begin implements Model.
func (COut) Begin(ctx context.Context, q *operators.Query, setup Setup) Prices {
	return outputPrices{Default{}.Begin(ctx, q, setup)}
}

type outputPrices struct{ ties Prices }

// Cost implements Prices.
func (p outputPrices) Cost(e *memo.Expr) operators.Cost {
	cost := tieWeight * p.ties.Cost(e)
	if fused, ok := e.Op.(*physical.GroupJoin); ok {
		cost += operators.Cost(fused.Pairs)
	}
	if countsOutput(e) {
		cost += operators.Cost(e.Group().Rows())
	}
	return cost
}

// countsOutput goes by what the group does where it can, so that added join methods count too.
func countsOutput(e *memo.Expr) bool {
	switch e.Op.(type) {
	case physical.Join, *physical.IntersectJoin, *physical.HashAggregate, *physical.StreamAggregate, *physical.PartialAggregate, *physical.GroupingSets, *physical.GroupJoin:
		return true
	case *physical.Sort, *physical.Filter, *physical.Project, *physical.UnionAll, *physical.CTEAnchor, *physical.CTEConsumer:
		return false
	}
	_, joins := e.Group().Normal().Op.(operators.JoinLike)
	return joins && (len(e.Inputs) != 1 || e.Inputs[0].ID() != e.Group().ID())
}

// Width implements memo.JoinCosts.
func (outputPrices) Width(*memo.Group) float64 { return 0 }

// Join implements memo.JoinCosts.
func (outputPrices) Join(_ operators.JoinKind, _ bool, _, _ memo.Size, rows float64) operators.Cost {
	return operators.Cost(max(rows, 1))
}
