package search

import (
	"math/rand/v2"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// randomPlan draws a valid plan, choosing evenly among the alternatives at each step.
func (s *searcher) randomPlan() *Winner {
	return s.draw(s.root, nil, 0, rand.New(rand.NewPCG(s.RandomPlan, 0)), map[*Winner]bool{})
}

// draw needs a goal that has a plan. Where the memo has a cycle it may come back to a goal on
// its path, and then it ends the loop with that goal's cheapest plan.
func (s *searcher) draw(g *memo.Group, required operators.Required, at memo.Situation, random *rand.Rand, path map[*Winner]bool) *Winner {
	// Whether a goal has a plan does not depend on its situation.
	goal := s.winners.of(g, required, 0)
	if path[goal] {
		return s.optimize(g, required, at, infinite)
	}
	path[goal] = true
	defer delete(path, goal)

	var chosen *memo.Expr
	var needs []operators.Required
	feasible := 0
	s.alternatives(g, required, func(e *memo.Expr, inputs []operators.Required) {
		for i, input := range e.Inputs {
			if s.optimize(input, requiredOf(inputs, i), 0, infinite) == nil {
				return
			}
		}
		feasible++
		if random.IntN(feasible) == 0 {
			chosen, needs = e, inputs
		}
	})
	plan := &Winner{Required: required, Situation: at, Expr: chosen, Cost: s.Costs.CostIn(chosen, at)}
	for i, input := range chosen.Inputs {
		below := s.draw(input, requiredOf(needs, i), s.Costs.Below(chosen, at, i), random, path)
		plan.Inputs = append(plan.Inputs, below)
		plan.Cost = plan.Cost + below.Cost
	}
	return plan
}
