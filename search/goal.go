package search

import (
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// rounding is the relative error that sums of costs may have. Bounds allow for it, and a plan has
// to win by more, so that pruning and the order of additions never decide a tie.
const rounding = 1e-9

// optimize returns the cheapest plan for a group that has the required properties, or nil if none
// costs less than limit.
func (s *searcher) optimize(g *memo.Group, required operators.Required, at memo.Situation, limit operators.Cost) *memo.Winner {
	return s.solve(g, g.Winner(required, at), limit)
}

// solve is optimize for one of a group's records.
func (s *searcher) solve(g *memo.Group, goal *memo.Winner, limit operators.Cost) *memo.Winner {
	if s.NoPruning {
		limit = infinite
	}
	required, at := goal.Required, goal.Situation
	// A cycle may change the situation each time round, so it is caught in any.
	guard := goal
	if at != 0 {
		guard = g.Winner(required, 0)
	}
	switch {
	case guard.Searching:
		s.cycles++
		return nil
	case goal.Cost >= limit:
		return nil
	case goal.Expr != nil:
		return goal
	}
	cycles := s.cycles
	guard.Searching = true
	best := memo.Winner{Required: required, Situation: at, Cost: limit}
	least := infinite
	s.alternatives(g, required, func(e *memo.Expr, inputs []operators.Required) { least = min(least, s.try(e, inputs, &best)) })
	guard.Searching = false
	if best.Expr != nil {
		*goal = best
		return goal
	}
	// A goal that failed for want of one above it may yet succeed from elsewhere.
	if s.cycles == cycles {
		goal.Cost = max(limit, least)
	}
	return nil
}

// alternatives visits each member or enforcer that provides required, with what it needs of its inputs.
func (s *searcher) alternatives(g *memo.Group, required operators.Required, visit func(*memo.Expr, []operators.Required)) {
	s.memo.CheckCanceled()
	s.memo.Implement(g)
	if len(g.Physical()) == 0 && s.unplanned == nil {
		s.unplanned = g
	}
	// An operator without a RequireFunc provides nothing but what it enforces.
	offer := func(e *memo.Expr, enforced int) {
		if s.Runs != nil && !s.Runs(e) {
			return
		}
		if require := s.Requirements[e.Op.Def()]; require != nil {
			if inputs, ok := require(e, required); ok {
				visit(e, inputs)
			}
		} else if len(required) == enforced {
			visit(e, nil)
		}
	}
	for _, e := range g.Physical() {
		if s.Allow == nil || s.Allow(e) {
			offer(e, 0)
		}
	}
	for _, property := range required {
		for _, e := range s.memo.Enforcers(g, property) {
			offer(e, 1)
		}
	}
}

func requiredOf(inputs []operators.Required, i int) operators.Required {
	if inputs == nil {
		return nil
	}
	return inputs[i]
}

func (s *searcher) costIn(e *memo.Expr, at memo.Situation) operators.Cost {
	if s.Situated == nil {
		return s.Cost(e)
	}
	return s.Situated.CostIn(e, at)
}

func (s *searcher) below(e *memo.Expr, at memo.Situation, input int) memo.Situation {
	if s.Situated == nil {
		return 0
	}
	return s.Situated.Below(e, at, input)
}

// try makes e the best plan if it costs less than best does. It returns a lower bound on that
// cost, which spares a goal that has failed from being searched again under each slightly higher limit.
func (s *searcher) try(e *memo.Expr, inputs []operators.Required, best *memo.Winner) operators.Cost {
	cost := s.costIn(e, best.Situation)
	if !(cost >= 0) {
		panic(types.Errorf(types.InternalError, "the cost of %s is %v, for an estimate of %v rows", e.Op.Def().Name, cost, e.Group().Rows()))
	}
	if !s.NoPruning && cost >= best.Cost {
		return cost
	}
	// unvisited is a lower bound on the cost of the inputs still to be optimized.
	var unvisited operators.Cost
	floors, winners := make([]operators.Cost, 0, 2), make([]*memo.Winner, 0, 2)
	for i, input := range e.Inputs {
		winners = append(winners, input.Winner(requiredOf(inputs, i), s.below(e, best.Situation, i)))
		floors = append(floors, winners[i].Cost)
		unvisited += floors[i]
	}
	if !s.NoPruning && cost+unvisited >= best.Cost {
		return cost + unvisited
	}
	for i, input := range e.Inputs {
		unvisited -= floors[i]
		if s.solve(input, winners[i], best.Cost-cost-unvisited) == nil {
			return cost + winners[i].Cost + unvisited
		}
		cost += winners[i].Cost
	}
	if cost < best.Cost && (best.Expr == nil || cost < best.Cost*(1-rounding)) {
		best.Expr, best.Inputs, best.Cost = e, append([]*memo.Winner(nil), winners...), cost
	}
	return cost
}
