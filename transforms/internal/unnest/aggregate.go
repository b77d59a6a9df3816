package unnest

import (
	"slices"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/internal/plan"
	"github.com/riffle/riffle/types"
)

// RestoreEmpty prepares aggregates for the padded side of a left join. It renames those whose
// result for no rows is not NULL, and returns the projections that give them that result when padded.
func RestoreEmpty(q *operators.Query, aggs operators.AggCalls) (operators.AggCalls, operators.Projections) {
	aggs = slices.Clone(aggs)
	var restored operators.Projections
	for i, agg := range aggs {
		if empty := agg.Func.Empty; !empty.IsNull() {
			info := q.Column(agg.Col)
			aggs[i].Col = q.NewColumn(info.Name, info.Type)
			value := q.Scalar(&operators.Coalesce{}, q.Col(aggs[i].Col), q.Const(empty, info.Type))
			restored = append(restored, operators.Projection{Col: agg.Col, Expr: value})
		}
	}
	return aggs, restored
}

func (u *unnester) aggregate(op *operators.Aggregate, input *memo.Group, domain operators.ColList) (*memo.Group, operators.ColList) {
	if !op.Keys.Empty() {
		return u.Build(&operators.Aggregate{Keys: op.Keys.Union(domain.Set()), Aggs: op.Aggs}, input), domain
	}
	// Every value gets a row, even one for which the input has none.
	aggs, restored := RestoreEmpty(u.Query, op.Aggs)
	groups := u.Build(&operators.Aggregate{Keys: domain.Set(), Aggs: aggs}, input)
	all, values := u.domain()
	return plan.Project(u.Context, u.Build(&operators.LeftJoin{On: u.sameValues(values, domain)}, all, groups), restored), values
}

// groupingSets adds the domain to every set. An empty set has a row even for a value with no
// input, so each such value is given a blank row, which the aggregates skip and the other sets drop.
func (u *unnester) groupingSets(op *operators.GroupingSets, input *memo.Group, domain operators.ColList) (*memo.Group, operators.ColList) {
	q := u.Query
	genuine := q.NewColumn("genuine", types.Bool)
	count := q.NewColumn("rows", types.Int64)
	input = plan.Project(u.Context, input, operators.Projections{{Col: genuine, Expr: q.Bool(true)}})
	all, values := u.domain()
	input = u.Build(&operators.LeftJoin{On: u.sameValues(values, domain)}, all, input)

	aggs := append(slices.Clone(op.Aggs), operators.AggCall{Col: count, Func: builtin.Count})
	for i, agg := range aggs {
		aggs[i].Filter = q.Not(q.IsNull(q.Col(genuine)))
		if agg.Filter != nil {
			aggs[i].Filter = q.And(aggs[i].Filter, agg.Filter)
		}
	}
	keys := q.Twins(values)
	grouping := operators.Grouping{Keys: slices.Concat(op.Grouping.Keys, keys), Sources: slices.Concat(op.Grouping.Sources, values), SetIndex: op.Grouping.SetIndex}
	keep := []*operators.Scalar{q.Compare(types.Greater, q.Col(count), q.Const(types.NewInt(0), types.Int64))}
	for i, set := range op.Grouping.Sets {
		grouping.Sets = append(grouping.Sets, set.Union(keys.Set()))
		if set.Empty() {
			keep = append(keep, q.Compare(types.Equal, q.Col(grouping.SetIndex), q.Const(types.NewInt(int64(i)), types.Int32)))
		}
	}
	return plan.Filter(u.Context, u.Build(&operators.GroupingSets{Grouping: grouping, Aggs: aggs}, input), operators.NewConds(q.Or(keep...))), keys
}
