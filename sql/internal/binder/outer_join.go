package binder

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/types"
)

// conditionColumns lists the columns of each side that a join's condition mentions, in its order.
// The condition must be the last thing bound.
func (b *binder) conditionColumns(j *joining) (left, right operators.ColList) {
	for _, r := range b.references[j.firstReference:] {
		switch {
		case r.block != b.block:
		case r.relation.number < j.rightNumber:
			left = append(left, r.col)
		default:
			right = append(right, r.col)
		}
	}
	return left, right
}

// placeSteps puts each step of an outer join's condition on the one side that it reads. If some
// step reads both, it changes nothing and reports false.
func (b *binder) placeSteps(j *joining, conjuncts []conjunct) bool {
	left, right := b.conditionColumns(j)
	leftCols, rightCols := left.Set(), right.Set()
	var leftSteps, rightSteps []step
	for _, c := range conjuncts {
		for _, s := range c.steps {
			reads := s.correlated.Union(operators.UsageOf(s.op).Reads)
			switch onLeft, onRight := reads.Intersects(leftCols), reads.Intersects(rightCols); {
			case s.subquery == nil || onLeft && onRight:
				return false
			case onLeft || !onRight && !c.test.Cols().Intersects(rightCols):
				leftSteps, leftCols = append(leftSteps, s), leftCols.Union(s.defines)
			default:
				rightSteps, rightCols = append(rightSteps, s), rightCols.Union(s.defines)
			}
		}
	}
	j.left, j.right = applySteps(j.left, leftSteps), applySteps(j.right, rightSteps)
	return true
}

// fullJoinByMatches builds a FULL JOIN whose condition has a subquery that reads both sides. A second
// copy of the join, as an inner one, gives the combinations of values that match, and the two sides
// are joined through those.
func (b *binder) fullJoinByMatches(j *joining) *operators.Node {
	for _, c := range j.on {
		if c.test.Volatile() || slices.ContainsFunc(c.steps, func(s step) bool { return s.subquery == nil }) {
			panic(diagnose.Unsupported(j.On.Pos(), "this use of a volatile function in the condition of a FULL JOIN"))
		}
	}
	left, right := b.conditionColumns(j)
	relations := b.block.relations
	b.block.relations = slices.Clone(relations[:j.leftStart])
	written := *j.Join
	written.Kind = "inner"
	inner := b.joinSides(&written)
	b.joinCondition(&inner)
	leftValues, rightValues := b.conditionColumns(&inner)
	b.block.relations = relations

	var p projector
	matched := b.q.Col(b.compute(&p, b.q.Bool(true), "matched"))
	matches := p.over(b.distinct(b.joinOn(&inner), slices.Concat(leftValues, rightValues)))
	leftMatches := operators.NewNode(&operators.LeftJoin{On: b.sameValues(left, leftValues)}, j.left, matches)
	return operators.NewNode(&operators.FullJoin{On: b.sameValues(right, rightValues).With(matched)}, leftMatches, j.right)
}

// sameValues returns the condition that two lists of columns are not distinct.
func (b *binder) sameValues(left, right operators.ColList) operators.Conds {
	tests := make([]*operators.Scalar, len(left))
	for i := range left {
		tests[i] = b.q.Compare(types.NotDistinct, b.q.Col(left[i]), b.q.Col(right[i]))
	}
	return operators.NewConds(tests...)
}
