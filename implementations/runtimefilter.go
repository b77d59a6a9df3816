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
func (p *placer) push(node *operators.PlanNode, filter operators.ColumnFilter) bool {
	targets := targetsOf(node, filter, p.invariants)
	for _, target := range targets {
		target.apply(p.placed)
	}
	return len(targets) > 0
}

// target is a node that can apply a runtime filter, and the column that it would test.
type target struct {
	node *operators.PlanNode
	col  operators.ColID
}

func (t target) apply(id int) {
	t.node.Op = t.node.Op.(physical.FilterTarget).ApplyFilter(physical.RuntimeFilter{ID: id, Col: t.col})
}

// mostTests bounds the filters on one column of a scan. Each of n tables that are joined on one key would otherwise test n.
const mostTests = 4

func testsOf(scan *physical.Scan, col operators.ColID) (count int) {
	for _, filter := range scan.Filters {
		if filter.Col == col {
			count++
		}
	}
	return count
}

// targetsOf returns the targets that a filter reaches at or below node, without entering those that are closed.
func targetsOf(node *operators.PlanNode, filter operators.ColumnFilter, closed []*operators.PlanNode) (targets []target) {
	if slices.Contains(closed, node) {
		return nil
	}
	if scan, ok := node.Op.(*physical.Scan); ok && testsOf(scan, filter.Cols.First()) >= mostTests {
		return nil
	}
	if _, ok := node.Op.(physical.FilterTarget); ok {
		return []target{{node, filter.Cols.First()}}
	}
	below := filter
	below.Fragile = filter.Fragile || operators.UsageOf(node.Op).CanFail
	for i, input := range node.Inputs {
		below.Cols = operators.PassFilter(node.Op, filter, i, input.Cols)
		if !below.Cols.Empty() {
			targets = append(targets, targetsOf(input, below, closed)...)
		}
	}
	return targets
}
