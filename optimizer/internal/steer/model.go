package steer

import (
	"github.com/riffle/riffle/joinorder"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// enumerator returns one that orders a block as next does, under the counts.
func (c *counts) enumerator(next memo.Enumerator, crossProducts bool) memo.Enumerator {
	return func(block memo.JoinBlock) *joinorder.Plan {
		c.batching = false
		seen := map[*memo.Group]bool{}
		for _, g := range block.Relations {
			c.meetAll(g, seen)
		}
		model := &countedModel{Model: block.Model, counts: c, groups: block.Relations, estimated: map[joinorder.Set]float64{}}
		// A count bears on orders that never join its tables alone, so every set is sized first.
		builder := joinorder.NewBuilder(block.Graph, model)
		for _, h := range c.hints {
			if relations := c.relations(block, h.tables); relations.Len() > 1 {
				if _, met := c.bases[h.tables]; !met {
					inside, _ := partition(builder.Relations(), relations)
					shrink(builder, inside, 1)
				}
			}
		}
		model.sized, block.Model = true, model
		if next != nil {
			if plan := next(block); plan != nil {
				return plan
			}
		}
		return block.Graph.Order(model, crossProducts)
	}
}

// countedModel is a block's model under the counts. The model beneath sees only its own estimates.
type countedModel struct {
	joinorder.Model
	counts *counts
	groups []*memo.Group
	// estimated holds that model's rows for each set of relations.
	estimated map[joinorder.Set]float64
	// sized is set once the sets that have counts have been met.
	sized bool
}

// Relation implements joinorder.Model.
func (m *countedModel) Relation(index int) (rows, width float64) {
	_, width = m.Model.Relation(index)
	m.estimated[joinorder.Single(index)] = m.counts.estimated(m.groups[index]).Rows
	return m.counts.rowsOf(m.groups[index]), width
}

// Rows implements joinorder.Model.
func (m *countedModel) Rows(join *joinorder.Plan, conjuncts []*joinorder.Conjunct, classes []*joinorder.Class) float64 {
	left, right := m.side(join.Left), m.side(join.Right)
	plain, plainLeft, plainRight := *join, *join.Left, *join.Right
	plain.Left, plain.Right, plainLeft.Rows, plainRight.Rows = &plainLeft, &plainRight, left.estimated, right.estimated
	estimated := m.Model.Rows(&plain, conjuncts, classes)
	m.estimated[join.Relations] = estimated
	if !m.sized {
		m.counts.meet(content{left.tables.Union(right.tables), left.reducers + right.reducers}, func() float64 { return estimated })
		return estimated
	}
	kind := operators.Inner
	if join.Join != nil {
		if kind = operators.Left; join.Join.Kind == joinorder.Probe {
			kind = operators.Semi
		}
	}
	return m.counts.join(kind, left, right, estimated)
}

func (m *countedModel) side(plan *joinorder.Plan) side {
	s := side{estimated: m.estimated[plan.Relations], rows: plan.Rows}
	for i := range plan.Relations.All() {
		of := m.counts.content(m.groups[i])
		s.tables, s.reducers = s.tables.Union(of.tables), s.reducers+of.reducers
	}
	return s
}
