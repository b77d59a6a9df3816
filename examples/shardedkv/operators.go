package main

import (
	"fmt"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/types"
)

func (r row) key(cols operators.ColList) (key string) {
	for _, col := range cols {
		key += fmt.Sprintf("%t %q,", r[col].IsNull(), r[col])
	}
	return key
}

// join hashes on the equalities, if there are any, and tests the whole condition on each pair found.
func (x *executor) join(plan *operators.PlanNode, kind operators.JoinKind, on operators.Conds, left, right []row) (out []row) {
	var leftKey, rightKey operators.ColList
	for _, e := range equalities(on, plan.Inputs[0].Cols, plan.Inputs[1].Cols) {
		leftKey, rightKey = append(leftKey, e.Left), append(rightKey, e.Right)
	}
	held := map[string][]row{}
	for _, r := range right {
		held[r.key(rightKey)] = append(held[r.key(rightKey)], r)
	}
	for _, l := range left {
		var pairs []row
		for _, r := range held[l.key(leftKey)] {
			pair := slices.Clone(l)
			for col := range plan.Inputs[1].Cols.All() {
				pair[col] = r[col]
			}
			if x.passes(on, pair) {
				pairs = append(pairs, pair)
			}
		}
		switch {
		case kind.GivesRight() && pairs != nil:
			out = append(out, pairs...)
		case kind != operators.Inner && (kind == operators.Semi) == (pairs != nil):
			out = append(out, l)
		}
	}
	return out
}

func grouping(op operators.Operator) (keys operators.ColSet, aggs operators.AggCalls) {
	if stream, ok := op.(*physical.StreamAggregate); ok {
		return stream.Keys.Cols(), stream.Aggs
	}
	hash := op.(*physical.HashAggregate)
	return hash.Keys, hash.Aggs
}

// aggregate gives its groups in the order of their first rows, so it serves as a StreamAggregate too.
func (x *executor) aggregate(op operators.Operator, node int, rows []row) (out []row) {
	keys, aggs := grouping(op)
	groups := map[string][]row{}
	for _, r := range rows {
		key := r.key(keys.List())
		groups[key] = append(groups[key], r)
		if len(groups[key]) == 1 {
			out = append(out, slices.Clone(r))
		}
	}
	if keys.Empty() && node == 0 && out == nil {
		out = []row{x.newRow()}
	}
	for _, r := range out {
		members := groups[r.key(keys.List())]
		for _, agg := range aggs {
			r[agg.Col] = x.check(x.fold(agg, members).Result())
		}
	}
	return out
}

// fold leaves an aggregate's arithmetic to its catalog.Accumulator.
func (x *executor) fold(agg operators.AggCall, rows []row) catalog.Accumulator {
	state, seen := agg.Func.New(agg.Signature(x.query)), map[string]bool{}
	for _, r := range rows {
		if agg.Filter != nil && !x.value(agg.Filter, r).Bool() {
			continue
		}
		args := x.values(agg.Args, r)
		if agg.Distinct {
			key := fmt.Sprintf("%q", args)
			if seen[key] {
				continue
			}
			seen[key] = true
		}
		if !slices.ContainsFunc(args, types.Value.IsNull) {
			x.check(types.Null, state.Add(args))
		}
	}
	return state
}

func (x *executor) passes(conds operators.Conds, r row) bool {
	return !slices.ContainsFunc(conds, func(cond *operators.Scalar) bool { return !x.value(cond, r).Bool() })
}

func (x *executor) values(scalars []*operators.Scalar, r row) []types.Value {
	values := make([]types.Value, len(scalars))
	for i, s := range scalars {
		values[i] = x.value(s, r)
	}
	return values
}

func (x *executor) value(s *operators.Scalar, r row) types.Value {
	return x.check(eval.OnRow(s, x.params, func(col operators.ColID) types.Value { return r[col] }))
}
