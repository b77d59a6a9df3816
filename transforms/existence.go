package transforms

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// onlyPin reports whether each conjunct that reads r equates one of its columns with something else.
func onlyPin(conds operators.Conds, r rel) bool {
	return !slices.ContainsFunc(conds, func(cond scalar) bool {
		return cond.Cols().Intersects(r.Cols()) && operators.Conds{cond}.Pinned(r.Cols()).Empty()
	})
}

func testReads(join operators.JoinLike, r rel) bool {
	test := typeOf(join).Test
	return test != nil && test.Cols().Intersects(r.Cols())
}

func withTest(join operators.JoinLike, test scalar) operators.JoinType {
	t := typeOf(join)
	t.Test = test
	return t
}

func isAggregate(r rel) bool { return r.Normal().Op.Def() == operators.AggregateDef }

// nullFlag defines a column that says whether value is NULL.
func nullFlag(c *memo.Context, value scalar) operators.Projections {
	return define(c.Query.DerivedColumn("null", value, types.Bool), c.Simplify(c.Query.IsNull(value)))
}

// extremesFor takes an inequality between a value of r and one from elsewhere. It returns the former,
// the aggregates of it that decide whether any row passes, and the condition on those. For any other
// scalar it returns nils.
func extremesFor(c *memo.Context, cond scalar, r rel) (value scalar, extremes operators.AggCalls, against scalar) {
	compare, ok := cond.Op.(*operators.Compare)
	if !ok {
		return nil, nil, nil
	}
	op, value, other := compare.Op, cond.Args[0], cond.Args[1]
	if other.Cols().Intersects(r.Cols()) {
		op, value, other = op.Mirror(), other, value
	}
	deciding := decidingExtremes[op]
	if deciding == nil || value.Cols().Empty() || !value.Cols().SubsetOf(r.Cols()) || other.Cols().Intersects(r.Cols()) {
		return nil, nil, nil
	}
	q, tests := c.Query, make([]scalar, len(deciding))
	for i, extreme := range deciding {
		col := q.DerivedColumn("extreme "+extreme.Name, value, value.Type)
		extremes = append(extremes, operators.AggCall{Col: col, Func: extreme, Args: []scalar{value}})
		tests[i] = q.Compare(op, q.Col(col), other)
	}
	return value, extremes, c.Simplify(q.Or(tests...))
}

var decidingExtremes = map[types.CompareOp][]*catalog.Aggregate{
	types.Less: {builtin.Min}, types.LessEqual: {builtin.Min},
	types.Greater: {builtin.Max}, types.GreaterEqual: {builtin.Max},
	types.NotEqual: {builtin.Min, builtin.Max},
}
