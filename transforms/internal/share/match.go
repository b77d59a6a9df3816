package share

import (
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// matcher decides whether two subplans are the same but for their ids.
type matcher struct {
	*memo.Context
	// rewriter turns the first subplan's ids into the second's.
	rewriter *operators.Rewriter
	columns  map[operators.ColID]operators.ColID
	tables   map[*operators.TableRef]*operators.TableRef
}

func newMatcher(c *memo.Context) *matcher {
	m := &matcher{Context: c, columns: map[operators.ColID]operators.ColID{}, tables: map[*operators.TableRef]*operators.TableRef{}}
	m.rewriter = &operators.Rewriter{
		Query:  c.Query,
		Column: func(id operators.ColID) operators.ColID { return m.columns[id] },
		Table:  func(table *operators.TableRef) *operators.TableRef { return m.tables[table] },
	}
	return m
}

func (m *matcher) match(a, b *memo.Group) bool {
	x, y := a.Normal(), b.Normal()
	if x.Op.Def() != y.Op.Def() || len(x.Inputs) != len(y.Inputs) {
		return false
	}
	for i := range x.Inputs {
		if !m.match(x.Inputs[i], y.Inputs[i]) {
			return false
		}
	}
	return m.pairDefinitions(x.Op, y.Op) && m.SimplifyScalars(x.Op.Rewrite(m.rewriter)).Equal(y.Op)
}

// pairDefinitions pairs a table's columns by their ordinals, and other new columns in their order.
func (m *matcher) pairDefinitions(a, b operators.Operator) bool {
	own, others := operators.UsageOf(a).Defines.List(), operators.UsageOf(b).Defines.List()
	if len(own) != len(others) {
		return false
	}
	if scan, ok := a.(*operators.Scan); ok {
		table := b.(*operators.Scan).Table
		if m.tables[scan.Table] = table; table.Table.Schema() != scan.Table.Table.Schema() {
			return false
		}
		for i, col := range own {
			others[i] = table.Column(m.Query.Column(col).Ordinal)
		}
	}
	for i, col := range own {
		if m.columns[col] = others[i]; m.Query.Column(col).Type != m.Query.Column(others[i]).Type {
			return false
		}
	}
	return true
}
