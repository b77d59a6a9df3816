package cost

import (
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// iterations is how often a loop's body is taken to run where that decides a join's build side. It errs
// high: building on the constant side wastes little in a short loop, and saves a quadratic time in a long one.
const iterations = 100

// sharedRead holds the ids of the shared subplans that a group reads, less those of the loops within it.
var sharedRead = memo.NewProperty(func(e *memo.Expr, inputs []operators.ColSet) (ids operators.ColSet) {
	for _, input := range inputs {
		ids = ids.Union(input)
	}
	switch op := e.Op.(type) {
	case operators.Loop:
		return ids.Remove(operators.ColID(op.LoopFields()))
	case operators.Consumer:
		id, _, _ := op.ConsumerFields()
		return ids.Add(operators.ColID(id))
	}
	return ids
})

// varies reports whether a group reads the table of a loop around it.
func (p *prices) varies(g *memo.Group) bool {
	if !p.hasLoop {
		return false
	}
	for id := range sharedRead.Of(g).All() {
		producer := g.Producer(operators.CTEID(id))
		if producer.Normal().Op.Def() != operators.CTEProducerDef || p.varies(producer) {
			return true
		}
	}
	return false
}

// entersInvariant reports whether an input is a constant part of a loop's body, which no runtime filter enters.
func (p *prices) entersInvariant(e *memo.Expr, input int) bool {
	return p.varies(e.Group()) && !p.varies(e.Inputs[input])
}

// repeat turns the sizes of a join within a loop into those for all its iterations. The engine keeps
// a table that is built on a constant input.
func (p *prices) repeat(e *memo.Expr, s *joinSizes, build physical.Side) {
	if !p.varies(e.Group()) {
		return
	}
	s.pairs *= iterations
	s.rows *= iterations
	s.sides[1-build].Rows *= iterations
	if p.varies(e.Inputs[build]) || build == physical.Left && s.kind != operators.Inner {
		s.sides[build].Rows *= iterations
	}
}

// recursiveUnion stores each row, and looks it up if it must be distinct.
func (p Pricing) recursiveUnion() float64 {
	op, g := p.expr.Op.(*physical.RecursiveUnion), p.expr.Group()
	work := g.Rows() * p.copyWord * float64(len(op.Cols))
	if op.Distinct {
		work += p.grouping(g, g.Rows(), g.Rows(), op.Cols.Set(), nil)
	}
	return work
}
