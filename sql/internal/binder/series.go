package binder

import (
	"cmp"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/types"
)

const (
	// seriesBase is the most rows in one Values of an integer series. A longer series is a cross
	// join of such lists, like the digits of a number.
	seriesBase = 256
	// maxTimeSeries bounds a series of timestamps, which is listed in full.
	maxTimeSeries = 200_000
	maxSeries     = 1 << 48
)

// tableFunction binds generate_series, the one function that gives rows.
func (b *binder) tableFunction(call *ast.TableFunction) rowset {
	if call.Text != "generate_series" {
		panic(diagnose.Unsupported(call.Pos(), "the function "+call.Text+" in FROM"))
	}
	b.block.inside.relations = b.block.relations
	b.openBlock(call.Pos(), inFrom)
	bounds, step, t := b.seriesArgs(call)
	b.closeBlock()
	b.block.inside.relations = nil

	name := cmp.Or(call.Alias.Name.Text, call.Text)
	var node *operators.Node
	var col operators.ColID
	switch {
	case bounds[0].IsNull() || bounds[1].IsNull() || step.IsNull():
		node, col = b.list(name, t, nil)
	case t == types.Timestamp:
		node, col = b.list(name, t, timeSeries(bounds, step.Span(), call.Pos()))
	default:
		node, col = b.integerSeries(name, t, bounds, step.Int(), call.Pos())
	}
	descending := len(call.Args) > 2 && !step.IsNull() && types.Compare(step, builtin.Placeholder(types.Type{Kind: step.Kind()})) < 0
	ordering := operators.Ordering{{Col: col, Descending: descending, NullsFirst: descending}}
	return b.addRows(rowset{node: node, outputs: []output{{name: name, col: col}}, ordering: ordering}, call.Name, call.Alias)
}

func (b *binder) seriesArgs(call *ast.TableFunction) (bounds [2]types.Value, step types.Value, t types.Type) {
	args := b.exprs(call.Args)
	scalars, t := b.resolve(call.Text, func(given []types.Type) (catalog.Signature, bool) {
		t, stepType := types.Int32, types.Int64
		if slices.ContainsFunc(given, isTime) || slices.Contains(given, types.Interval) {
			t, stepType = types.Timestamp, types.Interval
		} else if slices.Contains(given, types.Int64) {
			t = types.Int64
		}
		params := []types.Type{t, t, stepType}
		if len(given) == 2 && t != types.Timestamp {
			params = params[:2]
		}
		return catalog.Signature{Params: params, Result: t}, slices.EqualFunc(given, params, func(from, to types.Type) bool {
			common, ok := builtin.CommonType(from, to)
			return ok && common == to
		})
	}, args, call.Pos())
	values := [3]types.Value{2: types.NewInt(1)}
	for i, s := range scalars {
		var ok bool
		if values[i], ok = constant(s, args[i].pos); !ok {
			panic(diagnose.Unsupported(args[i].pos, "generate_series with an argument that is not a constant"))
		}
	}
	if step = values[2]; !step.IsNull() && types.Compare(step, builtin.Placeholder(types.Type{Kind: step.Kind()})) == 0 {
		panic(diagnose.At(args[2].pos, types.InvalidParameter, "the step of generate_series cannot be zero"))
	}
	return [2]types.Value(values[:2]), step, t
}

func (b *binder) list(name string, t types.Type, values []types.Value) (*operators.Node, operators.ColID) {
	op := &operators.Values{Cols: operators.ColList{b.q.NewColumn(name, t)}, Rows: make(operators.Rows, len(values))}
	for i, v := range values {
		op.Rows[i] = operators.List[*operators.Scalar]{b.q.Const(v, t)}
	}
	return operators.NewNode(op), op.Cols[0]
}

func timeSeries(bounds [2]types.Value, step types.Span, pos int) []types.Value {
	var values []types.Value
	direction := step.Length().Sign()
	for at, ok := bounds[0].Int(), true; ok && cmp.Compare(at, bounds[1].Int()) != direction; at, ok = types.AddSpan(at, step) {
		if values = append(values, types.NewTimestamp(at)); len(values) > maxTimeSeries {
			panic(diagnose.PastLimit(pos, maxTimeSeries, "timestamps in a series"))
		}
	}
	return values
}

func (b *binder) integerSeries(name string, t types.Type, bounds [2]types.Value, step int64, pos int) (*operators.Node, operators.ColID) {
	span := types.Int128From(bounds[1].Int()).Sub(types.Int128From(bounds[0].Int()))
	steps, _ := span.QuoRem(types.Int128From(step))
	switch {
	case span.Sign() == -cmp.Compare(step, 0):
		return b.list(name, t, nil)
	case !span.IsInt64() || !steps.IsInt64() || steps.Int64() >= maxSeries:
		panic(diagnose.PastLimit(pos, maxSeries, "integers in a series"))
	case steps.Int64() < seriesBase:
		return b.list(name, t, multiples(bounds[0].Int(), step, steps.Int64()+1))
	}
	arith := func(op types.ArithOp, left, right *operators.Scalar) *operators.Scalar {
		return b.q.Scalar(&operators.Arith{Op: op}, left, right)
	}
	bigint := func(n int64) *operators.Scalar { return b.q.Const(types.NewInt(n), types.Int64) }
	last := steps.Int64()
	node, col := b.list("digit", types.Int64, multiples(0, 1, seriesBase))
	index := b.q.Col(col)
	for unit := int64(seriesBase); unit <= last; unit *= seriesBase {
		digits, col := b.list("digit", types.Int64, multiples(0, unit, min(seriesBase, last/unit+1)))
		node, index = operators.NewNode(&operators.InnerJoin{}, digits, node), arith(types.Add, index, b.q.Col(col))
	}
	var p projector
	col = b.compute(&p, b.q.Cast(arith(types.Add, bigint(bounds[0].Int()), arith(types.Multiply, index, bigint(step))), t), name)
	return p.over(where(node, b.q.Compare(types.LessEqual, index, bigint(last)))), col
}

func multiples(start, step, count int64) []types.Value {
	values := make([]types.Value, count)
	for i := range values {
		values[i] = types.NewInt(start + int64(i)*step)
	}
	return values
}
