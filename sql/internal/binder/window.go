package binder

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/limits"
	"github.com/riffle/riffle/types"
)

// window gathers a block's calls over one partitioning and order.
type window struct {
	partition, keys operators.List[*operators.Scalar]
	// directions holds a SortKey, with no column yet, for each of keys.
	directions operators.Ordering
	calls      operators.WindowCalls
	// positional marks a window with no ORDER BY whose calls count rows. It follows its input's order.
	positional bool
}

func (k *block) windowCalls() int {
	n := 0
	for _, w := range k.windows {
		n += len(w.calls)
	}
	return n
}

func windowFunc(name string) (operators.WindowFunc, bool) {
	for f := operators.RowNumber; f <= operators.NthValue; f++ {
		if f.String() == name {
			return f, true
		}
	}
	return operators.WindowAggregate, false
}

// defaultFrame runs from the start of the partition to the last peer of the current row.
func defaultFrame() operators.Frame {
	return operators.Frame{End: operators.Bound{Kind: operators.CurrentRow}}
}

func (b *binder) windowCall(e *ast.Call) operand {
	here := b.block
	if !here.clause.allowsWindows() {
		panic(diagnose.At(e.Pos(), diagnose.WindowingError, "window functions are not allowed in %s", here.clause).
			Hint("compute it in a subquery, and use its column"))
	}
	outerClause, guards, firstStep := here.clause, here.guards, len(here.steps)
	here.clause, here.guards = inWindow, nil
	call, result := b.windowFunction(e)
	definition := b.resolveWindow(e.Over, here.namedWindows)
	w := &window{}
	for _, e := range definition.Partition {
		w.partition = append(w.partition, b.scalar(b.expr(e)))
	}
	for _, item := range definition.OrderBy {
		w.keys = append(w.keys, b.scalar(b.expr(item.Expr)))
		w.directions = append(w.directions, operators.SortKey{Descending: item.Descending, NullsFirst: item.NullsFirst})
	}
	call.Frame = b.frame(definition.Frame, w)
	w.positional = w.keys == nil && countsRows(call)
	here.clause, here.guards = outerClause, guards
	here.beforeWindows = append(here.beforeWindows, b.takeSteps(firstStep)...)
	return computed(b.q.Col(b.addWindowCall(w, call, e, result)), e.Pos())
}

// countsRows reports whether a call depends on the positions of rows, and not on which are peers.
func countsRows(call operators.WindowCall) bool {
	switch call.Func {
	case operators.RowNumber, operators.Ntile, operators.Lag, operators.Lead:
		return true
	case operators.Rank, operators.DenseRank, operators.PercentRank, operators.CumeDist:
		return false
	default:
		return call.Frame.Unit == operators.FrameRows
	}
}

// addWindowCall returns a call's column, sharing windows and calls that are equal.
func (b *binder) addWindowCall(w *window, call operators.WindowCall, e *ast.Call, result types.Type) operators.ColID {
	same := slices.IndexFunc(b.block.windows, func(other *window) bool {
		return w.positional == other.positional && w.partition.Equal(other.partition) &&
			w.keys.Equal(other.keys) && w.directions.Equal(other.directions)
	})
	if same >= 0 {
		w = b.block.windows[same]
	} else if b.block.windows = append(b.block.windows, w); len(b.block.windows) > limits.JoinTables {
		panic(diagnose.PastLimit(e.Pos(), limits.JoinTables, "different windows in one SELECT"))
	}
	for _, other := range w.calls {
		call.Call.Col = other.Call.Col
		if call.Equal(other) {
			return other.Call.Col
		}
	}
	call.Call.Col = b.resultColumn(e.Name, call.Call, result)
	w.calls = append(w.calls, call)
	return call.Call.Col
}

// windowFunction binds the function and arguments of a call with OVER.
func (b *binder) windowFunction(e *ast.Call) (operators.WindowCall, types.Type) {
	if e.OrderBy != nil {
		panic(diagnose.Unsupported(e.Pos(), "ORDER BY or WITHIN GROUP on a call with OVER"))
	}
	if aggregate := b.functions.Aggregate(e.Name); aggregate != nil {
		if e.Distinct {
			panic(diagnose.Unsupported(e.Pos(), "DISTINCT in a window function"))
		}
		call, result := b.aggregateCall(e, aggregate)
		return operators.WindowCall{Call: call}, result
	}
	function, ok := windowFunc(e.Name)
	switch {
	case !ok:
		panic(b.notAggregate(e, "OVER"))
	case e.Distinct || e.Filter != nil:
		panic(b.notAggregate(e, "DISTINCT or FILTER"))
	}
	args := b.exprs(e.Args)
	if function == operators.Lag || function == operators.Lead {
		if len(args) == 1 {
			args = append(args, integer(1, e.Pos()))
		}
		if len(args) == 2 {
			args = append(args, literal(types.Null, types.Unknown, e.Pos()))
		}
	}
	signature, ok := b.windowSignature(function, args)
	scalars, result := b.resolve(e.Name, func([]types.Type) (catalog.Signature, bool) { return signature, ok }, args, e.Pos())
	return operators.WindowCall{Func: function, Call: operators.AggCall{Args: scalars}}, result
}

func (b *binder) windowSignature(function operators.WindowFunc, args []operand) (catalog.Signature, bool) {
	isCount := func(i int) bool {
		return i < len(args) && (args[i].typ.IsInteger() || isWholeDecimal(args[i].typ) || args[i].typ == types.Unknown)
	}
	switch function {
	case operators.RowNumber, operators.Rank, operators.DenseRank:
		return catalog.Signature{Result: types.Int64}, true
	case operators.PercentRank, operators.CumeDist:
		return catalog.Signature{Result: types.Float64}, true
	case operators.Ntile:
		return catalog.Signature{Params: []types.Type{types.Int64}, Result: types.Int32}, isCount(0)
	case operators.Lag, operators.Lead:
		if len(args) != 3 {
			return catalog.Signature{}, false
		}
		value := b.exactCommonType(function.String(), []operand{args[0], args[2]})
		return catalog.Signature{Params: []types.Type{value, types.Int64, value}, Result: value}, isCount(1)
	default:
		if len(args) == 0 {
			return catalog.Signature{}, false
		}
		value := b.ownType(args[0])
		if function == operators.NthValue {
			return catalog.Signature{Params: []types.Type{value, types.Int64}, Result: value}, isCount(1)
		}
		return catalog.Signature{Params: []types.Type{value}, Result: value}, true
	}
}

// applyWindows puts the block's windows over input, whose rows have the given order.
func (b *binder) applyWindows(input *operators.Node, inputOrder operators.Ordering) *operators.Node {
	var p projector
	ops := make([]*operators.Window, len(b.block.windows))
	for i, w := range b.block.windows {
		ops[i] = (&operators.Window{Calls: w.calls})
		if w.positional {
			ops[i].Ordering = inputOrder
		}
		for _, s := range w.partition {
			ops[i].Partition = ops[i].Partition.Add(b.project(&p, s, "partition"))
		}
		for j, key := range w.directions {
			key.Col = b.project(&p, w.keys[j], "order")
			ops[i].Ordering = appendKey(ops[i].Ordering, key)
		}
	}
	input = p.over(applySteps(input, b.block.beforeWindows))
	for _, op := range ops {
		input = operators.NewNode(op, input)
	}
	return input
}

// numberRows adds a column that is the row_number or the rank of each row.
func (b *binder) numberRows(input *operators.Node, function operators.WindowFunc, partition operators.ColSet, ordering operators.Ordering) (*operators.Node, *operators.Scalar) {
	col := b.q.NewColumn(function.String(), types.Int64)
	calls := operators.WindowCalls{{Func: function, Call: operators.AggCall{Col: col}, Frame: defaultFrame()}}
	return operators.NewNode(&operators.Window{Partition: partition, Ordering: ordering, Calls: calls}, input), b.q.Col(col)
}
