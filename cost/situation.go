package cost

import (
	"math"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// situation is what the operators above a group do to its work. It is packed in a memo.Situation.
type situation struct {
	above  filters
	demand demand
}

// demand says how few of a group's rows are read before a limit stops it: 2^-demand of them.
type demand uint8

const (
	mostHalvings = 1<<(64-len(filters{})*filterBits) - 1
	// demandMargin allows for the wanted rows coming later than an even spread would have them.
	demandMargin = 2
)

func (d demand) share() float64 {
	if d == 0 {
		return 1
	}
	return math.Ldexp(1, -int(d))
}

// demandOf rounds a share up.
func demandOf(share float64) demand {
	if !(share < 1) {
		return 0
	}
	return demand(min(-math.Log2(share), float64(mostHalvings)))
}

func unpack(at memo.Situation) (s situation) {
	for i := range s.above {
		s.above[i] = filter(at & (1<<filterBits - 1))
		at >>= filterBits
	}
	s.demand = demand(at)
	return s
}

func (s situation) pack() memo.Situation {
	at := memo.Situation(s.demand)
	for i := len(s.above) - 1; i >= 0; i-- {
		at = at<<filterBits | memo.Situation(s.above[i])
	}
	return at
}

// rows returns how many of a group's rows are read.
func (s situation) rows(g *memo.Group) float64 {
	rows := s.above.rows(g)
	return max(rows*s.demand.share(), min(rows, 1))
}

// Below implements memo.SituatedCosts.
func (p *prices) Below(e *memo.Expr, at memo.Situation, input int) memo.Situation {
	return p.situationOf(e, unpack(at), input).pack()
}

func (p *prices) situationOf(e *memo.Expr, at situation, input int) situation {
	return situation{p.below(e, at.above, input), demandOn(e, at, input)}
}

// demandOn returns how much of an input is read, given the situation of an expression.
func demandOn(e *memo.Expr, at situation, input int) demand {
	if limit, ok := e.Op.(*physical.Limit); ok && limit.Count != operators.NoLimit {
		return demandOf(demandMargin * (float64(limit.Count) + float64(limit.Offset)) / e.Inputs[0].Rows())
	}
	if at.demand == 0 || !stopsWith(e.Op, input) {
		return 0
	}
	return at.demand
}

// stopsWith reports whether an operator reads an input only as far as its own rows are wanted.
func stopsWith(op operators.Operator, input int) bool {
	switch op := op.(type) {
	case physical.Pipeliner:
		return op.PipelinedInput() == input
	case *physical.MergeJoin:
		return input == 0
	case *physical.CTEAnchor:
		return input == 1
	case *physical.StreamAggregate, *physical.UnionAll:
		return true
	}
	return false
}
