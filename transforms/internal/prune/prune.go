// Package prune removes from a plan the columns that nothing above them reads.
package prune

import (
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/internal/plan"
)

// To returns g without the work that the needed columns do not depend on. It may have more columns than those.
func To(c *memo.Context, g *memo.Group, needed operators.ColSet) *memo.Group {
	p := pruner{Context: c}
	return p.prune(g, needed)
}

type pruner struct {
	*memo.Context
	// read holds the columns of shared subplans that the consumers met so far need.
	read operators.ColSet
}

func (p *pruner) prune(g *memo.Group, needed operators.ColSet) *memo.Group {
	needed = needed.Intersect(g.Cols())
	g = p.offerTrim(g, needed)
	e := g.Normal()
	op, known := p.narrow(e.Op, needed)
	needed = needed.Union(operators.UsageOf(op).Reads)
	inputs := make([]*memo.Group, len(e.Inputs))
	switch op.(type) {
	case *operators.CTEAnchor:
		inputs[1] = p.prune(e.Inputs[1], needed)
		inputs[0] = p.prune(e.Inputs[0], p.read)
	default:
		for i, input := range e.Inputs {
			if !known {
				needed = input.Cols()
			}
			inputs[i] = p.prune(input, needed)
		}
	}
	return plan.Rebuild(p.Context, g, op, inputs...)
}

// offerTrim lets the rules on Trim rewrite a join, knowing what is needed of it.
func (p *pruner) offerTrim(g *memo.Group, needed operators.ColSet) *memo.Group {
	for {
		if _, ok := g.Normal().Op.(operators.JoinLike); !ok || needed == g.Cols() {
			return g
		}
		result := p.Rewrite(&operators.Trim{Cols: needed}, g)
		if result == nil {
			return g
		}
		g = result
	}
}

// keep returns the items that are needed, or the same list when all are.
func keep[T operators.Field[T]](items operators.List[T], needed operators.ColSet, col func(T) operators.ColID) (operators.List[T], bool) {
	unneeded := func(item T) bool { return !needed.Contains(col(item)) }
	if !slices.ContainsFunc(items, unneeded) {
		return items, false
	}
	return slices.DeleteFunc(slices.Clone(items), unneeded), true
}

func aggColumn(agg operators.AggCall) operators.ColID { return agg.Col }

// narrow returns op defining only needed columns. It reports false for an operator that it does
// not know, which may depend on columns that it does not mention.
func (p *pruner) narrow(op operators.Operator, needed operators.ColSet) (operators.Operator, bool) {
	switch old := op.(type) {
	case *operators.Scan:
		if old.Cols != needed {
			op = &operators.Scan{Table: old.Table, Cols: needed}
		}
	case *operators.Project:
		if items, fewer := keep(old.Items, needed, func(item operators.Projection) operators.ColID { return item.Col }); fewer {
			op = &operators.Project{Items: items}
		}
	case *operators.Aggregate:
		if aggs, fewer := keep(old.Aggs, needed, aggColumn); fewer {
			op = &operators.Aggregate{Keys: old.Keys, Aggs: aggs}
		}
	case *operators.GroupingSets:
		if aggs, fewer := keep(old.Aggs, needed, aggColumn); fewer {
			op = &operators.GroupingSets{Grouping: old.Grouping, Aggs: aggs}
		}
	case *operators.Window:
		if calls, fewer := keep(old.Calls, needed, func(call operators.WindowCall) operators.ColID { return call.Call.Col }); fewer {
			op = &operators.Window{Partition: old.Partition, Ordering: old.Ordering, Calls: calls}
		}
	case *operators.Values:
		if needed.Len() < len(old.Cols) {
			op = &operators.Values{Cols: pick(old.Cols, old.Cols, needed), Rows: pickEach(old.Rows, old.Cols, needed)}
		}
	case *operators.UnionAll:
		if needed.Len() < len(old.Cols) {
			op = &operators.UnionAll{Cols: pick(old.Cols, old.Cols, needed), Sources: pickEach(old.Sources, old.Cols, needed)}
		}
	case *operators.CTEConsumer:
		sources := pick(old.Sources, old.Cols, needed)
		if p.read = p.read.Union(sources.Set()); len(sources) < len(old.Sources) {
			op = &operators.CTEConsumer{ID: old.ID, Cols: pick(old.Cols, old.Cols, needed), Sources: sources}
		}
	case *operators.Filter, *operators.Limit, *operators.CTEAnchor, *operators.CTEProducer, *operators.PartialAggregate, operators.JoinLike:
	default:
		return op, false
	}
	return op, true
}

// pick returns the items whose column, in the same position of cols, is needed.
func pick[S ~[]T, T any](items S, cols operators.ColList, needed operators.ColSet) S {
	var kept S
	for i, item := range items {
		if needed.Contains(cols[i]) {
			kept = append(kept, item)
		}
	}
	return kept
}

func pickEach[L ~[]S, S ~[]T, T any](lists L, cols operators.ColList, needed operators.ColSet) L {
	kept := make(L, len(lists))
	for i, items := range lists {
		kept[i] = pick(items, cols, needed)
	}
	return kept
}
