package eager

import (
	"slices"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/internal/plan"
	"github.com/riffle/riffle/types"
)

// Step is a partial aggregate at a place, and what the aggregates above it become.
type Step struct {
	Keys           operators.ColSet
	States, Merges operators.AggCalls

	query *operators.Query
	place *Place
}

// Split divides aggregates between a place and the aggregate above it. It returns nil if one can
// neither be computed there nor be weighted, or if the place's rows are distinct already.
func Split(q *operators.Query, aggs operators.AggCalls, place *Place) *Step {
	s := newStep(q, place)
	if s == nil || aggs.Usage().Volatile {
		return nil
	}
	for _, agg := range aggs {
		merge, ok := s.take(agg)
		if !ok {
			merge, ok = s.takeBranches(agg)
		}
		if !ok {
			merge, ok = s.weigh(agg)
		}
		if !ok {
			return nil
		}
		s.Merges = append(s.Merges, merge)
	}
	if s.losesVariants(s.Merges) {
		return nil
	}
	return s
}

// losesVariants reports whether the step would fold equal values that what is above it tells apart.
func (s *Step) losesVariants(merges operators.AggCalls) bool {
	return s.place.TellsApart(s.query) || plan.TellsApart(s.query, &operators.Aggregate{Aggs: merges}).Intersects(s.Keys)
}

// SplitBoth divides aggregates between the two inputs of an inner join and the aggregate above it.
// It returns nils where Split would.
func SplitBoth(q *operators.Query, aggs operators.AggCalls, join operators.Operator, left, right *memo.Group, keys operators.ColSet) (first, second *Step, merges operators.AggCalls) {
	inputs := []*memo.Group{left, right}
	first, second = newStep(q, placeIn(join, inputs, 0, keys)), newStep(q, placeIn(join, inputs, 1, keys))
	if first == nil || second == nil || aggs.Usage().Volatile {
		return nil, nil, nil
	}
	for _, agg := range aggs {
		merge, ok := first.take(agg)
		if ok {
			merge, ok = second.weigh(merge)
		} else if merge, ok = second.take(agg); ok {
			merge, ok = first.weigh(merge)
		} else if merge, ok = first.weigh(agg); ok {
			merge, ok = second.weigh(merge)
		}
		if !ok {
			return nil, nil, nil
		}
		merges = append(merges, merge)
	}
	if first.losesVariants(merges) || second.losesVariants(merges) {
		return nil, nil, nil
	}
	return first, second, merges
}

func newStep(q *operators.Query, place *Place) *Step {
	if place == nil || place.Input.Props().IsKey(place.Read) {
		return nil
	}
	return &Step{Keys: place.Read, query: q, place: place}
}

// Reduces reports whether the step is expected to leave far fewer rows.
func (s *Step) Reduces() bool {
	input := s.place.Input
	return input.Estimate().Detail.Distinct(s.Keys)*leastReduction <= input.Rows()
}

// Cols lists the columns that the step gives.
func (s *Step) Cols() operators.ColList {
	cols := s.Keys.List()
	for _, state := range s.States {
		cols = append(cols, state.Col)
	}
	return cols
}

// take computes an aggregate's states in this step, if it can, and returns its merge. The step also
// sees rows that the joins will drop, so nothing in it may fail. Where a join pads it, the merge skips
// the NULL states, which is right only if the aggregate would skip that row too.
func (s *Step) take(agg operators.AggCall) (operators.AggCall, bool) {
	usage, cols := operators.AggCalls{agg}.Usage(), s.place.Input.Cols()
	skipsPadding := slices.ContainsFunc(agg.Args, func(arg *operators.Scalar) bool { return arg.StrictCols().Intersects(cols) })
	if agg.Distinct || agg.Func.Split == nil || usage.CanFail || !usage.Reads.SubsetOf(cols) || s.place.padded && !skipsPadding {
		return agg, false
	}
	steps := agg.Func.Split(agg.Signature(s.query))
	merge := operators.AggCall{Col: agg.Col, Func: steps.Merge}
	for _, step := range steps.States {
		merge.Args = append(merge.Args, s.state(operators.AggCall{Func: step.Func, Args: agg.Args, Filter: agg.Filter}, step.Result))
	}
	return merge, true
}

// takeBranches is take for an aggregate whose values come from this place, while its FILTER or the conditions of its
// CASE read another, as a pivot's do. Each branch gets states of its own, and the merge chooses among them.
func (s *Step) takeBranches(agg operators.AggCall) (operators.AggCall, bool) {
	q, cols := s.query, s.place.Input.Cols()
	if len(agg.Args) != 1 || s.place.padded || (operators.AggCalls{agg}).Usage().CanFail {
		return agg, false
	}
	// A CASE has each condition before its result, and one more result at the end.
	parts := agg.Args
	if agg.Args[0].Op.Def() == operators.CaseDef {
		parts = agg.Args[0].Args
	}
	isResult := func(i int) bool { return i%2 == 1 || i == len(parts)-1 }
	var values, tested operators.ColSet
	for i, part := range parts {
		if isResult(i) {
			values = values.Union(part.Cols())
		} else {
			tested = tested.Union(part.Cols())
		}
	}
	if agg.Distinct || agg.Func.Split == nil || values.Empty() || !values.SubsetOf(cols) {
		return agg, false
	}
	if agg.Filter != nil {
		tested = tested.Union(agg.Filter.Cols())
	}
	s.Keys = s.Keys.Union(tested.Intersect(cols))

	steps := agg.Func.Split(agg.Signature(q))
	merge := operators.AggCall{Col: agg.Col, Func: steps.Merge, Filter: agg.Filter}
	for _, step := range steps.States {
		branches := slices.Clone(parts)
		for i, part := range parts {
			if value, constant := part.AsConst(); isResult(i) && constant && value.IsNull() {
				branches[i] = q.Const(types.Null, step.Result)
			} else if isResult(i) {
				branches[i] = s.state(operators.AggCall{Func: step.Func, Args: []*operators.Scalar{part}}, step.Result)
			}
		}
		chosen := branches[0]
		if len(branches) > 1 {
			chosen = q.Scalar(&operators.Case{}, branches...)
		}
		merge.Args = append(merge.Args, chosen)
	}
	return merge, true
}

// state adds a state to the step. Its column follows from its definition, so a place gets the same
// partial aggregate whether it is reached in one step or in two.
func (s *Step) state(call operators.AggCall, result types.Type) *operators.Scalar {
	q := s.query
	parts := slices.Concat(call.Args, []*operators.Scalar{q.Bool(true)})
	if call.Filter != nil {
		parts[len(call.Args)] = call.Filter
	}
	if call.Args.Usage().Reads.Empty() {
		// Nothing else tells a count of this place's rows from a count of another's.
		parts = append(parts, s.place.label(q), q.Bool(false))
	}
	// The call stands for the list of its arguments, and is never evaluated.
	call.Col = q.DerivedColumn(call.Func.Name, q.Scalar(&operators.Coalesce{}, parts...), result)
	if !slices.ContainsFunc(s.States, call.Equal) {
		s.States = append(s.States, call)
	}
	return q.Col(call.Col)
}

// weigh leaves an aggregate above this step, and makes up for the rows that the step folds. The
// columns that it reads of the step's input become keys.
func (s *Step) weigh(agg operators.AggCall) (operators.AggCall, bool) {
	q, usage := s.query, operators.AggCalls{agg}.Usage()
	s.Keys = s.Keys.Union(usage.Reads.Intersect(s.place.Input.Cols()))
	if agg.Distinct || agg.Func.IgnoresDuplicates {
		return agg, true
	}
	if usage.CanFail || slices.ContainsFunc(agg.Args, func(arg *operators.Scalar) bool { return agg.Func != builtin.Count && !arg.Type.IsNumeric() }) {
		return agg, false
	}
	weight := s.state(operators.AggCall{Func: builtin.Count}, types.Int64)
	if s.place.padded {
		weight = q.Scalar(&operators.Coalesce{}, weight, q.Const(types.NewInt(1), types.Int64))
	}
	exact := q.Column(agg.Col).Type != types.Int64
	switch agg.Func {
	case builtin.Count:
		for _, arg := range agg.Args {
			weight = q.Scalar(&operators.Case{}, q.IsNull(arg), q.Const(types.Null, types.Int64), weight)
		}
		agg.Func, agg.Args = builtin.CountMerge, []*operators.Scalar{weight}
	case builtin.Sum, builtin.CountMerge:
		agg.Args = []*operators.Scalar{times(q, agg.Args[0], weight, exact)}
	case builtin.Avg:
		agg.Func, agg.Args = builtin.AvgMerge, []*operators.Scalar{times(q, agg.Args[0], weight, exact), weight}
	case builtin.AvgMerge:
		agg.Args = []*operators.Scalar{times(q, agg.Args[0], weight, exact), times(q, agg.Args[1], weight, false)}
	default:
		return agg, false
	}
	return agg, true
}

// times multiplies a number by a bigint. With exact set, the sum of the products is not limited
// to a bigint, so neither may they be.
func times(q *operators.Query, x, weight *operators.Scalar, exact bool) *operators.Scalar {
	const bigintDigits = 19
	switch wide := types.Decimal(bigintDigits, 0); {
	case x.Type.IsFloat():
		x, weight = q.Cast(x, types.Float64), q.Cast(weight, types.Float64)
	case x.Type == types.Numeric:
		weight = q.Cast(weight, x.Type)
	case x.Type.Kind == types.KindDecimal:
		weight = q.Cast(weight, wide)
	case x.Type == types.Int64 && exact:
		x, weight = q.Cast(x, wide), q.Cast(weight, wide)
	}
	return q.Scalar(&operators.Arith{Op: types.Multiply}, x, weight)
}

// FoldEach applies a step on a union's columns to each of its inputs, and lists the columns of each that stand for step.Cols.
func FoldEach(c *memo.Context, step *Step, cols operators.ColList, sources operators.ColLists, inputs []*memo.Group) ([]*memo.Group, operators.ColLists) {
	folded := make([]*memo.Group, len(inputs))
	lists := make(operators.ColLists, len(inputs))
	for i, input := range inputs {
		renamer := plan.Renamer(c.Query, cols, sources[i])
		own := &Step{query: c.Query, place: Whole(input, operators.ColSet{})}
		lists[i] = step.Keys.List().Rewrite(renamer)
		keys := lists[i].Set()
		for _, state := range step.States {
			call := state.Rewrite(renamer)
			if project, ok := input.Normal().Op.(*operators.Project); ok && !project.Items.Usage().Volatile && !project.Items.Usage().CanFail {
				call = call.Rewrite(plan.Inliner(c, project.Items))
			}
			lists[i] = append(lists[i], own.state(call, c.Query.Column(state.Col).Type).AsColumn())
		}
		folded[i] = c.Build(&operators.PartialAggregate{Keys: keys, Aggs: own.States}, input)
	}
	return folded, lists
}
