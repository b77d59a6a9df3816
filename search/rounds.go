package search

import (
	"cmp"
	"slices"

	"github.com/riffle/riffle/memo"
)

const (
	// firstRound is the work before the memo is costed again. Each round is roundGrowth times all
	// before it, so that costing adds a fixed share to the search.
	firstRound, roundGrowth = 150, 2
	// leastShare is the part of a plan's cost below which a subplan is not explored ahead of others.
	leastShare = 0.01
)

// Rounds is the default Strategy. Each round spends up to half its work on the costly groups of the
// best plan so far, and the rest on the promising groups, or on all once those are done. Then it costs the memo again.
func Rounds(x *Exploration) {
	// The rules that were tried on the first plan may have found quite another, such as one with a WITH query inlined.
	x.Recost()
	for x.Remaining() > 0 {
		round := max(firstRound, x.Spent()*roundGrowth)
		if x.Remaining() < 2*round {
			round = x.Remaining()
		}
		start := x.Spent()
		costly := costlyGroups(x.Best())
		sweep(x, func() []*memo.Group { return costly }, start+round/2)
		sweep(x, x.Promising, start+round)
		if sweep(x, x.Groups, start+round) {
			return
		}
		x.Recost()
	}
}

// sweep goes over some groups again and again, taking every expression one rewrite further each
// time, so that work which runs out has been spread over all of them. It stops once that much work
// is spent in all, and reports whether the rules ran out first.
func sweep(x *Exploration, groups func() []*memo.Group, until int) (exhausted bool) {
	for !exhausted {
		exhausted = true
		for _, e := range membersOf(groups()) {
			if x.Spent() >= until {
				return false
			}
			if x.Explore(e) {
				exhausted = false
			}
		}
	}
	return true
}

// costlyGroups returns the groups in a plan that are worth improving, the costliest first.
func costlyGroups(plan *Winner) []*memo.Group {
	if plan == nil {
		return nil
	}
	parts := []*Winner{plan}
	for i := 0; i < len(parts); i++ {
		for _, input := range parts[i].Inputs {
			if input.Cost >= plan.Cost*leastShare && !slices.Contains(parts, input) {
				parts = append(parts, input)
			}
		}
	}
	// Costs that differ only by rounding keep their order, whatever their unit.
	slices.SortStableFunc(parts, func(a, b *Winner) int { return cmp.Compare(float32(b.Cost/plan.Cost), float32(a.Cost/plan.Cost)) })
	groups := make([]*memo.Group, len(parts))
	for i, part := range parts {
		groups[i] = part.Expr.Group()
	}
	return groups
}
