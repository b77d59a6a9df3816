package transforms

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/internal/access"
	"github.com/riffle/riffle/internal/keyrange"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/transforms/internal/plan"
	"github.com/riffle/riffle/transforms/toolkit"
)

func repeatable(r rel) bool { return plan.Repeatable(r) }

// isIndexed reports whether a column is in an ordered index that the host can read.
func isIndexed(c *memo.Context, col operators.ColID) bool {
	info := c.Query.Column(col)
	return info.Table != nil && c.Host().Has(physical.IndexScanDef) && slices.ContainsFunc(keyrange.IndexesOf(info.Table), func(index *catalog.Index) bool {
		return slices.ContainsFunc(index.Columns, func(column catalog.IndexColumn) bool { return column.Column == info.Ordinal })
	})
}

// extremeOrder returns the order whose first row has the min or the max of a column, or nil for any other call.
func extremeOrder(call operators.AggCall, input rel) operators.Ordering {
	if call.Func != builtin.Min && call.Func != builtin.Max || call.Filter != nil {
		return nil
	}
	col := call.Args[0].AsColumn()
	if !input.Cols().Contains(col) {
		return nil
	}
	return operators.Ordering{{Col: col, Descending: call.Func == builtin.Max}}
}

func allExtremes(c *memo.Context, aggs operators.AggCalls, input rel) bool {
	return !slices.ContainsFunc(aggs, func(call operators.AggCall) bool {
		ordering := extremeOrder(call, input)
		return ordering.Empty() || !isIndexed(c, ordering[0].Col)
	})
}

// eachAlone returns the one row of aggregates without keys, each computed from a copy of the input.
func eachAlone(c *memo.Context, aggs operators.AggCalls, input rel) (row rel) {
	for _, call := range aggs {
		twin, toTwin := plan.Copy(c, input)
		call.Args = call.Args.Rewrite(toTwin)
		alone := c.Build(&operators.Aggregate{Aggs: operators.AggCalls{call}}, twin)
		if row != nil {
			alone = c.Build(&operators.InnerJoin{}, row, alone)
		}
		row = alone
	}
	return row
}

// indexedBranches finds a safe OR whose every branch some index or key of a table serves, but no one
// serves all. It returns that conjunct, the OR of the branches for one index and the OR of the rest, or nils.
func indexedBranches(c *memo.Context, table rel, conds operators.Conds) (cond, first, rest scalar) {
	for _, cond := range conds {
		if cond.Op.Def() != operators.OrDef || !cond.Safe() {
			continue
		}
		var most []scalar
		served := map[scalar]bool{}
		for _, serves := range accessPaths(c, table, conds.Without(cond)) {
			branches := slices.DeleteFunc(slices.Clone(cond.Args), func(branch scalar) bool { return !serves(branch) })
			for _, branch := range branches {
				served[branch] = true
			}
			if len(branches) > len(most) {
				most = branches
			}
		}
		others := slices.DeleteFunc(slices.Clone(cond.Args), func(branch scalar) bool { return slices.Contains(most, branch) })
		if len(others) > 0 && !slices.ContainsFunc(others, func(branch scalar) bool { return !served[branch] }) {
			return cond, c.Simplify(c.Query.Or(most...)), c.Simplify(c.Query.Or(others...))
		}
	}
	return nil, nil, nil
}

// accessPaths returns a test for each index and each lookup key of a table: whether a predicate
// lets it read less than it does for some conjuncts alone.
func accessPaths(c *memo.Context, table rel, conds operators.Conds) (paths []func(scalar) bool) {
	q, ref := c.Query, table.Normal().Op.(*operators.Scan).Table
	for _, index := range keyrange.IndexesOf(ref) {
		alone := len(keyrange.Of(q, ref, index, conds).Keyed)
		paths = append(paths, func(s scalar) bool { return len(keyrange.Of(q, ref, index, conds.With(s)).Keyed) > alone })
	}
	source := access.Of(table)
	if source == nil {
		return paths
	}
	covers := func(key []int, conds operators.Conds) bool {
		source.Conds = conds
		return slices.ContainsFunc(source.Keys(access.ColumnsOf(source.ListedParts())), func(found []int) bool { return slices.Equal(found, key) })
	}
	for _, key := range source.Access.Keys {
		if !covers(key, conds) {
			paths = append(paths, func(s scalar) bool { return covers(key, conds.With(s)) })
		}
	}
	return paths
}

// leaders caches the indexed columns with which the orderings of a query's limits start.
var leaders memo.State[*operators.ColSet]

// limitLeaders returns those of a relation's columns.
func limitLeaders(c *memo.Context, r rel) (cols []scalar) {
	known := leaders.Of(r)
	if *known == nil {
		*known = new(leadersIn(c, c.Query.Root))
	}
	for col := range (*known).Intersect(r.Cols()).All() {
		cols = append(cols, c.Query.Col(col))
	}
	return cols
}

func leadersIn(c *memo.Context, node *operators.Node) (cols operators.ColSet) {
	limit, ok := node.Op.(*operators.Limit)
	if ok && limit.Count != operators.NoLimit && !limit.Ordering.Empty() && isIndexed(c, limit.Ordering[0].Col) {
		cols = cols.Add(limit.Ordering[0].Col)
	}
	for _, input := range node.Inputs {
		cols = cols.Union(leadersIn(c, input))
	}
	return cols
}

// drivenBy returns a block of three or more inner joins in a left-deep order, from the relation that has a
// column. Next comes the linked relation that leaves the fewest rows. It returns nil if there is no such order.
func drivenBy(c *memo.Context, join rel, col operators.ColID) rel {
	graph := toolkit.ReadJoins(join)
	left := graph.Relations
	at := slices.IndexFunc(left, func(r rel) bool { return r.Cols().Contains(col) })
	if len(left) < 3 || !graph.Others.Safe() {
		return nil
	}
	driven, pending := left[at], graph.Others
	for left = slices.Delete(left, at, at+1); len(left) > 0; left = slices.Delete(left, at, at+1) {
		var best rel
		for i, next := range left {
			cols := driven.Cols().Union(next.Cols())
			ready, _ := pending.Split(func(cond scalar) bool { return cond.Cols().SubsetOf(cols) })
			on := graph.Equalities(driven, next).And(ready)
			if on.Empty() {
				continue
			}
			if joined := c.Sketch(&operators.InnerJoin{On: on}, driven, next); best == nil || joined.Rows() < best.Rows() {
				best, at = joined, i
			}
		}
		if best == nil {
			return nil
		}
		driven = c.Build(best.Normal().Op, driven, left[at])
		_, pending = pending.Split(best.Normal().Op.(*operators.InnerJoin).On.Contains)
	}
	return driven
}
