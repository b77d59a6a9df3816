package joinorder

import "math"

func leafOrder(plan *Plan, order []int) []int {
	if plan.Left == nil {
		return append(order, plan.Relation)
	}
	return leafOrder(plan.Right, leafOrder(plan.Left, order))
}

// startingWork bounds the relations, squared, over all the left-deep orders that are tried, which are
// at most mostStarts.
const startingWork, mostStarts = 1200, 4

// leftDeepOrders returns greedy left-deep orders from several first relations. They keep together
// other relations than a bushy order does, and so offer other intervals.
func (p *planner) leftDeepOrders() (orders [][]int) {
	starts := min(startingWork/(p.size*p.size), p.size, mostStarts)
	for start := range starts {
		if plan, order := p.leftDeep(p.leaves[start*p.size/starts]); plan != nil {
			orders = append(orders, order)
		}
	}
	return orders
}

// leftDeep adds to one relation, again and again, the relation that gives the fewest rows. It returns
// the plan and the order of its relations, or nil if it gets stuck.
func (p *planner) leftDeep(plan *Plan) (*Plan, []int) {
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
			return nil, nil
		}
		plan, order = p.keep(&best), append(order, next)
	}
	return plan, order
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
