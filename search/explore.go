package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/riffle/riffle/memo"
)

// The default budget. A unit of work takes about three microseconds with its costing, so planning gets
// the floor, which exhausts a join of four tables, plus about three percent of the query's processor time.
const (
	leastBudget  = 120
	mostBudget   = 50_000
	costPerWork  = 100_000
	randomBudget = 2_000
)

const (
	// firstRound is the work before the memo is first costed again. Each round is roundGrowth times
	// all before it, so that costing adds a fixed share to the search.
	firstRound, roundGrowth = 150, 2
	// leastShare is the part of a plan's cost below which a subplan is not explored ahead of others.
	leastShare = 0.01
)

func (s *searcher) budget(best *memo.Winner) int {
	switch {
	case s.Budget > 0:
		return s.Budget
	case best == nil:
		return mostBudget
	case s.RandomPlan != 0:
		return randomBudget
	}
	return leastBudget + int(min(best.Cost/costPerWork, mostBudget))
}

// improve explores in rounds until the rules run out or the budget does. The best plan so far says
// where each round starts, and a cheaper one lowers the budget.
func (s *searcher) improve(result *Result) {
	m, start := s.memo, s.memo.Work()
	result.Budget = min(s.budget(result.Winner), math.MaxInt-start)
	for spent := 0; spent < result.Budget && !result.Exhausted; spent = m.Work() - start {
		round := max(firstRound, spent*roundGrowth)
		if left := result.Budget - spent; left < 2*round {
			round = left
		}
		before, limit := m.Work(), start+result.Budget
		costly := costlyGroups(result.Winner)
		s.sweep(func() []*memo.Group { return costly }, before+round/2, limit)
		result.Exhausted = s.sweep(func() []*memo.Group { return m.Reachable(result.Root) }, before+round, limit)
		if m.Work() > before {
			result.Winner = s.recost(result.Root, result.Winner)
			result.Budget = min(result.Budget, s.budget(result.Winner))
		}
	}
}

// sweep goes over some groups again and again, taking every expression one rewrite further each
// time, so that work which runs out has been spread over all of them. It stops between expressions
// at pause, and within one at limit, and reports whether it had no need to.
func (s *searcher) sweep(groups func() []*memo.Group, pause, limit int) (exhausted bool) {
	var tasks []*memo.Expr
	for tried := true; tried; {
		tried, tasks = false, tasks[:0]
		for _, g := range groups() {
			tasks = append(tasks, g.Logical()...)
		}
		for _, e := range tasks {
			if s.memo.Work() >= pause {
				return false
			}
			tried = s.memo.Explore(e, limit) || tried
		}
	}
	return s.memo.Work() < limit
}

// costlyGroups returns the groups in a plan that are worth improving, the costliest first.
func costlyGroups(plan *memo.Winner) []*memo.Group {
	if plan == nil {
		return nil
	}
	parts := []*memo.Winner{plan}
	for i := 0; i < len(parts); i++ {
		for _, input := range parts[i].Inputs {
			if input.Cost >= plan.Cost*leastShare && !slices.Contains(parts, input) {
				parts = append(parts, input)
			}
		}
	}
	slices.SortStableFunc(parts, func(a, b *memo.Winner) int { return cmp.Compare(float32(b.Cost), float32(a.Cost)) })
	groups := make([]*memo.Group, len(parts))
	for i, part := range parts {
		groups[i] = part.Expr.Group()
	}
	return groups
}

// recost finds the cheapest plan in a memo that has grown, with the one before as the upper bound.
func (s *searcher) recost(root *memo.Group, before *memo.Winner) *memo.Winner {
	s.memo.ForgetWinners()
	bound := infinite
	if before != nil {
		bound = before.Cost * (1 + rounding)
	}
	if best := s.optimize(root, nil, 0, bound); best != nil {
		return best
	}
	// Merging can change an estimate, and with it the cost of the plan before.
	return s.optimize(root, nil, 0, infinite)
}
