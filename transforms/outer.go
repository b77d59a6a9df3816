package transforms

import (
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// paddingTests returns IS NOT NULL for each column that an outer join within r pads and conds
// rejects. It returns no test twice, as one may get no further than r.
func paddingTests(c *memo.Context, conds operators.Conds, r rel) operators.Conds {
	props := r.Props()
	if props.Padded.Empty() {
		return nil
	}
	var tests []scalar
	for col := range conds.NotNullCols().Intersect(props.Padded).Minus(props.NotNull).All() {
		if test := c.Query.Not(c.Query.IsNull(c.Query.Col(col))); !conds.Contains(test) && c.Once(test) {
			tests = append(tests, test)
		}
	}
	return operators.NewConds(tests...)
}
