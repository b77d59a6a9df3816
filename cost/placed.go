package cost

import (
	"github.com/riffle/riffle/internal/access"
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// below returns the filters that reach an input: those from above that pass e, and e's own. It predicts
// implementations.PlaceRuntimeFilters, from the same traits.
func (p *prices) below(e *memo.Expr, above filters, input int) (below filters) {
	// The search asks for a join's cost, and then for its inputs' situations.
	j := &p.placed
	if j.expr != e || j.above != above {
		j = p.joinAt(e, above)
	}
	if j != nil {
		return j.below[input]
	}
	for _, f := range above {
		if f != 0 {
			below = below.with(e.Inputs[input], p.passed(e, f, input), f.strength())
		}
	}
	return below
}

// passed returns the column of an input on which a filter above e goes on towards a scan, or 0.
func (p *prices) passed(e *memo.Expr, f filter, input int) operators.ColID {
	if p.entersInvariant(e, input) {
		return 0
	}
	filter := operators.ColumnFilter{Cols: classOf(e.Group(), f.col()).Add(f.col())}
	cols := operators.PassFilter(e.Op, filter, input, e.InputCols(input))
	if cols.Contains(f.col()) && p.filterable(e.Inputs[input], f.col()) {
		return f.col()
	}
	for col := range cols.All() {
		if p.filterable(e.Inputs[input], col) {
			return col
		}
	}
	return 0
}

// filterable reports whether a filter on one of g's columns can go down to a large table's scan.
func (p *prices) filterable(g *memo.Group, col operators.ColID) bool {
	if known := p.group(g); p.unfiltered || known.traced.Contains(col) {
		return known.filterable.Contains(col)
	}
	e, equal := g.Normal(), classOf(g, col).Add(col)
	reaches := false
	if scan, ok := e.Op.(*operators.Scan); ok {
		reaches = storedRows(scan.Table, g) >= leastFiltered && access.ScannedByEngine(scan.Table)
	}
	for i, input := range e.Inputs {
		if p.entersInvariant(e, i) {
			continue
		}
		for source := range operators.PassFilter(e.Op, operators.ColumnFilter{Cols: equal}, i, input.Cols()).All() {
			reaches = reaches || p.filterable(input, source)
		}
	}

	known := p.group(g)
	known.traced = known.traced.Union(equal)
	if reaches {
		known.filterable = known.filterable.Union(equal)
	}
	return reaches
}

// placedJoin is a join on keys under some filters from above.
type placedJoin struct {
	*keyedJoin
	expr  *memo.Expr
	above filters
	below [2]filters
}

// joinAt returns a join on keys under some filters, until the next call. It returns nil for any other operator.
func (p *prices) joinAt(e *memo.Expr, above filters) *placedJoin {
	keyed := p.keyed(e)
	if keyed == nil {
		return nil
	}
	j := &p.placed
	*j = placedJoin{keyedJoin: keyed, expr: e, above: above}
	probe := 1 - j.Build

	// buildOnly is the strength of the filters that thin out just the build side, and so add to the join's own.
	buildOnly := 0
	for _, f := range above {
		if f == 0 {
			break
		}
		cols := p.routeOf(j, f)
		for side, input := range e.Inputs {
			j.below[side] = j.below[side].with(input, cols[side], f.strength())
		}
		if cols[probe] == 0 {
			buildOnly += f.strength()
		}
	}

	// A join on several keys makes a filter for each, but they mostly drop the same rows.
	best := ownFilter{share: 1}
	for _, own := range j.filters {
		own.share *= min(shareOf(buildOnly)*own.repeats, 1)
		if own.share < best.share {
			best = own
		}
	}
	j.below[probe] = j.below[probe].with(e.Inputs[probe], best.col, strengthOf(best.share))
	return j
}

// route says which column of each input of a join a filter on one of the join's goes on to.
type route struct {
	from operators.ColID
	to   [2]operators.ColID
}

// routeOf remembers passed, since a join is priced in many situations.
func (p *prices) routeOf(j *placedJoin, f filter) [2]operators.ColID {
	for _, known := range j.routes {
		if known.from == f.col() {
			return known.to
		}
	}
	to := [2]operators.ColID{p.passed(j.expr, f, 0), p.passed(j.expr, f, 1)}
	j.routes = append(j.routes, route{f.col(), to})
	return to
}
