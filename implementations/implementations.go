// Package implementations holds the rules that choose physical operators, what those operators
// require of their inputs, and the passes that finish a plan once it has been chosen.
package implementations

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

type rel = *memo.Group

func typeOf(join operators.JoinLike) operators.JoinType {
	t, _ := operators.JoinTypeOf(join)
	return t
}

// keysOf splits a join's condition into the equalities between its inputs and the rest. The test
// of a mark or null-aware anti join gives the last keys, if it is made of such equalities.
func keysOf(join operators.JoinLike, left, right rel) (keys physical.JoinKeys, residual operators.Conds) {
	for _, cond := range join.JoinLikeFields() {
		if x, y, ok := cond.AsJoinKey(left.Cols(), right.Cols()); !ok {
			residual = append(residual, cond)
		} else if cond.Op.(*operators.Compare).Op.Strict() {
			keys = append(keys, physical.JoinKey{Left: x, Right: y})
		} else {
			keys = append(keys, physical.JoinKey{Left: x, Right: y, Nulls: physical.NullsMatch})
		}
	}
	if test := typeOf(join).Test; test != nil {
		keys = append(keys, testKeys(test, left, right)...)
	}
	return keys, residual
}

// testKeys returns a test as keys, if it is nothing but equalities between the inputs.
func testKeys(test *operators.Scalar, left, right rel) (keys physical.JoinKeys) {
	parts := []*operators.Scalar{test}
	if test.Op.Def() == operators.AndDef && len(test.Args) <= physical.MaxUnknownKeys {
		parts = test.Args
	}
	for _, part := range parts {
		x, y, ok := part.AsJoinKey(left.Cols(), right.Cols())
		if !ok || !part.Op.(*operators.Compare).Op.Strict() {
			return nil
		}
		keys = append(keys, physical.JoinKey{Left: x, Right: y, Nulls: physical.NullsUnknown})
	}
	return keys
}

func hasKey(join operators.JoinLike, left, right rel) bool {
	isKey := func(cond *operators.Scalar) bool {
		_, _, ok := cond.AsJoinKey(left.Cols(), right.Cols())
		return ok
	}
	test := typeOf(join).Test
	return slices.ContainsFunc(join.JoinLikeFields(), isKey) || test != nil && !testKeys(test, left, right).Empty()
}

// hinted reports whether a hint names the method or the sides of a join.
func hinted(c *memo.Context, join rel) bool { return c.Hinted(join) }

// hostHashes reports whether the host has a hash join of some kind. If not, the other methods are offered for any such join.
func hostHashes(c *memo.Context, join operators.JoinLike) bool {
	return (hostBuilds(c, join, physical.Right) || hostBuilds(c, join, physical.Left)) && !c.Discouraged("hashjoin")
}

func hostBuilds(c *memo.Context, join operators.JoinLike, side physical.Side) bool {
	return c.Host().Joins(physical.HashJoinDef, typeOf(join).Kind, side)
}

// buildingOnLeft returns the inputs and the build side of a hash join whose table holds left. For a
// host that builds only on the right, those of an inner join change places.
func buildingOnLeft(c *memo.Context, join operators.JoinLike, left, right rel) (first, second rel, build physical.Side) {
	if join.Def() == operators.InnerJoinDef && !hostBuilds(c, join, physical.Left) {
		return right, left, physical.Right
	}
	return left, right, physical.Left
}

// buildsOnEither reports whether a hash join on these keys can be built on the left.
func buildsOnEither(keys physical.JoinKeys, residual operators.Conds) bool {
	return keys[len(keys)-1].Nulls != physical.NullsUnknown || len(keys) == 1 && residual.Empty()
}

// storedOrderings returns the orders in which a table's rows are stored, as far as they start with cols.
func storedOrderings(table *operators.TableRef, cols operators.ColSet) []operators.Ordering {
	ordered, ok := table.Table.(catalog.Ordered)
	if !ok {
		return nil
	}
	var orderings []operators.Ordering
	for _, ordinals := range ordered.Orderings() {
		var ordering operators.Ordering
		for i := range ordinals {
			col, ok := table.Columns(ordinals[i : i+1])
			if !ok || !col.SubsetOf(cols) {
				break
			}
			ordering = append(ordering, operators.SortKey{Col: col.First()})
		}
		if !ordering.Empty() {
			orderings = append(orderings, ordering)
		}
	}
	return orderings
}

// mayArriveSorted reports whether a table within r is stored or indexed in the order of a column. Sorting
// only in order to merge or to stream never beats hashing, so no other order is worth asking for.
func mayArriveSorted(q *operators.Query, r rel, col operators.ColID) bool {
	for equal := range r.Props().Equal.Of(col).All() {
		info := q.Column(equal)
		if info.Table == nil {
			continue
		}
		if ordered, ok := info.Table.Table.(catalog.Ordered); leadsAnIndex(info) || ok &&
			slices.ContainsFunc(ordered.Orderings(), func(ordinals []int) bool { return ordinals[0] == info.Ordinal }) {
			return true
		}
	}
	return false
}

// mergeKey returns an equality of columns that both inputs may arrive sorted on, as a list of one
// key, and the other conjuncts. With anyOrder, any equality will do.
func mergeKey(q *operators.Query, on operators.Conds, left, right rel, anyOrder bool) (physical.JoinKeys, operators.Conds) {
	for _, cond := range on {
		if _, _, ok := cond.AsEquality(); !ok {
			continue
		}
		x, y, ok := cond.AsJoinKey(left.Cols(), right.Cols())
		if ok && (anyOrder || mayArriveSorted(q, right, y.AsColumn()) && mayArriveSorted(q, left, x.AsColumn())) {
			return physical.JoinKeys{{Left: x, Right: y}}, on.Without(cond)
		}
	}
	return nil, nil
}

// reduced returns the fewest grouping keys that determine the rest, and aggs with the rest
// carried along. Text is costliest to hash, so it is the first to go.
func reduced(c *memo.Context, input rel, keys operators.ColSet, aggs operators.AggCalls) (operators.ColSet, operators.AggCalls) {
	q := c.Query
	if keys.Len() < 2 || !c.Host().HasAggregate(builtin.AnyValue) {
		return keys, aggs
	}
	var costly operators.ColSet
	for col := range keys.All() {
		if !q.Column(col).Type.IsInteger() {
			costly = costly.Add(col)
		}
	}
	fewest := input.Props().Reduce(keys, costly)
	aggs = slices.Clip(aggs)
	for col := range keys.Minus(fewest).All() {
		aggs = append(aggs, operators.AggCall{Col: col, Func: builtin.AnyValue, Args: operators.List[*operators.Scalar]{q.Col(col)}})
	}
	return fewest, aggs
}

// streamOrder returns an order of the keys that the input may arrive in, or none. A host that cannot
// hash has to sort.
func streamOrder(c *memo.Context, input rel, keys operators.ColSet) operators.Ordering {
	for col := range keys.All() {
		if mayArriveSorted(c.Query, input, col) {
			return operators.Ascending(append(operators.ColList{col}, keys.Remove(col).List()...)...)
		}
	}
	if !c.Host().Has(physical.HashAggregateDef) || c.Discouraged("hashagg") {
		return operators.Ascending(keys.List()...)
	}
	return nil
}
