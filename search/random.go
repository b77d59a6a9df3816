package search

import (
	"math/rand/v2"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// randomPlan draws a valid plan, choosing evenly among the alternatives at each step.
func (s *searcher) randomPlan(root *memo.Group) *memo.Winner {
	s.NoPruning = true
	return s.draw(root, nil, rand.New(rand.NewPCG(s.RandomPlan, 0)), map[*memo.Winner]bool{})
}

// draw needs a goal that has a plan. Where the memo has a cycle it may come back to a goal on
// its path, and then it ends the loop with that goal's cheapest plan.
func (s *searcher) draw(g *memo.Group, required operators.Required, random *rand.Rand, path map[*memo.Winner]bool) *memo.Winner {
	cheapest := s.optimize(g, required, infinite)
	if path[cheapest] {
		return cheapest
	}
	path[cheapest] = true
	defer delete(path, cheapest)

	var chosen *memo.Expr
	var needs []operators.Required
	feasible := 0
	s.alternatives(g, required, func(e *memo.Expr, inputs []operators.Required) {
		for i, input := range e.Inputs {
			if s.optimize(input, requiredOf(inputs, i), infinite) == nil {
				return
			}
		}
		if feasible++; random.IntN(feasible) == 0 {
			chosen, needs = e, inputs
		}
	})
	plan := &memo.Winner{Required: required, Expr: chosen, Cost: s.Cost(chosen)}
	for i, input := range chosen.Inputs {
		below := s.draw(input, requiredOf(needs, i), random, path)
		plan.Inputs, plan.Cost = append(plan.Inputs, below), plan.Cost+below.Cost
	}
	return plan
}
