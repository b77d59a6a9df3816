package search

import (
	"math"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// The package's comment explains the bounds, with an example.

const infinite = operators.Cost(math.MaxFloat64)

// rounding is the relative error that sums of costs may have. A plan has
// to win by more, so that pruning and the order of additions never decide a tie.
const rounding = 1e-9

// optimize returns the cheapest plan for a goal, or nil if none costs less than limit.
func (s *searcher) optimize(g *memo.Group, required operators.Required, at memo.Situation, limit operators.Cost) *Winner {
	return s.solve(g, s.winners.of(g, required, at), limit)
}

// solve returns the cheapest plan for one of a group's goals, or nil if none costs less than limit.
// The goal's Cost is then a lower bound.
func (s *searcher) solve(g *memo.Group, goal *Winner, limit operators.Cost) *Winner {
	if s.NoPruning {
		limit = infinite
	}
	// A cycle may change the situation each time round, so cycles are found by group and properties
	// alone. The goal for situation 0 holds the depth for them all.
	marked := goal
	if goal.Situation != 0 {
		marked = s.winners.of(g, goal.Required, 0)
	}
	switch {
	case marked.depth > 0:
		s.cycleTo = min(s.cycleTo, marked.depth)
		return nil
	case goal.Cost >= limit:
		return nil
	case goal.Expr != nil:
		return goal
	}

	best := Winner{Required: goal.Required, Situation: goal.Situation, Cost: limit}
	lowerBound, earlierCycleTo := infinite, s.cycleTo
	s.depth++
	marked.depth, s.cycleTo = s.depth, s.depth
	s.alternatives(g, goal.Required, func(e *memo.Expr, inputs []operators.Required) {
		lowerBound = min(lowerBound, s.try(e, inputs, &best))
	})
	throughAncestor := s.cycleTo < s.depth
	marked.depth, s.cycleTo = 0, min(earlierCycleTo, s.cycleTo)
	s.depth--

	// Do not cache an outcome that a cycle through an ancestor restricted: another parent may not meet that cycle.
	switch {
	case throughAncestor && best.Expr == nil:
		return nil
	case throughAncestor:
		return new(best)
	case best.Expr == nil:
		goal.Cost = max(limit, lowerBound)
		return nil
	}
	goal.Expr, goal.Inputs, goal.Cost = best.Expr, best.Inputs, best.Cost
	return goal
}

// try makes e the best plan if it costs less than best does. Inputs is what e requires of its inputs.
// It returns e's cost or, if it gave up, a lower bound on that.
func (s *searcher) try(e *memo.Expr, inputs []operators.Required, best *Winner) operators.Cost {
	cost := s.Costs.CostIn(e, best.Situation)
	if !(cost >= 0) {
		panic(types.Errorf(types.InternalError, "the cost of %s is %v, for an estimate of %v rows", e.Op.Def().Name, cost, e.Group().Rows()))
	}
	if !s.NoPruning && cost >= best.Cost {
		return cost
	}

	// unsolved adds up the lower bounds of the inputs that are still to come. Solving one input can
	// raise another's, so each is remembered as it was added.
	var unsolved operators.Cost
	goals := make([]*Winner, 0, 2)
	lowerBounds := make([]operators.Cost, 0, 2)
	for i, input := range e.Inputs {
		goal := s.winners.of(input, requiredOf(inputs, i), s.Costs.Below(e, best.Situation, i))
		goals = append(goals, goal)
		lowerBounds = append(lowerBounds, goal.Cost)
		unsolved += goal.Cost
	}
	if !s.NoPruning && cost+unsolved >= best.Cost {
		return cost + unsolved
	}

	for i, input := range e.Inputs {
		unsolved -= lowerBounds[i]
		plan := s.solve(input, goals[i], best.Cost-cost-unsolved)
		if plan == nil {
			return cost + goals[i].Cost + unsolved
		}
		goals[i] = plan
		cost += plan.Cost
	}

	toBeat := best.Cost
	if best.Expr != nil {
		toBeat *= 1 - rounding
	}
	if cost < toBeat {
		best.Expr = e
		best.Inputs = append([]*Winner(nil), goals...)
		best.Cost = cost
	}
	return cost
}

// alternatives visits each member or enforcer that provides required, with what it needs of its inputs.
func (s *searcher) alternatives(g *memo.Group, required operators.Required, visit func(*memo.Expr, []operators.Required)) {
	s.memo.CheckCanceled()
	s.entered.add(g)
	s.implement(g)
	if len(g.Physical()) == 0 && s.unimplemented == nil {
		s.unimplemented = g
	}
	s.offered(g, required, s.Allow, visit)
}

// offered is alternatives for the members that a group has now, of which allow, if set, must accept each.
func (s *searcher) offered(g *memo.Group, required operators.Required, allow func(*memo.Expr) bool, visit func(*memo.Expr, []operators.Required)) {
	for _, e := range g.Physical() {
		if allow != nil && !allow(e) {
			continue
		}
		if inputs, ok := s.provides(e, required, 0); ok {
			visit(e, inputs)
		}
	}
	for _, property := range required {
		for _, e := range s.memo.Enforcers(g, property) {
			if inputs, ok := s.provides(e, required, 1); ok {
				visit(e, inputs)
			}
		}
	}
}

// provides is a RequireFunc for any expression. If its operator has none, a member provides no
// property and an enforcer provides one: enforced is 0 or 1.
func (s *searcher) provides(e *memo.Expr, required operators.Required, enforced int) ([]operators.Required, bool) {
	if s.Runs != nil && !s.Runs(e) {
		return nil, false
	}
	if require := s.Requirements[e.Op.Def()]; require != nil {
		return require(e, required)
	}
	return nil, len(required) == enforced
}

func requiredOf(inputs []operators.Required, i int) operators.Required {
	if inputs == nil {
		return nil
	}
	return inputs[i]
}
