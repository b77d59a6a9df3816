package implementations

import (
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/search"
)

// Requirements says which orders the built-in physical operators need and give.
func Requirements() map[*operators.Def]search.RequireFunc {
	return map[*operators.Def]search.RequireFunc{
		physical.ScanDef:            ordered(scanOrder),
		physical.SeriesDef:          ordered(seriesOrder),
		physical.FilterDef:          ordered(keepsOrder),
		physical.ProjectDef:         ordered(projectOrder),
		physical.IndexScanDef:       ordered(indexOrder),
		physical.IndexJoinDef:       ordered(keepsOrder),
		physical.LookupJoinDef:      ordered(lookupOrder),
		physical.HashJoinDef:        ordered(joinOrder),
		physical.NestedLoopJoinDef:  ordered(joinOrder),
		physical.RangeJoinDef:       ordered(joinOrder),
		physical.TopNJoinDef:        ordered(joinOrder),
		physical.IntersectJoinDef:   ordered(keepsOrder),
		physical.MergeJoinDef:       ordered(mergeOrder),
		physical.StreamAggregateDef: ordered(streamedOrder),
		physical.SortDef:            ordered(sortedOrder),
		physical.TopNDef:            ordered(sortedOrder),
		physical.LimitDef:           ordered(demandedOrder),
		physical.OutputDef:          ordered(demandedOrder),
		physical.CTEAnchorDef:       ordered(anchorOrder),
	}
}

type orderFunc func(e *memo.Expr, wanted operators.Ordering) (inputs []operators.Required, ok bool)

// ordered adapts an operator that provides no property but an ordering.
func ordered(require orderFunc) search.RequireFunc {
	return func(e *memo.Expr, required operators.Required) ([]operators.Required, bool) {
		wanted, others := operators.Extract[operators.Ordering](required)
		if len(others) > 0 {
			return nil, false
		}
		return require(e, wanted)
	}
}

// from asks one input for an ordering, less the columns that cannot break a tie there.
func from(e *memo.Expr, input int, ordering operators.Ordering) []operators.Required {
	if ordering.Empty() {
		return nil
	}
	inputs := make([]operators.Required, len(e.Inputs))
	inputs[input] = ordering.Simplify(e.Inputs[input].Props()).Required()
	return inputs
}

func scanOrder(e *memo.Expr, wanted operators.Ordering) ([]operators.Required, bool) {
	scan := e.Op.(*physical.Scan)
	return nil, wanted.Empty() || slices.ContainsFunc(storedOrderings(scan.Table, scan.Cols), func(stored operators.Ordering) bool {
		return stored.Satisfies(wanted, e.Group().Props())
	})
}

func seriesOrder(e *memo.Expr, wanted operators.Ordering) ([]operators.Required, bool) {
	series := e.Op.(*physical.Series)
	given := operators.Ordering{{Col: series.Cols[0], Descending: series.Step < 0, NullsFirst: series.Step < 0}}
	return nil, wanted.Empty() || given.Satisfies(wanted, e.Group().Props())
}

// keepsOrder is for an operator that keeps the order of its first input.
func keepsOrder(e *memo.Expr, wanted operators.Ordering) ([]operators.Required, bool) {
	if wanted.Empty() {
		return nil, true
	}
	below, ok := wanted.Over(e.Inputs[0].Cols(), e.Group().Props().Equal)
	return from(e, 0, below), ok
}

// projectOrder also meets an order on computed columns that preserve the order of their sources.
func projectOrder(e *memo.Expr, wanted operators.Ordering) ([]operators.Required, bool) {
	if inputs, ok := keepsOrder(e, wanted); ok {
		return inputs, true
	}
	below := wanted.Beneath(e.Op.(*physical.Project).Items)
	return from(e, 0, below), below != nil
}

func joinOrder(e *memo.Expr, wanted operators.Ordering) ([]operators.Required, bool) {
	if kind, build, _ := physical.JoinOf(e.Op); kind == operators.Full || build == physical.Left {
		return nil, wanted.Empty()
	}
	return keepsOrder(e, wanted)
}

func lookupOrder(e *memo.Expr, wanted operators.Ordering) ([]operators.Required, bool) {
	if e.Op.(*physical.LookupJoin).Ordered {
		return keepsOrder(e, wanted)
	}
	return nil, wanted.Empty()
}

func mergeOrder(e *memo.Expr, wanted operators.Ordering) ([]operators.Required, bool) {
	var left, right operators.Ordering
	for _, key := range e.Op.(*physical.MergeJoin).Keys {
		left = append(left, operators.SortKey{Col: key.Left.AsColumn()})
		right = append(right, operators.SortKey{Col: key.Right.AsColumn()})
	}
	inputs := from(e, 0, left)
	inputs[1] = from(e, 1, right)[1]
	return inputs, left.Satisfies(wanted, e.Group().Props())
}

func streamedOrder(e *memo.Expr, wanted operators.Ordering) ([]operators.Required, bool) {
	keys := e.Op.(*physical.StreamAggregate).Keys
	return from(e, 0, keys), keys.Satisfies(wanted, e.Group().Props())
}

func orderingOf(op operators.Operator) operators.Ordering {
	switch op := op.(type) {
	case *physical.Sort:
		return op.Ordering
	case *physical.TopN:
		return op.Ordering
	case *physical.Limit:
		return op.Ordering
	default:
		return op.(*physical.Output).Ordering
	}
}

// sortedOrder is for an operator that sorts by itself.
func sortedOrder(e *memo.Expr, wanted operators.Ordering) ([]operators.Required, bool) {
	return nil, orderingOf(e.Op).Satisfies(wanted, e.Group().Props())
}

// demandedOrder is for an operator that needs its input in its ordering, and keeps it.
func demandedOrder(e *memo.Expr, wanted operators.Ordering) ([]operators.Required, bool) {
	ordering := orderingOf(e.Op)
	return from(e, 0, ordering), ordering.Satisfies(wanted, e.Group().Props())
}

func anchorOrder(e *memo.Expr, wanted operators.Ordering) ([]operators.Required, bool) {
	return from(e, 1, wanted), true
}
