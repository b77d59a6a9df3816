package search

import (
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// through returns a goal's cheapest plan that has an operator which Config.Through accepts, or nil.
// Known holds the answers so far. A goal that is being answered has nil, which ends a cycle.
func (s *searcher) through(g *memo.Group, required operators.Required, at memo.Situation, known map[*Winner]*Winner) (best *Winner) {
	goal := s.winners.of(g, required, at)
	if plan, ok := known[goal]; ok {
		return plan
	}
	known[goal] = nil
	consider := func(plan *Winner) {
		if best == nil || plan.Cost < best.Cost*(1-rounding) {
			best = plan
		}
	}
	s.alternatives(g, required, func(e *memo.Expr, inputs []operators.Required) {
		cheapest := &Winner{Required: required, Situation: at, Cost: infinite}
		s.try(e, inputs, cheapest)
		if cheapest.Expr == nil {
			return
		}
		if s.Through(e) {
			consider(cheapest)
			return
		}
		for i, input := range cheapest.Inputs {
			if below := s.through(e.Inputs[i], input.Required, input.Situation, known); below != nil {
				consider(cheapest.with(i, below))
			}
		}
	})
	known[goal] = best
	return best
}

// with returns a plan with one input replaced.
func (w *Winner) with(input int, below *Winner) *Winner {
	plan := *w
	plan.Inputs = slices.Clone(w.Inputs)
	plan.Inputs[input] = below
	plan.Cost += below.Cost - w.Inputs[input].Cost
	return &plan
}
