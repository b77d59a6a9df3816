package equiv

import (
	"math"
	"math/rand/v2"

	"github.com/riffle/riffle/operators"
)

// threshold is a number of rows past which a LIMIT or an OFFSET matters, and the operator that has to give them.
type threshold struct {
	rows  int64
	input *site
}

// exceedLimit copies rows until a LIMIT cuts some. A large one that both queries have is seldom worth that.
func (m *mutator) exceedLimit() {
	const cheap = 12
	limits := m.seen.unsharedLimits
	if len(limits) == 0 {
		limits = m.seen.limits
	}
	if len(limits) == 0 {
		return
	}
	limit := oneOf(m.random, limits...)
	if len(m.seen.unsharedLimits) > 0 || limit.rows <= cheap || m.chance(5) {
		m.grow(func() float64 { return float64(limit.input.rows) }, float64(limit.rows)+1)
	}
}

// solveCount adds the rows that a count or a rank lacks. It reports whether any were lacking.
func (m *mutator) solveCount(atom *predicate, g goal) bool {
	have, _ := numberOf(g.observed)
	want, _ := numberOf(g.target)
	want += float64(max(g.step, 0))
	if !(want > have && want-have <= mostCopies) {
		return false
	}
	if want-have <= pilotCopies || atom.scalar.Op.Def() != operators.CompareDef {
		m.clone(int(math.Ceil(want - have)))
	} else {
		m.grow(func() float64 { return atom.highestCount }, want)
	}
	return true
}

const pilotCopies = 2

// grow copies rows until a measure of the last evaluation is likely to reach a value. Large databases
// are slow, so each way of copying is first tried with two copies.
func (m *mutator) grow(measure func() float64, want float64) {
	const pilots = 6
	original, random := m.draft, m.random
	defer func() { m.random = random }()
	cloneBy := func(seed uint64, copies int) {
		m.draft = append(contents{}, original...)
		m.random = rand.New(rand.NewPCG(seed, 0))
		m.clone(copies)
		m.mend()
	}

	m.observe(original)
	have := measure()
	if have == 0 || have >= want {
		return
	}
	for range pilots {
		seed := random.Uint64()
		cloneBy(seed, pilotCopies)
		m.observe(m.draft)
		if gain := (measure() - have) / pilotCopies; gain >= 1 {
			cloneBy(seed, int(min(math.Ceil((want-have)/gain), mostCopies+1)))
			return
		}
	}
	m.draft = original
}
