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
	// maxListed is the most integers of a series that are bound as a Values.
	maxListed = 256
	maxSeries = 1 << 48
)

// tableFunction binds generate_series, the one function that gives rows.
func (b *binder) tableFunction(call *ast.TableFunction) rowset {
	if call.Text != "generate_series" {
		panic(diagnose.Unsupported(call.Pos(), "the function "+call.Text+" in FROM"))
	}
	b.block.inside.relations = b.block.relations
	b.openBlock(call.Pos(), inFrom)
	args, t := b.seriesArgs(call)
	b.closeBlock()
	b.block.inside.relations = nil

	name := cmp.Or(call.Alias.Name.Text, call.Text)
	var values [3]types.Value
	known := true
	for i, arg := range args {
		if !arg.Cols().Empty() || arg.Volatile() {
			panic(diagnose.Unsupported(call.Pos(), "generate_series with an argument that differs from row to row"))
		}
		var ok bool
		values[i], ok = constant(arg, call.Pos())
		known = known && ok
	}
	step := values[2]
	if !step.IsNull() && types.Compare(step, args[2].Type.Zero()) == 0 {
		panic(diagnose.At(call.Args[2].Pos(), types.InvalidParameter, "the step of generate_series cannot be zero"))
	}
	var node *operators.Node
	var col operators.ColID
	switch {
	case !known && step.IsNull():
		panic(diagnose.Unsupported(call.Args[2].Pos(), "generate_series with a step that is not a constant"))
	case !known:
		node, col = b.lateSeries(name, t, args)
	case t.IsInteger() && !slices.ContainsFunc(values[:], types.Value.IsNull):
		node, col = b.integerSeries(name, t, [2]types.Value(values[:2]), step.Int(), call.Pos())
	default:
		list, err := builtin.Series(values[0], values[1], step, t, b.zone)
		if err != nil {
			panic(failAt(call.Pos(), err))
		}
		node, col = b.list(name, t, list)
	}
	descending := !step.IsNull() && types.Compare(step, args[2].Type.Zero()) < 0
	ordering := operators.Ordering{{Col: col, Descending: descending, NullsFirst: descending}}
	return b.addRows(rowset{node: node, outputs: []output{{name: name, col: col}}, ordering: ordering}, call.Name, call.Alias)
}

var resolveSeries = builtin.Overloads(
	catalog.Signature{Params: []types.Type{types.Int32, types.Int32, types.Int32}, Result: types.Int32},
	catalog.Signature{Params: []types.Type{types.Int64, types.Int64, types.Int64}, Result: types.Int64},
	catalog.Signature{Params: []types.Type{types.Numeric, types.Numeric, types.Numeric}, Result: types.Numeric},
	catalog.Signature{Params: []types.Type{types.TimestampTZ, types.TimestampTZ, types.Interval}, Result: types.TimestampTZ},
	catalog.Signature{Params: []types.Type{types.Timestamp, types.Timestamp, types.Interval}, Result: types.Timestamp},
)

// seriesArgs returns a start, a stop and a step, and the type of the series.
func (b *binder) seriesArgs(call *ast.TableFunction) ([]*operators.Scalar, types.Type) {
	args := b.exprs(call.Args)
	if len(args) == 2 && !args[0].typ.HasDate() && !args[1].typ.HasDate() {
		args = append(args, literal(types.NewInt(1), types.Int32, call.Pos()))
	}
	return b.resolve(call.Text, resolveSeries, args, call.Pos())
}

// lateSeries is for bounds that only a run knows, such as now(). It picks the items by their positions.
func (b *binder) lateSeries(name string, t types.Type, args []*operators.Scalar) (*operators.Node, operators.ColID) {
	node, position := b.integerSeries("position", types.Int64, [2]types.Value{types.NewInt(0), types.NewInt(builtin.MaxSeries - 1)}, 1, 0)
	length, item := builtin.SeriesFunctions(t, b.zone)
	count := b.q.Scalar(&operators.Call{Fn: length, Result: types.Int64}, args...)
	var p projector
	col := b.compute(&p, b.q.Scalar(&operators.Call{Fn: item, Result: t}, append(slices.Clone(args), b.q.Col(position))...), name)
	return p.over(where(node, b.q.Compare(types.Less, b.q.Col(position), count))), col
}

func (b *binder) list(name string, t types.Type, values []types.Value) (*operators.Node, operators.ColID) {
	op := &operators.Values{Cols: operators.ColList{b.q.NewColumn(name, t)}, Rows: make(operators.Rows, len(values))}
	for i, v := range values {
		op.Rows[i] = operators.List[*operators.Scalar]{b.q.Const(v, t)}
	}
	return operators.NewNode(op), op.Cols[0]
}

func (b *binder) integerSeries(name string, t types.Type, bounds [2]types.Value, step int64, pos int) (*operators.Node, operators.ColID) {
	span := types.Int128From(bounds[1].Int()).Sub(types.Int128From(bounds[0].Int()))
	steps, _ := span.QuoRem(types.Int128From(step))
	switch {
	case span.Sign() == -cmp.Compare(step, 0):
		return b.list(name, t, nil)
	case !span.IsInt64() || !steps.IsInt64() || steps.Int64() >= maxSeries:
		panic(diagnose.PastLimit(pos, maxSeries, "integers in a series"))
	case steps.Int64() < maxListed:
		return b.list(name, t, multiples(bounds[0].Int(), step, steps.Int64()+1))
	}
	col := b.q.NewColumn(name, t)
	return operators.NewNode(&operators.Series{Cols: operators.ColList{col}, Start: bounds[0].Int(), Step: step, Count: steps.Int64() + 1}), col
}

func multiples(start, step, count int64) []types.Value {
	values := make([]types.Value, count)
	for i := range values {
		values[i] = types.NewInt(start + int64(i)*step)
	}
	return values
}
