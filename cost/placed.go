package cost

import (
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/physical"
)

// placedJoin is a join under some filters from above.
type placedJoin struct {
	// keyedJoin is nil for nested loops.
	*keyedJoin
	expr  *memo.Expr
	above filters
	below [2]filters
}

// joinAt returns a join under some filters, until the next call. It returns nil for any other operator.
func (p *prices) joinAt(e *memo.Expr, above filters) *placedJoin {
	keyed := p.keyed(e)
	var kind operators.JoinKind
	if loops, ok := e.Op.(*physical.NestedLoopJoin); ok {
		kind = loops.Join.Kind
	} else if keyed != nil {
		kind = keyed.Join.Kind
	} else {
		return nil
	}
	j := &p.placed
	*j = placedJoin{keyedJoin: keyed, expr: e, above: above}
	// heldOnly is the strength of the filters that thin out just the held rows, and so add to the join's own.
	heldOnly := 0
	for _, f := range above {
		if f == 0 || kind == operators.Full {
			break
		}
		var cols [2]operators.ColID
		for side, input := range e.Inputs {
			cols[side] = j.across(p.filterable(input), physical.Side(side), f.col())
			j.below[side] = j.below[side].with(input, cols[side], f.strength())
		}
		if j.keyedJoin != nil && cols[1-j.Build] == 0 {
			heldOnly += f.strength()
		}
	}
	if j.keyedJoin == nil || len(j.sources) == 0 {
		return j
	}
	// A join on several keys makes a filter for each, but they mostly drop the same rows.
	best := filterSource{share: 1}
	for _, source := range j.sources {
		if source.share *= min(shareOf(heldOnly)*source.repeats, 1); source.share < best.share {
			best = source
		}
	}
	probe := 1 - j.Build
	j.below[probe] = j.below[probe].with(e.Inputs[probe], best.col, strengthOf(best.share))
	return j
}

// across returns the column of one input that a filter on one of the join's can test, or 0. A join
// that is not inner does not make its keys equal, but a right row matters only if it matches.
func (j *placedJoin) across(open operators.ColSet, side physical.Side, col operators.ColID) operators.ColID {
	g := j.expr.Group()
	if equal := equalIn(open, g, col); equal != 0 || j.keyedJoin == nil {
		return equal
	}
	for _, key := range j.Keys {
		own, other := key.Of(side).AsColumn(), key.Of(1-side).AsColumn()
		if key.Nulls == physical.NullsDiffer && (side == physical.Right || j.Join.Kind == operators.Inner) &&
			open.Contains(own) && (other == col || classOf(g, col).Contains(other)) {
			return own
		}
	}
	return 0
}
