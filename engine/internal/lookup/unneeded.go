package lookup

import (
	"slices"

	"github.com/riffle/riffle/eval"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// neverTrue reports whether a conjunct that reads no column is false or NULL. One that fails is
// left to do so if a row reaches it.
func neverTrue(conds operators.Conds, run eval.Run) bool {
	return slices.ContainsFunc(conds, func(cond *operators.Scalar) bool {
		if !cond.Cols().Empty() || cond.Volatile() {
			return false
		}
		value, err := run.Value(cond)
		return err == nil && !value.Bool()
	})
}

// Unneeded lists the parts of a plan whose rows a conjunct on parameters rules out. Skipping them
// spares their sources the requests, wherever the join order has put that conjunct.
func Unneeded(node *operators.PlanNode, run eval.Run) (skipped []*operators.PlanNode) {
	var conds operators.Conds
	kind := operators.Inner
	switch op := node.Op.(type) {
	case *physical.Filter:
		conds = op.Conds
	case *physical.SourceScan:
		conds = op.Conds
	case *physical.Lookup:
		conds = op.Conds
	case *physical.LookupJoin:
		conds, kind = slices.Concat(op.Gate, op.Residual), op.Join.Kind
	case *physical.HashJoin:
		conds, kind = op.Residual, op.Join.Kind
	case *physical.MergeJoin:
		conds, kind = op.Residual, op.Join.Kind
	case *physical.RangeJoin:
		conds, kind = op.On, op.Join.Kind
	case *physical.NestedLoopJoin:
		conds, kind = op.On, op.Join.Kind
	}
	needed := node.Inputs
	if kind != operators.Full && neverTrue(conds, run) {
		if kind == operators.Inner || kind == operators.Semi {
			return []*operators.PlanNode{node}
		}
		needed, skipped = needed[:1], slices.Clone(needed[1:])
	}
	for _, input := range needed {
		skipped = append(skipped, Unneeded(input, run)...)
	}
	return skipped
}
