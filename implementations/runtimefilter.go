package implementations

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// PlaceRuntimeFilters takes each filter that an operator offers down to the scans that can apply it,
// and returns the number of filters that reached one.
func PlaceRuntimeFilters(plan *operators.Plan) int {
	var p placer
	p.visit(plan.Root)
	return p.placed
}

type placer struct {
	// placed counts the filters so far, and so numbers the next.
	placed int
	// invariants are the constant parts of loops. Their rows are kept for later iterations, whose filters differ.
	invariants []*operators.PlanNode
}

func (p *placer) visit(node *operators.PlanNode) {
	p.invariants = append(p.invariants, physical.LoopInvariants(node)...)
	for _, input := range node.Inputs {
		p.visit(input)
	}
	source, ok := node.Op.(physical.FilterSource)
	if !ok {
		return
	}
	var filters physical.RuntimeFilters
	for _, offer := range source.OfferFilters() {
		if p.push(node.Inputs[offer.Input], offer.Filter) {
			filters = append(filters, physical.RuntimeFilter{ID: p.placed, Key: offer.Key})
			p.placed++
		}
	}
	node.Op = source.WithFilters(filters)
}

// push gives the next filter to the scans at or below node, and reports whether there was any.
func (p *placer) push(node *operators.PlanNode, filter operators.ColumnFilter) (reached bool) {
	if slices.Contains(p.invariants, node) {
		return false
	}
	if target, ok := node.Op.(physical.FilterTarget); ok {
		node.Op = target.ApplyFilter(physical.RuntimeFilter{ID: p.placed, Col: filter.Cols.First()})
		return true
	}
	below := filter
	below.Fragile = filter.Fragile || operators.UsageOf(node.Op).CanFail
	for i, input := range node.Inputs {
		below.Cols = operators.PassFilter(node.Op, filter, i, input.Cols)
		if !below.Cols.Empty() && p.push(input, below) {
			reached = true
		}
	}
	return reached
}
