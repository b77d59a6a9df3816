package transforms

import (
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/internal/plan"
)

// reachOf returns how many rows a limit reads.
func reachOf(count, offset int64) int64 {
	if count == operators.NoLimit || count > operators.Unbounded-offset {
		return operators.Unbounded
	}
	return count + offset
}

func anyLonger(inputs []rel, rows int64) bool {
	return slices.ContainsFunc(inputs, func(input rel) bool { return input.Props().MaxRows > rows })
}

func limitEach(c *memo.Context, inputs []rel, ordering operators.Ordering, count int64, cols operators.ColList, sources operators.ColLists) []rel {
	limited := slices.Clone(inputs)
	for i, input := range inputs {
		if input.Props().MaxRows > count {
			limited[i] = c.Build(&operators.Limit{Ordering: ordering.Rewrite(plan.Renamer(c.Query, cols, sources[i])), Count: count}, input)
		}
	}
	return limited
}

// orderingWithin returns an ordering of whole's rows in terms of part's columns, if equalities allow.
func orderingWithin(ordering operators.Ordering, whole, part rel) (operators.Ordering, bool) {
	own := slices.Clone(ordering)
	for i, key := range own {
		equal := whole.Props().Equal.Of(key.Col).Add(key.Col).Intersect(part.Cols())
		if equal.Empty() {
			return nil, false
		}
		own[i].Col = equal.First()
	}
	return own, true
}

func onlyRanks(calls operators.WindowCalls) bool {
	return !slices.ContainsFunc(calls, func(call operators.WindowCall) bool {
		return call.Func != operators.RowNumber && call.Func != operators.Rank && call.Func != operators.DenseRank
	})
}
