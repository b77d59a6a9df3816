package reorder

import (
	"github.com/riffle/riffle/joinorder"
	"github.com/riffle/riffle/memo"
)

// A block has up to mostAsked of its joins estimated as groups, in up to mostRounds batches.
// Any others are sized from their inputs.
const mostAsked, mostRounds = 2000, 4

// batched is the model for an estimator that must see each join as a group, and many at a time.
type batched struct {
	*block
	rows map[joinorder.Set]float64
	// unknown collects the joins that an order needs and rows lacks, unless it is nil.
	unknown map[joinorder.Set]int
	groups  []*memo.Group
}

// batch runs the enumerator only to learn which joins it considers, and has those estimated. A
// heuristic order may consider others once it knows more, so that is repeated.
func (b *block) batch() *batched {
	m := &batched{block: b, rows: map[joinorder.Set]float64{}}
	for range mostRounds {
		m.unknown, m.groups = map[joinorder.Set]int{}, nil
		if b.graph.Order(m, b.Config().CrossProducts); len(m.groups) == 0 {
			break
		}
		b.Config().Prepare(m.groups)
		estimates := make([]float64, len(m.groups))
		for i, g := range m.groups {
			estimates[i] = g.Estimate().Rows
		}
		for relations, i := range m.unknown {
			m.rows[relations] = estimates[i]
		}
	}
	m.unknown = nil
	return m
}

// Rows implements joinorder.Model.
func (m *batched) Rows(join *joinorder.Plan, conjuncts []*joinorder.Conjunct, classes []*joinorder.Class) float64 {
	if rows, known := m.rows[join.Relations]; known {
		return rows
	}
	rows := m.block.Rows(join, conjuncts, classes)
	if _, met := m.unknown[join.Relations]; !met && m.unknown != nil && len(m.rows)+len(m.groups) < mostAsked {
		m.unknown[join.Relations], m.groups = len(m.groups), append(m.groups, m.build(join))
	}
	return rows
}
