package yannakakis

import "github.com/riffle/riffle/operators"

// LogicalForm implements operators.Shorthand, for unnesting, plan-to-SQL and the reference evaluator.
func (op *Reduce) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	return operators.NewNode(&operators.SemiJoin{On: op.On}, inputs...)
}

// LogicalForm implements operators.Shorthand.
func (op *Expand) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	return operators.NewNode(&operators.InnerJoin{On: op.On}, inputs...)
}

// Narrow implements operators.Narrower, for column pruning. It computes nothing that could be dropped.
func (op *Reduce) Narrow(operators.ColSet) operators.Operator { return op }

// Narrow implements operators.Narrower.
func (op *Expand) Narrow(operators.ColSet) operators.Operator { return op }

// Repeats implements operators.Repeater, so that other rules may read its result twice.
func (*Reduce) Repeats() operators.Repetition { return operators.Same }

// Repeats implements operators.Repeater.
func (*Expand) Repeats() operators.Repetition { return operators.Same }
