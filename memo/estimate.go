package memo

import "github.com/riffle/riffle/operators"

// Correction returns the estimate that rules and costs see for a group, given the estimator's.
// It is asked each time, and the estimator never sees what it returns.
type Correction func(g *Group, own operators.Estimate) operators.Estimate

// Estimate returns the group's one estimate, computing it on first use.
func (g *Group) Estimate() operators.Estimate {
	m := g.memo
	if m.config.Correct == nil || m.estimating > 0 {
		return g.Uncorrected()
	}
	return m.config.Correct(g.find(), g.Uncorrected())
}

// Rows returns the estimated number of rows, which is at least one unless the group is known to be empty.
func (g *Group) Rows() float64 {
	if g.Props().MaxRows == 0 {
		return 0
	}
	return max(g.Estimate().Rows, 1)
}

// Uncorrected returns the estimator's own estimate for the group, before hints.
func (g *Group) Uncorrected() operators.Estimate {
	g = g.find()
	if !g.estimated {
		g.estimate = g.memo.estimate(g)
		g.estimated = true
	}
	return g.estimate
}

// estimate asks the estimator once for each identity. So a set of relations has one size, in the join
// enumerator and in the group that is built for it later.
func (m *Memo) estimate(g *Group) operators.Estimate {
	_, isJoin := g.Normal().Op.(operators.JoinLike)
	if isJoin {
		if first := m.sizedJoins[g.identity]; first != nil && first.Cols() == g.Cols() {
			return first.estimate
		}
	}
	m.estimating++
	estimate := m.config.Estimate(g.Normal())
	m.estimating--
	if isJoin {
		m.sizedJoins[g.identity] = g
	}
	return estimate
}
