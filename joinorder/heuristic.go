package joinorder

import (
	"cmp"
	"math"
	"slices"
)

// greedy joins, again and again, the two plans whose result is smallest. It returns nil if it
// comes to plans of which no two can be joined.
func (p *planner) greedy() *Plan {
	plans := slices.Clone(p.leaves)
	var candidates []*Plan
	offer := func(a *Plan, others []*Plan, cross bool) {
		for _, b := range others {
			if c := p.join(a, b, nil, cross); c != nil {
				candidates = append(candidates, p.keep(c))
			}
		}
	}
	for i, a := range plans {
		offer(a, plans[:i], false)
	}
	for len(plans) > 1 {
		if len(candidates) == 0 {
			for i, a := range plans {
				offer(a, plans[:i], true)
			}
		}
		if len(candidates) == 0 {
			return nil
		}
		best := slices.MinFunc(candidates, func(a, b *Plan) int { return cmp.Or(cmp.Compare(a.Rows, b.Rows), cmp.Compare(a.Cost, b.Cost)) })
		used := func(other *Plan) bool { return other.Relations.Intersects(best.Relations) }
		plans, candidates = slices.DeleteFunc(plans, used), slices.DeleteFunc(candidates, used)
		offer(best, plans, false)
		plans = append(plans, best)
	}
	return plans[0]
}

func leafOrder(plan *Plan, order []int) []int {
	if plan.Left == nil {
		return append(order, plan.Relation)
	}
	return leafOrder(plan.Right, leafOrder(plan.Left, order))
}

// startingWork bounds the relations, squared, over all the left-deep orders that are tried.
const startingWork = 3000

// leftDeepOrders returns greedy left-deep orders from several first relations. They keep together
// other relations than a bushy order does, and so offer other intervals.
func (p *planner) leftDeepOrders() [][]int {
	var orders [][]int
	starts := min(startingWork/(p.size*p.size), p.size)
	for start := range starts {
		plan := p.leaves[start*p.size/starts]
		order := []int{plan.Relation}
		for len(order) < p.size {
			next, best := -1, Plan{Rows: math.Inf(1)}
			for i, leaf := range p.leaves {
				if leaf.Relations.Intersects(plan.Relations) {
					continue
				}
				if c := p.join(plan, leaf, nil, false); c != nil && c.Rows < best.Rows {
					next, best = i, *c
				}
			}
			if next < 0 {
				break
			}
			plan, order = p.keep(&best), append(order, next)
		}
		if len(order) == p.size {
			orders = append(orders, order)
		}
	}
	return orders
}

// linearized returns the cheapest plan in which each join's relations are an interval of order, or nil.
func (p *planner) linearized(order []int) *Plan {
	n := len(order)
	// best[from*n+to] covers order[from] through order[to].
	best := make([]*Plan, n*n)
	for to, relation := range order {
		best[to*n+to] = p.leaves[relation]
		for from := to - 1; from >= 0; from-- {
			for split := from; split < to; split++ {
				best[from*n+to] = p.improve(best[from*n+to], best[from*n+split], best[(split+1)*n+to])
			}
		}
	}
	return best[n-1]
}
