package plan

import (
	"cmp"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// Match reports whether two subplans are the same but for their ids, and returns the rewriter that
// turns the first's into the second's.
func Match(c *memo.Context, from, to *memo.Group) (*operators.Rewriter, bool) {
	m := &matcher{Context: c, columns: map[operators.ColID]operators.ColID{}, tables: map[*operators.TableRef]*operators.TableRef{}}
	m.rewriter = &operators.Rewriter{
		Query: c.Query,
		// What the subplans do not define, such as an enclosing query's column, must be the same in both.
		Column: func(id operators.ColID) operators.ColID { return cmp.Or(m.columns[id], id) },
		Table:  func(table *operators.TableRef) *operators.TableRef { return cmp.Or(m.tables[table], table) },
	}
	if !m.match(from, to) {
		return nil, false
	}
	return m.rewriter, true
}

// matcher decides whether two subplans are the same but for their ids.
type matcher struct {
	*memo.Context
	// rewriter turns the first subplan's ids into the second's.
	rewriter *operators.Rewriter
	columns  map[operators.ColID]operators.ColID
	tables   map[*operators.TableRef]*operators.TableRef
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
	own := operators.UsageOf(a).Defines.List()
	others := operators.UsageOf(b).Defines.List()
	if len(own) != len(others) {
		return false
	}
	if scan, ok := a.(*operators.Scan); ok {
		table := b.(*operators.Scan).Table
		if table.Table.Schema() != scan.Table.Table.Schema() {
			return false
		}
		m.tables[scan.Table] = table
		for i, col := range own {
			others[i] = table.Column(m.Query.Column(col).Ordinal)
		}
	}
	for i, col := range own {
		if m.Query.Column(col).Type != m.Query.Column(others[i]).Type {
			return false
		}
		m.columns[col] = others[i]
	}
	return true
}
