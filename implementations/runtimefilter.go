package implementations

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// PlaceRuntimeFilters has each hash join tell the scans below its probe side which keys it holds,
// wherever a row without a match can be dropped early. It returns the number of filters placed.
func PlaceRuntimeFilters(plan *operators.Plan) int {
	placed := 0
	var visit func(node *operators.PlanNode)
	visit = func(node *operators.PlanNode) {
		for _, input := range node.Inputs {
			visit(input)
		}
		join, ok := node.Op.(*physical.HashJoin)
		if !ok || !dropsUnmatchedProbes(join) {
			return
		}
		filtering, probeSide := *join, physical.Right-join.Build
		for i, key := range join.Keys {
			col := key.Of(probeSide).AsColumn()
			if key.Nulls == physical.NullsDiffer && col != 0 && sink(node.Inputs[probeSide], operators.Cols(col), placed, operators.UsageOf(join).CanFail) {
				filtering.Filters = append(filtering.Filters, physical.RuntimeFilter{ID: placed, Key: i})
				placed++
			}
		}
		node.Op = &filtering
	}
	visit(plan.Root)
	return placed
}

// dropsUnmatchedProbes reports whether a probing row with no match has no effect on the result.
func dropsUnmatchedProbes(join *physical.HashJoin) bool {
	if join.Build == physical.Left {
		return join.Join.Kind != operators.Full
	}
	return join.Join.Kind == operators.Inner || join.Join.Kind == operators.Semi
}

// sink gives a filter to the scans that node's columns cols, which are all equal, come from. It
// reports whether it reached any. Fragile says that something on the way there can fail, and so
// must not be given a row that it would not otherwise see.
func sink(node *operators.PlanNode, cols operators.ColSet, id int, fragile bool) (reached bool) {
	fragile = fragile || operators.UsageOf(node.Op).CanFail
	into := func(input int, cols operators.ColSet) {
		if cols = cols.Intersect(node.Inputs[input].Cols); !cols.Empty() {
			reached = sink(node.Inputs[input], cols, id, fragile) || reached
		}
	}
	switch op := node.Op.(type) {
	case *physical.Scan:
		filtered := *op
		filtered.Filters = append(slices.Clip(op.Filters), physical.RuntimeFilter{ID: id, Col: cols.First()})
		node.Op = &filtered
		return true
	case *physical.Filter, *physical.Sort:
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
		into(0, cols)
	case *physical.Window:
		into(0, cols.Intersect(op.Partition))
	case *physical.CTEAnchor:
		into(1, cols)
	case *physical.UnionAll:
		at := slices.Index(op.Cols, cols.First())
		for i, sources := range op.Sources {
			into(i, operators.Cols(sources[at]))
		}
	case physical.Join:
		if kind := op.JoinFields().Kind; kind != operators.Full {
			left, right := throughJoin(op, cols, node.Inputs[0].Cols)
			into(0, left)
			if !fragile || kind == operators.Inner || kind == operators.Semi {
				into(1, right)
			}
		}
	}
	return reached
}

// throughJoin returns the columns of each input that can be filtered in place of a join's cols.
// Dropping a right row may turn a match into a padded row, whose NULL the filter's join then drops.
func throughJoin(join physical.Join, cols, leftCols operators.ColSet) (left, right operators.ColSet) {
	var keys physical.JoinKeys
	switch join := join.(type) {
	case *physical.HashJoin:
		keys = join.Keys
	case *physical.MergeJoin:
		keys = join.Keys
	}
	kind := join.JoinFields().Kind
	if left = cols.Intersect(leftCols); kind == operators.Inner || kind == operators.Left {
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
