package joinorder

import (
	"math"
	"slices"
)

// pair is two plans that the greedy search might join.
type pair struct {
	a, b *Plan
	// join is nil while rows is only a guess, since sizing a join is the costly step.
	join *Plan
	rows float64
}

// mostSized is how many joins are sized for each plan in a block of over maxLinearized relations. That keeps the
// sizing linear in the block, where a star or one key for all would make it quadratic.
const mostSized = 3

// allowance returns how many joins may be sized for one plan.
func (p *planner) allowance() int {
	if p.size > maxLinearized {
		return mostSized
	}
	return math.MaxInt
}

// greedy joins, again and again, the two plans whose result is smallest. It returns nil if it
// comes to plans of which no two can be joined.
func (p *planner) greedy() *Plan {
	plans := slices.Clone(p.leaves)
	pairs := p.allPairs(plans, false)
	for sized := 0; len(plans) > 1; {
		if len(pairs) == 0 && p.size > maxLinearized {
			pairs = p.allPairs(plans, false)
		}
		if len(pairs) == 0 {
			pairs = p.allPairs(plans, true)
		}
		if len(pairs) == 0 {
			return nil
		}
		at := smallestOf(pairs, sized >= p.allowance())
		if pairs[at].join == nil {
			sized++
			guessed := pairs[at]
			pairs = p.appendPair(slices.Delete(pairs, at, at+1), guessed.a, guessed.b, false)
			continue
		}

		joined := pairs[at].join
		sized = 0
		plans = slices.DeleteFunc(plans, func(plan *Plan) bool { return plan.Relations.Intersects(joined.Relations) })
		pairs = p.replacePairs(pairs, joined, plans)
		plans = append(plans, joined)
	}
	return plans[0]
}

// smallestOf returns the pair with the fewest rows. With noGuess, it is one that has been sized, if there is any.
func smallestOf(pairs []pair, noGuess bool) (at int) {
	for i := range pairs {
		x, best := &pairs[i], &pairs[at]
		switch {
		case noGuess && (x.join == nil) != (best.join == nil):
			if x.join != nil {
				at = i
			}
		case x.rows < best.rows || x.rows == best.rows && x.join != nil && best.join != nil && cheaper(best.join, x.join) != best.join:
			at = i
		}
	}
	return at
}

func (p *planner) allPairs(plans []*Plan, cross bool) (pairs []pair) {
	for i, a := range plans {
		first := len(pairs)
		for k := 0; k < i && len(pairs)-first < p.allowance(); k++ {
			pairs = p.appendPair(pairs, a, plans[k], cross)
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
	sized := 0
	for _, other := range others {
		switch l := links[other]; {
		case l.factor > 0 && (l.count == 1 || sized >= p.allowance()):
			pairs = append(pairs, pair{a: joined, b: other, rows: joined.Rows * l.factor})
		case sized < p.allowance():
			before := len(pairs)
			pairs = p.appendPair(pairs, joined, other, false)
			sized += len(pairs) - before
		}
	}
	return pairs
}
