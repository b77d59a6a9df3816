package physical

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// KeyLists has the keys of several joins.
type KeyLists = operators.List[JoinKeys]

// Bound is a conjunct of a join that reads "Build Op Probe", in which each scalar is of one side and Op is an inequality.
type Bound struct {
	Cond, Build, Probe *operators.Scalar
	Op                 types.CompareOp
}

// IsLower reports whether the build values that pass are those from some value up.
func (b Bound) IsLower() bool { return b.Op.Holds(1) }

// Bounds are the conjuncts by which sorted build rows are searched.
type Bounds struct {
	// Sorted bounds the scalar that the rows are sorted by, from one end or both.
	Sorted []Bound
	// Other, if there is one, bounds another scalar.
	Other []Bound
}

// Len returns the number of conjuncts.
func (b Bounds) Len() int { return len(b.Sorted) + len(b.Other) }

// Split parts conds into those that are the bounds, and the rest.
func (b Bounds) Split(conds operators.Conds) (used, rest operators.Conds) {
	all := slices.Concat(b.Sorted, b.Other)
	return conds.Split(func(cond *operators.Scalar) bool {
		return slices.ContainsFunc(all, func(bound Bound) bool { return bound.Cond == cond })
	})
}

// AsBound reads a safe conjunct as a Bound, given the columns of the two sides.
func AsBound(cond *operators.Scalar, build, probe operators.ColSet) (Bound, bool) {
	compare, ok := cond.Op.(*operators.Compare)
	if !ok || !cond.Safe() || compare.Op < types.Less || compare.Op > types.GreaterEqual {
		return Bound{}, false
	}
	b := Bound{cond, cond.Args[0], cond.Args[1], compare.Op}
	if !b.Build.Cols().SubsetOf(build) {
		b = Bound{cond, b.Probe, b.Build, b.Op.Mirror()}
	}
	return b, !b.Build.Cols().Empty() && !b.Probe.Cols().Empty() && b.Build.Cols().SubsetOf(build) && b.Probe.Cols().SubsetOf(probe)
}

// BoundsOf picks up to three conjuncts to search by. Unless the rows have to be in some ordering, it
// prefers a scalar that is bounded from both ends.
func BoundsOf(conds operators.Conds, build, probe operators.ColSet, ordering operators.Ordering) (picked Bounds) {
	var all []Bound
	for _, cond := range conds {
		if b, ok := AsBound(cond, build, probe); ok {
			all = append(all, b)
		}
	}
	for _, b := range all {
		if !ordering.Empty() && b.Build.AsColumn() != ordering[0].Col {
			continue
		}
		sorted := []Bound{b}
		if at := slices.IndexFunc(all, func(end Bound) bool { return end.Build == b.Build && end.IsLower() != b.IsLower() }); at >= 0 {
			sorted = append(sorted, all[at])
		}
		if len(sorted) > len(picked.Sorted) {
			picked.Sorted = sorted
		}
	}
	if at := slices.IndexFunc(all, func(b Bound) bool { return !slices.Contains(picked.Sorted, b) }); at >= 0 {
		picked.Other = all[at : at+1]
	}
	return picked
}

// PipelinedInput implements Pipeliner.
func (op *RangeJoin) PipelinedInput() int { return probeInput(op.Join.Kind, op.Build) }

// PipelinedInput implements Pipeliner.
func (*TopNJoin) PipelinedInput() int { return 0 }

// PipelinedInput implements Pipeliner.
func (*IntersectJoin) PipelinedInput() int { return 0 }

// PassFilter implements operators.FilterPasser.
func (op *RangeJoin) PassFilter(filter operators.ColumnFilter, input int) operators.ColSet {
	return PassJoin(op, nil, filter, input)
}

// PassFilter implements operators.FilterPasser.
func (*TopNJoin) PassFilter(filter operators.ColumnFilter, input int) operators.ColSet {
	return (&operators.LimitJoin{}).PassFilter(filter, input)
}

// PassFilter implements operators.FilterPasser.
func (*IntersectJoin) PassFilter(filter operators.ColumnFilter, _ int) operators.ColSet {
	return filter.Cols
}

// LogicalForm implements operators.Shorthand.
func (op *RangeJoin) LogicalForm(_ *operators.Query, inputs []*operators.Node) *operators.Node {
	return operators.NewNode(op.Join.On(op.On), inputs...)
}

// LogicalForm implements operators.Shorthand.
func (op *TopNJoin) LogicalForm(q *operators.Query, inputs []*operators.Node) *operators.Node {
	on := operators.NewConds(conditions(q, op.Keys, op.Bounds)...)
	limited := operators.LimitJoin{Join: op.Join, On: on, Ordering: op.Ordering, Count: op.Limit.Count, Offset: op.Limit.Offset, Residual: op.Residual}
	return limited.LogicalForm(q, inputs)
}

// LogicalForm implements operators.Shorthand.
func (op *IntersectJoin) LogicalForm(q *operators.Query, inputs []*operators.Node) *operators.Node {
	joined := inputs[0]
	for i, keys := range op.Keys {
		on := operators.NewConds(conditions(q, keys, nil)...)
		if i > 0 {
			on = on.With(q.Compare(types.Equal, q.Col(op.Shared[0]), q.Col(op.Shared[i])))
		}
		if i == len(op.Keys)-1 {
			on = on.And(op.Residual)
		}
		joined = operators.NewNode(&operators.InnerJoin{On: on}, joined, inputs[i+1])
	}
	return joined
}
