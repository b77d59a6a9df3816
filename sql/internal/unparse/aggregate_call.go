package unparse

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// aggregator writes the aggregates that stand for one call.
type aggregator struct {
	*printer
	call operators.AggCall
	in   scope
	over string
}

// aggregateCall writes an aggregate, with an OVER clause if there is one.
func (p *printer) aggregateCall(call operators.AggCall, in scope, over string) expr {
	e := aggregator{p, call, in, over}.write(p.q.Column(call.Col).Type)
	usage := operators.AggCalls{call}.Usage()
	e.aggregated, e.costly = over == "", over != "" || usage.Volatile || usage.CanFail || len(e.text) > longestInlined
	return e
}

func (a aggregator) write(result types.Type) expr {
	args, fn := a.call.Args, a.call.Func
	if inner, orders, ok := builtin.OrderOf(fn); ok {
		own := len(args) - 2*len(orders)
		a.call.Func, a.call.Args = inner, args[:own]
		if inner == builtin.StringAgg {
			return a.stringAgg(orders, args[own:])
		}
		return a.write(result)
	}
	switch fn {
	case builtin.CountRows:
		return a.countRows()
	case builtin.Several:
		return predicate(a.apply("count").text + " > 1")
	case builtin.CountMerge:
		return a.cast(atom("coalesce("+a.apply("sum", args...).text+", 0)"), result)
	case builtin.Sum:
		return a.sum(args[0], result)
	case builtin.Avg, builtin.AvgMerge:
		return a.average(result)
	case builtin.Min, builtin.Max, builtin.AnyValue:
		return a.extreme(fn.Name, args[0])
	case builtin.StringAgg:
		return a.stringAgg(nil, nil)
	case builtin.Median, builtin.PercentileCont, builtin.PercentileDisc, builtin.Mode:
		return a.withinGroup(fn.Name)
	}
	name := a.pick(fn.Spellings)
	if name == "" {
		panic(a.refuse("the aggregate %s", fn.Name))
	}
	e := a.apply(name, args...)
	switch {
	case fn == builtin.Count:
	case !fn.Empty.IsNull():
		return a.cast(atom("coalesce("+e.text+", "+a.constant(fn.Empty, result).text+")"), result)
	case result == types.Float64 && slices.ContainsFunc(args, func(arg *operators.Scalar) bool { return arg.Type.IsExact() }):
		return a.cast(e, result) // PostgreSQL's statistics of exact numbers are numerics
	}
	return e
}

func (a aggregator) apply(name string, args ...*operators.Scalar) expr {
	if len(args) == 0 && a.filtersArguments() {
		args = []*operators.Scalar{a.q.Bool(true)}
	}
	if len(args) == 0 {
		return a.finish(name + "(*)")
	}
	return a.finish(name + "(" + a.distinct() + list(a.each(args, a.in, a.argument)) + ")")
}

func (a aggregator) distinct() string {
	if a.call.Distinct {
		return "DISTINCT "
	}
	return ""
}

// filtersArguments reports whether a CASE must do the work of FILTER, which Spark lacks over a
// window, and which in DuckDB does not keep rows from the arguments.
func (a aggregator) filtersArguments() bool {
	return a.call.Filter != nil && (a.dialect == Spark && a.over != "" || a.dialect == DuckDB && a.call.Args.Usage().CanFail)
}

func (a aggregator) argument(s *operators.Scalar, in scope) expr {
	if a.filtersArguments() {
		s = a.q.Scalar(&operators.Case{}, a.call.Filter, s, a.q.Const(types.Null, s.Type))
	}
	return a.typed(s, in)
}

func (a aggregator) finish(text string) expr {
	if a.call.Filter != nil && !a.filtersArguments() {
		text += " FILTER (WHERE " + a.scalar(a.call.Filter, a.in).text + ")"
	}
	return atom(text + a.over)
}

func (a aggregator) countRows() expr {
	if a.dialect == Spark {
		return a.apply("count", a.call.Args...)
	}
	args := a.call.Args
	a.call.Args = nil // A row is counted even if it holds NULLs, so only FILTER can drop it.
	return a.finish("count(" + a.distinct() + "(" + list(a.each(args, a.in, a.scalar)) + "))")
}

func (a aggregator) sum(arg *operators.Scalar, result types.Type) expr {
	if result == types.Interval && a.dialect != PostgreSQL {
		panic(a.refuse("a sum of intervals"))
	}
	if a.dialect == Spark && arg.Type == types.Int64 && result != types.Int64 {
		arg = a.q.Cast(arg, arg.Type.AsDecimal())
	}
	total := a.apply("sum", arg)
	native := a.dialect == Spark || a.dialect == PostgreSQL && (arg.Type != types.Int64 || result != types.Int64)
	if arg.Type.IsInteger() && !native || result == types.Float32 {
		return a.cast(total, result)
	}
	return total
}

// average divides the exact sum by the count. DuckDB's and Spark's own avg round in other ways.
func (a aggregator) average(result types.Type) expr {
	arg, merges := a.call.Args[0], len(a.call.Args) > 1
	switch {
	case merges:
	case a.dialect == PostgreSQL && result == types.Numeric:
		return a.apply("avg", arg)
	case arg.Type.IsFloat() || a.dialect == PostgreSQL:
		return a.apply("avg", a.q.Cast(arg, result))
	case a.call.Args.Usage().Volatile && result == types.Numeric:
		a.approximates = true
		return a.apply("avg", a.q.Cast(arg, types.Float64))
	}
	rows := a.apply("count", arg)
	if merges {
		// A part whose sum is NULL is skipped, whatever its count.
		count := a.call.Args[1]
		rows = a.apply("sum", a.q.Scalar(&operators.Case{}, a.q.IsNull(arg), a.q.Const(types.Null, count.Type), count))
	}
	rows = atom("nullif(" + rows.text + ", 0)")
	wide := arg.Type.AsDecimal()
	total := a.sum(arg, wide)
	switch {
	case result != types.Numeric:
		return infix(a.cast(total, result), "/", productLevel, a.cast(rows, types.Float64))
	case a.dialect == PostgreSQL:
		return infix(a.cast(total, result), "/", productLevel, rows)
	}
	if wide == types.Numeric {
		return infix(a.double(total), "/", productLevel, a.double(rows))
	}
	exact := &fraction{term{total, wide}, term{rows, types.Int64}}
	e := a.quotient(exact.dividend, exact.divisor)
	e.exact = exact
	return e
}

// extreme writes min and max. PostgreSQL lacks them for three types, and before version 16 lacks any_value.
func (a aggregator) extreme(name string, arg *operators.Scalar) expr {
	if name == "any_value" {
		name = "min"
	}
	switch {
	case a.dialect != PostgreSQL:
	case arg.Type == types.Bool:
		return a.apply(map[string]string{"min": "bool_and", "max": "bool_or"}[name], arg)
	case arg.Type == types.UUID:
		return a.cast(a.finish(name+"("+a.bytewise(a.cast(a.argument(arg, a.in), types.Text), types.Text).text+")"), arg.Type)
	case arg.Type == types.Bytes:
		return atom("decode(" + a.finish(name+"(encode("+a.argument(arg, a.in).text+`, 'hex') COLLATE "C")`).text + ", 'hex')")
	}
	return a.ordinary(a.finish(name+"("+a.bytewise(a.argument(arg, a.in), arg.Type).text+")"), arg.Type)
}

// stringAgg takes its sort keys as builtin.Ordered does.
func (a aggregator) stringAgg(orders []builtin.Order, keys []*operators.Scalar) expr {
	value, separator := a.call.Args[0], a.call.Args[1]
	if a.dialect != PostgreSQL && (!separator.IsConst() || value.Type != types.Text) || a.dialect == Spark && a.over != "" {
		panic(a.refuse("this form of string_agg"))
	}
	written := func(s *operators.Scalar) string { return a.bytewise(a.argument(s, a.in), s.Type).text }
	var by []string
	for i, order := range orders {
		isNull, key := keys[2*i], keys[2*i+1]
		if _, ok := isNull.Op.(*operators.IsNull); ok && (!a.call.Distinct || isNull.Args[0] == value) {
			key = isNull.Args[0]
		} else if a.call.Distinct {
			key = value
		} else if !isNull.IsConst() {
			by = append(by, written(isNull)+a.direction(order.NullsFirst, order.NullsFirst))
		}
		if !key.IsConst() {
			by = append(by, written(key)+a.direction(order.Descending, order.NullsFirst))
		}
	}
	text := "string_agg(" + a.distinct() + written(value) + ", " + a.scalar(separator, a.in).text
	switch {
	case len(by) == 0:
	case a.dialect == Spark:
		text += ") WITHIN GROUP (ORDER BY " + strings.Join(by, ", ")
	default:
		text += " ORDER BY " + strings.Join(by, ", ")
	}
	return a.ordinary(a.finish(text+")"), value.Type)
}

func (a aggregator) withinGroup(name string) expr {
	args := a.call.Args
	value, fraction, descending := args[0], "", len(args) > 1 && args[len(args)-1].IsTrue()
	if name == "median" {
		name, fraction = "percentile_cont", "0.5"
	} else if len(args) == 3 {
		fraction = a.scalar(args[1], a.in).text
	}
	// The others break a mode's ties, and pick a discrete percentile, in their own ways.
	if a.over != "" || a.call.Distinct || len(args) == 3 && !args[1].Cols().Empty() || a.dialect != PostgreSQL && name != "percentile_cont" {
		panic(a.refuse("this form of %s", a.call.Func.Name))
	}
	key := a.bytewise(a.argument(value, a.in), value.Type).text
	if descending {
		key += " DESC"
	}
	return a.ordinary(a.finish(name+"("+fraction+") WITHIN GROUP (ORDER BY "+key+")"), value.Type)
}
