package plan

import "github.com/riffle/riffle/operators"

// TellsApart returns the columns whose equal values an operator may treat differently. Rows must
// not be folded into one on the strength of those.
func TellsApart(q *operators.Query, op operators.Operator) (cols operators.ColSet) {
	var varied operators.ColSet
	for col := range operators.UsageOf(op).Reads.All() {
		if q.Col(col).TellsApart() {
			varied = varied.Add(col)
		}
	}
	if varied.Empty() {
		return cols
	}
	op.Rewrite(&operators.Rewriter{Query: q, Scalar: func(s *operators.Scalar) *operators.Scalar {
		if s.TellsApart() {
			cols = cols.Union(s.Cols().Intersect(varied))
		}
		return s
	}})
	return cols
}
