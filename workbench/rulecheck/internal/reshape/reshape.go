package reshape

import (
	"math/rand/v2"
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
)

// Shaper changes plans. It serves one goroutine.
type Shaper struct {
	Random *rand.Rand
	// Tables are those that a change may bring in.
	Tables []catalog.Table
}

// place is an operator of a plan, and the plans that come of changing it.
type place struct {
	*Shaper
	q *operators.Query
	node
	// outer holds the columns of enclosing queries.
	outer operators.ColSet
	// The operator is input side of the one above.
	above *place
	side  int

	changes []change
}

// change is a replacement for a place. The operators above read each column to[i] in place of from[i].
type change struct {
	node
	from, to operators.ColList
}

// The kinds of change. The first ones change an operator, and the others what stands in its place.
var kinds = []func(*place){(*place).changeConds, (*place).changeOperands, (*place).changeFields, (*place).simplify, (*place).wrap, (*place).wrapInJoin}

// Sweep returns the plan with each change at each place that can take it.
func (s *Shaper) Sweep(p *Plan) []*Plan { return s.each(p, kinds...) }

// Simpler returns the plan with each of its parts left out or made plainer.
func (s *Shaper) Simpler(p *Plan) []*Plan {
	return s.each(p, (*place).simplify, (*place).simplifyScalars)
}

func (s *Shaper) each(p *Plan, kinds ...func(*place)) (plans []*Plan) {
	places := s.places(p.copy(nil))
	for _, at := range places {
		for _, kind := range kinds {
			kind(at)
		}
		twin := twinOf(at, places)
		for _, c := range at.changes {
			plans = append(plans, at.apply(c))
			if twin != nil {
				plans = append(plans, at.applyToBoth(c, twin))
			}
		}
	}
	return slices.DeleteFunc(plans, func(plan *Plan) bool { return !plan.valid() })
}

// Vary returns the plan with one change, most often near the top.
func (s *Shaper) Vary(p *Plan) *Plan {
	const tries = 8
	places := s.places(p.copy(nil))
	for range tries {
		at := places[min(s.Random.IntN(len(places)), s.Random.IntN(len(places)))]
		at.changes = nil
		kinds[max(0, s.Random.IntN(len(kinds)+1)-1)](at)
		if at.changes == nil {
			continue
		}
		c := at.changes[s.Random.IntN(len(at.changes))]
		plan := at.apply(c)
		if twin := twinOf(at, places); twin != nil && s.Random.IntN(2) == 0 {
			plan = at.applyToBoth(c, twin)
		}
		if plan.valid() {
			return plan
		}
	}
	return p
}

// places lists a plan's first operators, level by level.
func (s *Shaper) places(p *Plan) []*place {
	const most = 12
	places := []*place{{Shaper: s, q: p.q, node: p.root}}
	for i := 0; i < len(places) && len(places) < most; i++ {
		at := places[i]
		for side, input := range at.Inputs {
			places = append(places, &place{Shaper: s, q: p.q, node: input, outer: at.outer.Union(boundFor(at.node, side)), above: at, side: side})
		}
	}
	return places
}

func (p *place) apply(c change) *Plan {
	renamer := &operators.Rewriter{Query: p.q, Column: func(col operators.ColID) operators.ColID {
		if i := slices.Index(c.from, col); i >= 0 {
			return c.to[i]
		}
		return col
	}}
	for ; p.above != nil; p = p.above {
		inputs := slices.Clone(p.above.Inputs)
		inputs[p.side] = c.node
		above := place{node: operators.NewNode(p.above.Op.Rewrite(renamer), inputs...), outer: p.above.outer}
		c.node = operators.NewNode(above.withinInputs(), inputs...)
	}
	return &Plan{p.q, c.node}
}

// put offers a replacement that has the place's columns.
func (p *place) put(op operators.Operator, inputs ...node) {
	p.changes = append(p.changes, change{node: operators.NewNode(op, inputs...)})
}

// become offers another operator on the same inputs.
func (p *place) become(op operators.Operator) { p.put(op, p.Inputs...) }

// isFixed reports whether the operator has to stay directly where it is.
func (p *place) isFixed() bool {
	return p.Op.Def() == operators.OutputDef || p.Op.Def() == operators.CTEProducerDef
}

// numbers picks an integer column of each table among cols, and one of those that are computed.
func (p *place) numbers(cols operators.ColSet) (picked []scalar) {
	list := cols.List()
	p.Random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	var seen []*operators.TableRef
	for _, col := range list {
		if info := p.q.Column(col); info.Type.IsInteger() && !slices.Contains(seen, info.Table) {
			seen, picked = append(seen, info.Table), append(picked, p.q.Col(col))
		}
	}
	return picked
}

// readable picks numbers of each input, and one of an enclosing query.
func (p *place) readable() (picked []scalar) {
	const mostOfAnInput = 2
	for _, input := range p.Inputs {
		own := p.numbers(columnsOf(input))
		picked = append(picked, own[:min(mostOfAnInput, len(own))]...)
	}
	outer := p.numbers(p.outer)
	return append(picked, outer[:min(1, len(outer))]...)
}
