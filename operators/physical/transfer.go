package physical

import "github.com/riffle/riffle/operators"

// Transfer is a runtime filter that goes against the plan's order. Before its build side runs, a join reads one
// column of a table from below its probe side, and publishes those values as filter ID.
type Transfer struct {
	ID int
	// Scan gives the column. It applies the filters that are published by then, earlier transfers included.
	Scan *Scan
	Col  operators.ColID
	// Most is the number of rows beyond which the filter would drop too few, and is given up.
	Most int64
}

// Transfers lists a join's transfers in the order in which they run.
type Transfers = operators.List[Transfer]

// Hash implements operators.Field.
func (t Transfer) Hash(h operators.Hash) operators.Hash { return h.Add(uint64(t.ID)) }

// Equal implements operators.Field.
func (t Transfer) Equal(other Transfer) bool { return t == other }

// Rewrite implements operators.Field.
func (t Transfer) Rewrite(r *operators.Rewriter) Transfer {
	t.Scan = t.Scan.Rewrite(r).(*Scan)
	t.Col = t.Col.Rewrite(r)
	return t
}

// Use implements operators.Field. A transfer reads no column of the join's inputs.
func (Transfer) Use(*operators.Usage) {}

// Describe implements operators.Field.
func (t Transfer) Describe(q *operators.Query) string {
	text := RuntimeFilter{ID: t.ID}.Describe(q) + " from " + t.Col.Describe(q)
	for _, filter := range t.Scan.Filters {
		text += " under " + RuntimeFilter{ID: filter.ID}.Describe(q)
	}
	return text
}
