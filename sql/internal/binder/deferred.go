package binder

import (
	"maps"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/parallel"
	"github.com/riffle/riffle/internal/pool"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/diagnose"
)

// deferredTables is what a statement has to do with catalog.Deferred tables.
type deferredTables struct {
	// opened has each one by the name that the catalog knows. Others is for the tables themselves to fill.
	opened, others map[string]catalog.Opened
	groupedByKey   []*operators.TableRef
}

// open returns a table as the statement sees it. All the mentions of one see the same.
func (b *binder) open(name string, table catalog.Table) catalog.Table {
	deferred, ok := table.(catalog.Deferred)
	if !ok {
		return table
	}
	d := &b.deferred
	if d.opened == nil {
		d.opened, d.others = map[string]catalog.Opened{}, map[string]catalog.Opened{}
	}
	if d.opened[name] == nil {
		opened, err := deferred.Open(b.ctx, d.others)
		diagnose.Check(err)
		d.opened[name] = opened
	}
	return d.opened[name]
}

// prepareDeferred tells each opened table what the bound query does with it.
func (b *binder) prepareDeferred() {
	d := &b.deferred
	if d.opened == nil {
		return
	}
	estimated, compares := estimatedColumns(b.q.Root)
	uses := map[string]catalog.Use{}
	for _, mention := range b.q.Tables() {
		if _, ok := mention.Table.(catalog.Opened); !ok {
			continue
		}
		schema := mention.Table.Schema()
		use := uses[schema.Name]
		use.Compares, use.GroupsByKey = compares, use.GroupsByKey || slices.Contains(d.groupedByKey, mention)
		for ordinal := range schema.Columns {
			if cols, ok := mention.Columns([]int{ordinal}); ok {
				use.Read = append(use.Read, ordinal)
				if cols.SubsetOf(estimated) {
					use.Estimated = append(use.Estimated, ordinal)
				}
			}
		}
		use.Read, use.Estimated = slices.Compact(slices.Sorted(slices.Values(use.Read))), slices.Compact(slices.Sorted(slices.Values(use.Estimated)))
		uses[schema.Name] = use
	}
	names := slices.Sorted(maps.Keys(d.opened))
	diagnose.Check(parallel.Each(b.ctx, pool.From(b.ctx).Threads(), len(names), func(i int) error { return d.opened[names[i]].Prepare(b.ctx, uses) }))
}

// estimatedColumns returns the columns that a plan tests, joins or groups by, with those that they are computed from.
// It also reports whether the plan does more than filter, compute, sort, limit or total the rows of one table.
func estimatedColumns(root *operators.Node) (estimated operators.ColSet, compares bool) {
	from := map[operators.ColID]operators.ColSet{}
	for stack := []*operators.Node{root}; len(stack) > 0; {
		node := stack[len(stack)-1]
		stack = append(stack[:len(stack)-1], node.Inputs...)
		switch op := node.Op.(type) {
		case *operators.Scan, *operators.Output, *operators.Limit:
		case *operators.Filter:
			estimated = estimated.Union(op.Conds.Cols())
		case *operators.Project:
			for _, item := range op.Items {
				from[item.Col] = item.Expr.Cols()
			}
		case *operators.Aggregate:
			estimated, compares = estimated.Union(op.Keys), compares || !op.Keys.Empty()
			for _, call := range op.Aggs {
				from[call.Col] = operators.AggCalls{call}.Usage().Reads
			}
		default:
			estimated, compares = estimated.Union(operators.UsageOf(op).Reads), true
		}
	}
	for pending := estimated.List(); len(pending) > 0; {
		more := from[pending[0]].Minus(estimated)
		estimated, pending = estimated.Union(more), append(pending[1:], more.List()...)
	}
	return estimated, compares
}
