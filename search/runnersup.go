package search

import (
	"cmp"

	"github.com/emirpasic/gods/trees/binaryheap"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// leastStep is the part of its cost by which a runner-up differs from the plan before it. Closer
// plans are mostly one plan written two ways, or differ in how they join a few rows.
const leastStep = 0.01

// runnersUp returns the cheapest plans that part from best at one operator, and are the best below it.
func (s *searcher) runnersUp(best *Winner) (plans []*Winner) {
	others := s.departures(best, map[*Winner][]*Winner{})
	// Only the first few of many are wanted. The heap holds their positions, which break ties.
	cheapest := binaryheap.NewWith(func(a, b any) int {
		return cmp.Or(cmp.Compare(others[a.(int)].Cost, others[b.(int)].Cost), a.(int)-b.(int))
	})
	for i := range others {
		cheapest.Push(i)
	}
	for last := best; len(plans) < s.RunnersUp && !cheapest.Empty(); {
		next, _ := cheapest.Pop()
		if plan := others[next.(int)]; plan.Cost > last.Cost*(1+leastStep) {
			plans, last = append(plans, plan), plan
		}
	}
	return plans
}

// departures returns the plans that differ from one plan in a single choice. Known has those of its parts.
func (s *searcher) departures(from *Winner, known map[*Winner][]*Winner) []*Winner {
	plans, ok := known[from]
	if ok {
		return plans
	}
	s.alternatives(from.Expr.Group(), from.Required, func(e *memo.Expr, inputs []operators.Required) {
		plan := &Winner{Required: from.Required, Situation: from.Situation, Cost: infinite}
		s.try(e, inputs, plan)
		if plan.Expr != nil && e != from.Expr {
			plans = append(plans, plan)
		}
	})
	for i, input := range from.Inputs {
		for _, below := range s.departures(input, known) {
			plans = append(plans, from.with(i, below))
		}
	}
	known[from] = plans
	return plans
}
