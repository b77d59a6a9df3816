package transforms

import (
	"slices"
	"strconv"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

func splittable(aggs operators.AggCalls) bool {
	usage := aggs.Usage()
	return !usage.CanFail && !usage.Volatile &&
		!slices.ContainsFunc(aggs, func(agg operators.AggCall) bool { return agg.Distinct || agg.Func.Split == nil })
}

// split returns the two steps of each aggregate. A state's column follows from the aggregate's,
// so it is the same wherever the first step is placed.
func split(q *operators.Query, aggs operators.AggCalls) (states, merges operators.AggCalls) {
	for _, agg := range aggs {
		steps := agg.Func.Split(agg.Signature(q))
		merge := operators.AggCall{Col: agg.Col, Func: steps.Merge}
		for i, step := range steps.States {
			state := operators.AggCall{Func: step.Func, Args: agg.Args, Filter: agg.Filter}
			at := slices.IndexFunc(states, func(known operators.AggCall) bool {
				state.Col = known.Col
				return known.Equal(state) && q.Column(known.Col).Type == step.Result
			})
			if at < 0 {
				state.Col = q.DerivedColumn("state"+strconv.Itoa(i), q.Col(agg.Col), step.Result)
				at, states = len(states), append(states, state)
			}
			merge.Args = append(merge.Args, q.Col(states[at].Col))
		}
		merges = append(merges, merge)
	}
	return states, merges
}

// place is an input of some join within a block, where an aggregate can be put.
type place struct {
	Input rel
	// Keys are the columns of Input that the joins and the grouping above it read.
	Keys operators.ColSet

	join  *memo.Expr
	side  int
	above *place
}

// placesBelow returns the places in a block of joins that hold all that aggs reads. It finds none
// in a block that has a partial aggregate already.
func placesBelow(block rel, keys operators.ColSet, aggs operators.AggCalls) []*place {
	if hasPartial(block) {
		return nil
	}
	args := aggs.Usage().Reads
	var places []*place
	var descend func(r rel, read operators.ColSet, above *place)
	descend = func(r rel, read operators.ColSet, above *place) {
		e := r.Normal()
		join, ok := operators.JoinTypeOf(e.Op)
		if !ok || join.Kind == operators.Full || volatile(e.Op) {
			return
		}
		read = read.Union(operators.UsageOf(e.Op).Reads)
		for side, input := range e.Inputs {
			enters := side == 0 || join.Kind == operators.Inner || join.Kind == operators.Left && skipPadding(aggs, input)
			if enters && args.SubsetOf(input.Cols()) {
				p := &place{Input: input, Keys: read.Intersect(input.Cols()), join: e, side: side, above: above}
				places = append(places, p)
				descend(input, read, p)
			}
		}
	}
	descend(block, keys, nil)
	return places
}

func hasPartial(r rel) bool {
	return r.Normal().Op.Def() == operators.PartialAggregateDef || isJoin(r) && slices.ContainsFunc(r.Normal().Inputs, hasPartial)
}

// skipPadding reports whether every aggregate skips a row in which r's columns are NULL, as its
// merge step will skip the NULL states of such a row. count(*) does not.
func skipPadding(aggs operators.AggCalls, r rel) bool {
	return !slices.ContainsFunc(aggs, func(agg operators.AggCall) bool {
		return !slices.ContainsFunc(agg.Args, func(arg scalar) bool { return arg.StrictCols().Intersects(r.Cols()) })
	})
}

// leastReduction is the factor by which grouping has to shrink its input to be worth costing.
const leastReduction = 1.5

// Reduces reports whether grouping here is expected to leave far fewer rows.
func (p *place) Reduces() bool {
	return p.Input.Estimate().Detail.Distinct(p.Keys)*leastReduction <= p.Input.Rows()
}

// Holding returns the block with another input in this place.
func (p *place) Holding(c *memo.Context, input rel) rel {
	for ; p != nil; p = p.above {
		inputs := slices.Clone(p.join.Inputs)
		inputs[p.side] = input
		input = c.Build(p.join.Op, inputs...)
	}
	return input
}
