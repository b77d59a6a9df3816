package binder

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/types"
)

// stringAgg is the one built-in aggregate whose result depends on the order of its rows.
const stringAgg = "string_agg"

// aggregate binds a call of an aggregate, which belongs to the innermost block whose columns it reads.
func (b *binder) aggregate(e *ast.Call, function *catalog.Aggregate) operand {
	here := b.block
	firstReference, firstStep, windows := len(b.references), len(here.steps), here.windowCalls()
	call, result := b.aggregateCall(e, function)
	if here.windowCalls() != windows {
		panic(diagnose.At(e.Pos(), types.GroupingError, "an aggregate's arguments cannot contain a window function"))
	}
	owner := b.claim(e, firstReference)
	if steps := b.takeSteps(firstStep); steps != nil {
		if owner.ctes != b.ctes {
			// The subquery could read a WITH query that is out of scope where the aggregate is computed.
			panic(diagnose.Unsupported(e.Pos(), "a subquery inside an outer query's aggregate, beneath a WITH,"))
		}
		owner.beforeAggs = append(owner.beforeAggs, steps...)
	}
	if e.Name == stringAgg && e.OrderBy == nil && !e.Distinct && owner.inputOrder != nil {
		var keys []*operators.Scalar
		for _, key := range owner.inputOrder {
			keys = append(keys, b.q.Col(key.Col))
		}
		b.orderCall(&call, keys, owner.inputOrder)
	}
	hash := call.Args.Hash(0)
	same := slices.ContainsFunc(owner.aggsByArgs[hash], func(at int) bool {
		call.Col = owner.aggs[at].Col
		return call.Equal(owner.aggs[at])
	})
	if !same {
		if owner.aggsByArgs == nil {
			owner.aggsByArgs = map[operators.Hash][]int{}
		}
		owner.aggsByArgs[hash] = append(owner.aggsByArgs[hash], len(owner.aggs))
		call.Col = b.resultColumn(e.Name, call, result)
		owner.aggs = append(owner.aggs, call)
	}
	b.mention(reference{block: owner, col: call.Col, pos: e.Pos()})
	return computed(b.q.Col(call.Col), e.Pos())
}

// claim returns the block that an aggregate or GROUPING belongs to, given where the references of its
// arguments start. It takes those out of the log, since they need not be grouped.
func (b *binder) claim(e *ast.Call, firstReference int) *block {
	references, owner := b.references[firstReference:], b.block
	if len(references) > 0 {
		owner = slices.MaxFunc(references, func(x, y reference) int { return x.block.depth - y.block.depth }).block
	}
	for _, r := range references {
		if r.block == owner && r.relation == nil {
			panic(diagnose.At(r.pos, types.GroupingError, "aggregate function calls cannot be nested"))
		}
	}
	if !owner.clause.allowsAggregates() {
		failure := diagnose.At(e.Pos(), types.GroupingError, "aggregate functions are not allowed in %s", owner.clause)
		if owner.clause == inWhere {
			failure = failure.Hint("put the condition in HAVING")
		}
		panic(failure)
	}
	b.forget(owner, firstReference)
	return owner
}

// aggregateCall binds all of a call but its column.
func (b *binder) aggregateCall(e *ast.Call, function *catalog.Aggregate) (operators.AggCall, types.Type) {
	if function == builtin.Count && !e.Star && len(e.Args) == 0 {
		panic(diagnose.At(e.Pos(), types.UndefinedFunction, "count needs an argument").Hint("count(*) counts rows"))
	}
	// An aggregate sees every row of its group, whatever CASE it is written in, and no output name.
	guards, targets := b.block.guards, b.block.targets
	b.block.guards, b.block.targets = nil, nil
	call := operators.AggCall{Func: function, Distinct: e.Distinct}
	if e.Filter != nil {
		call.Filter = b.stable(computed(b.boolean(e.Filter, "FILTER"), e.Filter.Pos())).scalar
		b.pushGuard(call.Filter, isTrue)
	}
	result := types.Int64
	if function == builtin.Count && len(e.Args) == 1 && isRow(e.Args[0]) {
		// A row is never NULL, whatever it holds.
		call.Func = builtin.CountRows
		for _, o := range b.repeatableRow(e.Args[0]) {
			call.Args = append(call.Args, b.q.IsNull(b.scalar(o)), b.orZero(b.scalar(o)))
		}
	} else {
		call.Args, result = b.resolve(e.Name, function.Resolve, b.aggregateArgs(e), e.Pos())
	}
	if e.Name == stringAgg && len(call.Args) == 2 {
		// A NULL separator is an empty one, and does not skip the row.
		if value, _ := call.Args[1].AsConst(); value.IsNull() {
			call.Args[1] = b.orZero(call.Args[1])
		}
	}
	if e.OrderBy != nil && !e.WithinGroup {
		b.orderArguments(&call, e)
	} else if e.Name == stringAgg && e.Distinct {
		// PostgreSQL finds the distinct rows by sorting them.
		b.orderCall(&call, slices.Clone(call.Args), make(operators.Ordering, len(call.Args)))
	}
	b.block.guards, b.block.targets = guards, targets
	return call, result
}

// aggregateArgs binds a call's arguments. Under WITHIN GROUP they are the sorted value, the written
// arguments, and whether the order is descending.
func (b *binder) aggregateArgs(e *ast.Call) []operand {
	switch needed := e.Name == "percentile_cont" || e.Name == "percentile_disc" || e.Name == "mode"; {
	case needed != e.WithinGroup && needed:
		panic(diagnose.At(e.Pos(), diagnose.WrongObjectType, "%s needs WITHIN GROUP (ORDER BY ...)", e.Name))
	case needed != e.WithinGroup:
		panic(diagnose.At(e.Pos(), diagnose.WrongObjectType, "%s cannot have WITHIN GROUP", e.Name))
	case !needed:
		return b.exprs(e.Args)
	case len(e.OrderBy) > 1 || e.Distinct:
		panic(diagnose.At(e.Pos(), types.SyntaxError, "%s takes one sort key, and no DISTINCT", e.Name))
	}
	args := append([]operand{b.expr(e.OrderBy[0].Expr)}, b.exprs(e.Args)...)
	return append(args, literal(types.NewBool(e.OrderBy[0].Descending), types.Bool, e.Pos()))
}

// orderArguments binds a call's ORDER BY.
func (b *binder) orderArguments(call *operators.AggCall, e *ast.Call) {
	keys, directions := make([]*operators.Scalar, len(e.OrderBy)), make(operators.Ordering, len(e.OrderBy))
	for i, item := range e.OrderBy {
		keys[i] = b.scalar(b.repeatable(b.expr(item.Expr)))
		directions[i] = operators.SortKey{Descending: item.Descending, NullsFirst: item.NullsFirst}
		if e.Distinct && !slices.Contains(call.Args, keys[i]) {
			panic(diagnose.At(item.Expr.Pos(), diagnose.InvalidColumnReference, "with DISTINCT, an aggregate can be ordered only by its arguments"))
		}
	}
	b.orderCall(call, keys, directions)
}

// orderCall makes a call take its rows in order.
func (b *binder) orderCall(call *operators.AggCall, keys []*operators.Scalar, directions operators.Ordering) {
	orders := make([]builtin.Order, len(keys))
	for i, key := range keys {
		orders[i] = builtin.Order{Descending: directions[i].Descending, NullsFirst: directions[i].NullsFirst}
		call.Args = append(call.Args, b.q.IsNull(key), b.orZero(key))
	}
	call.Func = builtin.Ordered(call.Func, orders)
}

func (b *binder) orZero(s *operators.Scalar) *operators.Scalar {
	return b.q.Scalar(&operators.Coalesce{}, s, b.q.Const(s.Type.Zero(), s.Type))
}
