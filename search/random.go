package search

import (
	"math/rand/v2"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// randomPlan draws a valid plan, choosing evenly among the alternatives at each step.
func (s *searcher) randomPlan(root *memo.Group) *memo.Winner {
	return s.draw(root, nil, 0, rand.New(rand.NewPCG(s.RandomPlan, 0)), map[*memo.Winner]bool{})
}

// draw needs a goal that has a plan. Where the memo has a cycle it may come back to a goal on
// its path, and then it ends the loop with that goal's cheapest plan.
func (s *searcher) draw(g *memo.Group, required operators.Required, at memo.Situation, random *rand.Rand, path map[*memo.Winner]bool) *memo.Winner {
	// Whether a goal has a plan does not depend on its situation.
	goal := g.Winner(required, 0)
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
		if feasible++; random.IntN(feasible) == 0 {
			chosen, needs = e, inputs
		}
	})
	plan := &memo.Winner{Required: required, Situation: at, Expr: chosen, Cost: s.costIn(chosen, at)}
	for i, input := range chosen.Inputs {
		below := s.draw(input, requiredOf(needs, i), s.below(chosen, at, i), random, path)
		plan.Inputs, plan.Cost = append(plan.Inputs, below), plan.Cost+below.Cost
	}
	return plan
}
