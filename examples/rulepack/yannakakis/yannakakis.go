// Package yannakakis adds semi-join reduction for acyclic joins. It shows how a pack adds logical
// operators, reads a whole block of joins, and uses an input twice.
package yannakakis

import (
	"github.com/riffle/riffle"
	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
	"github.com/riffle/riffle/optimizer"
)

// Pack returns the rules and their operators.
func Pack() riffle.Pack {
	builtin := operators.Derivations()
	derive := func(op operators.Operator, inputs []*operators.Props, env operators.PropsEnv) operators.Props {
		join, _ := meaning(op)
		return builtin[join.Def()](join, inputs, env)
	}
	return riffle.Pack{
		Optimizer: optimizer.Pack{
			Rules:      Rules(),
			Properties: map[*operators.Def]operators.PropsFunc{ReduceDef: derive, ExpandDef: derive},
			Estimates:  map[*operators.Def]cardinality.RowsFunc{ReduceDef: estimate, ExpandDef: estimate},
		},
	}
}

// meaning returns the built-in join that a Reduce or an Expand stands for, and its factor.
func meaning(op operators.Operator) (operators.Operator, float64) {
	if reduce, ok := op.(*Reduce); ok {
		return &operators.SemiJoin{On: reduce.On}, reduce.Factor
	}
	return &operators.InnerJoin{On: op.(*Expand).On}, op.(*Expand).Factor
}

func estimate(e *memo.Expr) float64 {
	_, factor := meaning(e.Op)
	return e.Inputs[0].Estimate().Rows * factor
}

func joinOf(kind operators.JoinKind) operators.JoinType { return operators.JoinType{Kind: kind} }

// keysOf turns equalities between two inputs into a hash join's keys.
func keysOf(on operators.Conds, left, right *memo.Group) (keys physical.JoinKeys) {
	for _, cond := range on {
		x, y, _ := cond.AsJoinKey(left.Cols(), right.Cols())
		keys = append(keys, physical.JoinKey{Left: x, Right: y})
	}
	return keys
}
