package cost

import (
	"cmp"

	"github.com/riffle/riffle/internal/casts"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// condsWork is for each row, where each conjunct passes a share of them on to the next.
func (p *prices) condsWork(inputs []*memo.Group, conds operators.Conds, share float64) (work float64) {
	for i := len(conds) - 1; i >= 0; i-- {
		work = work*share + p.scalarWork(inputs, conds[i])
	}
	return work
}

// largestWalked is the size above which a scalar is priced by its size alone.
const largestWalked = 64

// scalarWork is for each row. The scalar reads columns of inputs.
func (p *prices) scalarWork(inputs []*memo.Group, s *operators.Scalar) float64 {
	if len(s.Args) == 0 {
		return 0
	}
	if s.ID() >= len(p.scalars) {
		p.scalars = append(p.scalars, make([]float64, s.ID()+32-len(p.scalars))...)
	}
	if p.scalars[s.ID()] == 0 {
		work := p.walk(inputs, s)
		p.scalars[s.ID()] = work
	}
	return p.scalars[s.ID()]
}

// quotientCost is that of an exact division, in the unit of a function's cost.
const quotientCost = 10

func (p *prices) walk(inputs []*memo.Group, s *operators.Scalar) float64 {
	for _, input := range inputs {
		if s.Cols().SubsetOf(input.Cols()) && !s.Volatile() && p.coded(input, s) {
			// The outcome is looked up by the code, as a key is in a bitmap.
			return p.sieveRow
		}
	}
	work, compare := p.compute, p.compare
	if isString(s.Args[0].Type) {
		work, compare = p.compareText, p.compareText
	}
	switch op := s.Op.(type) {
	case *operators.Compare, *operators.IsNull:
		work = compare
	case *operators.In:
		return work + compare + p.scalarWork(inputs, s.Args[0])
	case *operators.Or:
		work = p.orBranch * float64(len(s.Args))
	case *operators.And, *operators.Not:
		work = 0
	case *operators.Like:
		work = p.likeRow
	case *operators.Call:
		work = p.callRow * cmp.Or(op.Fn.Cost, 1)
	case *operators.Cast:
		if from := s.Args[0].Type; from == types.Text || op.To == types.Text {
			work = p.callRow * casts.TextCost
		}
	case *operators.Arith:
		if op.Op == types.Divide && s.Type == types.Numeric {
			work = p.callRow * quotientCost
		}
	}
	if s.Size() > largestWalked {
		return p.compute * float64(s.Size()) / 2
	}
	for _, arg := range s.Args {
		work += p.scalarWork(inputs, arg)
	}
	return work
}
