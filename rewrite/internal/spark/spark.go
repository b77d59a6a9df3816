// Package spark describes Spark's shuffles and broadcasts to the optimizer.
package spark

import (
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
)

//go:generate go run github.com/riffle/riffle/cmd/rulegen

// Pack returns Spark's rules, requirements and costs. Its host must have Exchange and BroadcastJoin.
func Pack() optimizer.Pack {
	return optimizer.Pack{Rules: Rules(), Requirements: requirements(), Costs: costs()}
}

// LogicalForm implements operators.Shorthand.
func (op *Exchange) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	return inputs[0]
}

// LogicalForm implements operators.Shorthand.
func (op *BroadcastJoin) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	return operators.NewNode(op.Join.On(op.On), inputs...)
}

// BroadcastsRight has sql.Dialect write the hint.
func (op *BroadcastJoin) BroadcastsRight() {}

func typeOf(join operators.JoinLike) operators.JoinType {
	t, _ := operators.JoinTypeOf(join)
	return t
}

func hasKey(join operators.JoinLike, left, right *memo.Group) bool {
	conds := join.JoinLikeFields()
	if test := typeOf(join).Test; test != nil {
		conds = conds.With(test)
	}
	return slices.ContainsFunc(conds, func(cond *operators.Scalar) bool {
		_, _, ok := cond.AsJoinKey(left.Cols(), right.Cols())
		return ok
	})
}

// repeatedKeys returns the columns of an input that a condition equates with something else. It returns
// none if the condition reads that input in any other way, or if few rows agree on them.
func repeatedKeys(on operators.Conds, input *memo.Group) operators.ColSet {
	const leastRepeats = 2
	keys := on.Pinned(input.Cols())
	readsOtherwise := func(cond *operators.Scalar) bool {
		return cond.Cols().Intersects(input.Cols()) && operators.Conds{cond}.Pinned(input.Cols()).Empty()
	}
	if keys.Empty() || !on.Safe() || slices.ContainsFunc(on, readsOtherwise) || input.Estimate().Detail.Distinct(keys)*leastRepeats > input.Rows() {
		return operators.ColSet{}
	}
	return keys
}
