package joinorder

import "slices"

// pair is two plans that the greedy search might join.
type pair struct {
	a, b *Plan
	// join is nil while rows is only a guess, since sizing a join is the costly step.
	join *Plan
	rows float64
}

// greedy joins, again and again, the two plans whose result is smallest. It returns nil if it
// comes to plans of which no two can be joined.
func (p *planner) greedy() *Plan {
	plans := slices.Clone(p.leaves)
	pairs := p.allPairs(plans, false)
	for len(plans) > 1 {
		if len(pairs) == 0 {
			pairs = p.allPairs(plans, true)
		}
		if len(pairs) == 0 {
			return nil
		}
		at := smallestOf(pairs)
		if pairs[at].join == nil {
			guessed := pairs[at]
			pairs = p.appendPair(slices.Delete(pairs, at, at+1), guessed.a, guessed.b, false)
			continue
		}

		joined := pairs[at].join
		plans = slices.DeleteFunc(plans, func(plan *Plan) bool { return plan.Relations.Intersects(joined.Relations) })
		pairs = p.replacePairs(pairs, joined, plans)
		plans = append(plans, joined)
	}
	return plans[0]
}

func smallestOf(pairs []pair) (at int) {
	for i := range pairs {
		x, best := &pairs[i], &pairs[at]
		if x.rows < best.rows || x.rows == best.rows && x.join != nil && best.join != nil && cheaper(best.join, x.join) != best.join {
			at = i
		}
	}
	return at
}

func (p *planner) allPairs(plans []*Plan, cross bool) (pairs []pair) {
	for i, a := range plans {
		for _, b := range plans[:i] {
			pairs = p.appendPair(pairs, a, b, cross)
		}
	}
	return pairs
}

// appendPair adds two plans with the size of their join, if they can be joined.
func (p *planner) appendPair(pairs []pair, a, b *Plan, cross bool) []pair {
	join := p.join(a, b, nil, cross)
	if join == nil {
		return pairs
	}
	return append(pairs, pair{a, b, p.keep(join), join.Rows})
}

// replacePairs drops the pairs that have an input of a new join, and pairs that join with the other plans.
// A plan that was linked to just one of its inputs is guessed to multiply its rows as it did that input's.
func (p *planner) replacePairs(pairs []pair, joined *Plan, others []*Plan) []pair {
	type link struct {
		count  int
		factor float64
	}
	links := make(map[*Plan]link, len(others))
	pairs = slices.DeleteFunc(pairs, func(old pair) bool {
		input, other := old.a, old.b
		if !input.Relations.Intersects(joined.Relations) {
			input, other = other, input
		}
		if !input.Relations.Intersects(joined.Relations) {
			return false
		}
		links[other] = link{links[other].count + 1, old.rows / input.Rows}
		return true
	})
	for _, other := range others {
		if l := links[other]; l.count == 1 && l.factor > 0 {
			pairs = append(pairs, pair{a: joined, b: other, rows: joined.Rows * l.factor})
		} else {
			pairs = p.appendPair(pairs, joined, other, false)
		}
	}
	return pairs
}
