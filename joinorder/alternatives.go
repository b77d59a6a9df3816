package joinorder

import (
	"cmp"
	"slices"
)

// The model knows only sizes. The search also counts runtime filters and physical properties, so it
// may prefer an order that is somewhat costlier here, and that its rules would take many steps to reach.
const (
	// The rules soon find every order of fewer than leastVaried relations.
	leastVaried      = 5
	mostAlternatives = 2
	// An alternative costs at most mostRatio times as much as the best order.
	mostRatio = 2
)

// alternatives returns the cheapest of some plans, and of a left-deep one, that differ from best and from each other.
func (p *planner) alternatives(best *Plan, found []*Plan) (chosen []*Plan) {
	if p.size < leastVaried || p.size > maxExact {
		return nil
	}
	// With the largest relation at the bottom, the filters of all the others can reach its scan.
	largest := slices.MaxFunc(p.leaves, func(a, b *Plan) int { return cmp.Compare(a.Rows, b.Rows) })
	pipeline, _ := p.leftDeep(largest)
	found = slices.DeleteFunc(append(found, pipeline), func(plan *Plan) bool { return plan == nil || !(plan.Cost < mostRatio*best.Cost) })
	slices.SortStableFunc(found, func(a, b *Plan) int { return cmp.Compare(float32(a.Cost/best.Cost), float32(b.Cost/best.Cost)) })

	known := map[Set]bool{}
	addSets(best, known)
	for _, plan := range found {
		if len(chosen) < mostAlternatives && addSets(plan, known) {
			chosen = append(chosen, plan)
		}
	}
	return chosen
}

// addSets adds the set of relations of each join in a plan, and reports whether any was new.
func addSets(plan *Plan, sets map[Set]bool) bool {
	if plan.Left == nil {
		return false
	}
	isNew := !sets[plan.Relations]
	sets[plan.Relations] = true
	inLeft, inRight := addSets(plan.Left, sets), addSets(plan.Right, sets)
	return isNew || inLeft || inRight
}
