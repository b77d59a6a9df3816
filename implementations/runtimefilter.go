package implementations

import (
	"slices"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// PlaceRuntimeFilters has each hash join tell the scans below its probe side which keys it holds,
// wherever a row without a match can be dropped early, and each top-N tell those below it the worst
// first key that it could still keep. It returns the number of filters placed.
func PlaceRuntimeFilters(plan *operators.Plan) int {
	var p placer
	p.visit(plan.Root)
	return p.placed
}

type placer struct{ placed int }

func (p *placer) visit(node *operators.PlanNode) {
	for _, input := range node.Inputs {
		p.visit(input)
	}
	switch op := node.Op.(type) {
	case *physical.HashJoin:
		filtering := *op
		filtering.Filters, node.Op = p.belowJoin(node, op), &filtering
	case *physical.GroupJoin:
		filtering := *op
		filtering.Filters, node.Op = p.belowJoin(node, op.HashJoin()), &filtering
	case *physical.TopN:
		if len(op.Ordering) > 0 && sink(node.Inputs[0], operators.Cols(op.Ordering[0].Col), descent{id: p.placed, keepsNulls: true}) {
			filtering := *op
			filtering.Filters, node.Op = physical.RuntimeFilters{{ID: p.placed}}, &filtering
			p.placed++
		}
	}
}

func (p *placer) belowJoin(node *operators.PlanNode, join *physical.HashJoin) (filters physical.RuntimeFilters) {
	if !join.DropsUnmatchedProbes() {
		return nil
	}
	// The residual sees only rows whose keys match, and the filter leaves those as they are.
	probeSide, fragile := physical.Right-join.Build, join.Keys.Usage().CanFail
	for i, key := range join.Keys {
		col := key.Of(probeSide).AsColumn()
		if key.Nulls == physical.NullsDiffer && col != 0 && sink(node.Inputs[probeSide], operators.Cols(col), descent{id: p.placed, fragile: fragile}) {
			filters = append(filters, physical.RuntimeFilter{ID: p.placed, Key: i})
			p.placed++
		}
	}
	return filters
}

// descent is a filter on its way down. A scan may apply it to some rows and not to others, so
// operators on the way may give wrong rows, though only ones that the filter's source then drops.
type descent struct {
	id int
	// fragile says that something on the way can fail, and so must not be given a row that it would not otherwise see.
	fragile bool
	// keepsNulls says that the filter's source may keep a row whose value is NULL.
	keepsNulls bool
}

// sink gives a filter to the scans that node's columns cols, which are all equal, come from. It
// reports whether it reached any.
func sink(node *operators.PlanNode, cols operators.ColSet, d descent) (reached bool) {
	// Part of a group or a partition has results that the whole would not.
	mayFold := !d.fragile
	d.fragile = d.fragile || operators.UsageOf(node.Op).CanFail
	into := func(input int, cols operators.ColSet) {
		if cols = cols.Intersect(node.Inputs[input].Cols); !cols.Empty() {
			reached = sink(node.Inputs[input], cols, d) || reached
		}
	}
	intoJoin := func(join physical.Join, cols operators.ColSet) {
		if kind := join.JoinFields().Kind; kind != operators.Full {
			left, right := throughJoin(join, cols, node.Inputs[0].Cols, d.keepsNulls)
			into(0, left)
			if !d.fragile || kind == operators.Inner || kind == operators.Semi {
				into(1, right)
			}
		}
	}
	switch op := node.Op.(type) {
	case *physical.Scan:
		filtered := *op
		filtered.Filters = append(slices.Clip(op.Filters), physical.RuntimeFilter{ID: d.id, Col: cols.First()})
		node.Op = &filtered
		return true
	case *physical.Filter, *physical.Sort, *physical.LookupJoin:
		into(0, cols)
	case *physical.Project:
		for _, item := range op.Items {
			if source := item.Expr.AsColumn(); cols.Contains(item.Col) && source != 0 {
				cols = cols.Add(source)
			}
		}
		into(0, cols)
	case *physical.HashAggregate, *physical.StreamAggregate, *physical.PartialAggregate:
		// The only input columns that an aggregate gives are those that its groups agree on.
		if mayFold {
			into(0, cols)
		}
	case *physical.GroupJoin:
		if mayFold {
			intoJoin(op.HashJoin(), carriedFrom(op, cols, node.Inputs))
		}
	case *physical.Window:
		if mayFold {
			into(0, cols.Intersect(op.Partition))
		}
	case *physical.PartitionTopN:
		if !d.fragile {
			into(0, cols.Intersect(op.Partition))
		}
	case *physical.CTEAnchor:
		into(1, cols)
	case *physical.UnionAll:
		at := slices.Index(op.Cols, cols.First())
		for i, sources := range op.Sources {
			into(i, operators.Cols(sources[at]))
		}
	case physical.Join:
		intoJoin(op, cols)
	}
	return reached
}

// carriedFrom returns the input columns that some of a groupjoin's columns equal. Each row of the
// build side is a group, so any value of one of its columns is the value.
func carriedFrom(op *physical.GroupJoin, cols operators.ColSet, inputs []*operators.PlanNode) operators.ColSet {
	for _, call := range op.Aggs {
		if cols.Contains(call.Col) && call.Func == builtin.AnyValue && call.Filter == nil && inputs[op.Build].Cols.Contains(call.Args[0].AsColumn()) {
			cols = cols.Add(call.Args[0].AsColumn())
		}
	}
	return cols.Intersect(inputs[0].Cols.Union(inputs[1].Cols))
}

// throughJoin returns the columns of each input that can be filtered in place of a join's cols.
// Dropping a right row may turn a match into a padded row, whose NULL the filter's source must then drop.
func throughJoin(join physical.Join, cols, leftCols operators.ColSet, keepsNulls bool) (left, right operators.ColSet) {
	var keys physical.JoinKeys
	switch join := join.(type) {
	case *physical.HashJoin:
		keys = join.Keys
	case *physical.MergeJoin:
		keys = join.Keys
	}
	kind := join.JoinFields().Kind
	if left = cols.Intersect(leftCols); kind == operators.Inner || kind == operators.Left && !keepsNulls {
		right = cols.Minus(leftCols)
	}
	for _, key := range keys {
		switch x, y := key.Left.AsColumn(), key.Right.AsColumn(); {
		case key.Nulls != physical.NullsDiffer || x == 0 || y == 0:
		case left.Contains(x):
			right = right.Add(y)
		case right.Contains(y) && kind == operators.Inner:
			left = left.Add(x)
		}
	}
	return left, right
}
