package transforms

import (
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// firstTime is true the first time that a rule asks about a scalar.
func firstTime(c *memo.Context, s scalar) bool { return c.Once(s) }

// reads reports whether an operator reads any of r's columns.
func reads(op operators.Operator, r rel) bool {
	return operators.UsageOf(op).Reads.Intersects(r.Cols())
}

// nulls defines each of r's columns as NULL.
func nulls(q *operators.Query, r rel) operators.Projections {
	var items operators.Projections
	for col := range r.Cols().All() {
		items = append(items, operators.Projection{Col: col, Expr: q.Const(types.Null, q.Column(col).Type)})
	}
	return items
}

// mostFacts is how many comparisons with constants a column may come to have. Without a bound, each of n inputs
// that are joined on one key would get the filters of all the others.
const mostFacts = 8

// carriedOver returns what on's equalities add to to, given what is known of from. It returns no
// conjunct twice, which is what ends the derivation.
func carriedOver(c *memo.Context, on operators.Conds, from, to rel) operators.Conds {
	var derived []scalar
	for _, cond := range on {
		known, target, ok := cond.AsEquality()
		if ok && !from.Cols().Contains(known) {
			known, target = target, known
		}
		if !ok || !from.Cols().Contains(known) || !to.Cols().Contains(target) {
			continue
		}
		facts := factsOn(from, known, nil)
		if len(facts) == 0 {
			continue
		}
		held := factsOn(to, target, nil)
		for _, fact := range facts[:max(min(len(facts), mostFacts-len(held)), 0)] {
			twin := c.Query.Substitute(fact, fact.Cols(), func(operators.ColID) scalar { return c.Query.Col(target) })
			if !slices.Contains(held, twin) && c.Once(twin) {
				derived = append(derived, twin)
			}
		}
	}
	return operators.NewConds(derived...)
}

// factsOn appends the comparisons of a column with constants that filters within r have applied.
func factsOn(r rel, col operators.ColID, facts []scalar) []scalar {
	e := r.Normal()
	inputs := e.Inputs
	switch op := e.Op.(type) {
	case *operators.Filter:
		for _, cond := range op.Conds {
			if comparesWithConstants(cond, col) {
				facts = append(facts, cond)
			}
		}
	case *operators.InnerJoin, *operators.Project, *operators.Aggregate, *operators.Window, *operators.Limit:
	case *operators.FullJoin:
		return facts
	case operators.JoinLike:
		inputs = inputs[:1]
	default:
		return facts
	}
	for _, input := range inputs {
		if input.Cols().Contains(col) {
			return factsOn(input, col, facts)
		}
	}
	return facts
}

func comparesWithConstants(s scalar, col operators.ColID) bool {
	if s.Cols() != operators.Cols(col) || !s.Safe() {
		return false
	}
	switch s.Op.(type) {
	case *operators.Compare, *operators.In, *operators.Like:
		return s.Args[0].AsColumn() == col && !slices.ContainsFunc(s.Args[1:], func(arg scalar) bool { return !arg.Cols().Empty() })
	case *operators.And, *operators.Or, *operators.Not:
		return !slices.ContainsFunc(s.Args, func(arg scalar) bool { return !comparesWithConstants(arg, col) })
	}
	return false
}

// filterable returns the columns of each table, in a join's inputs, that its condition can filter.
func filterable(join operators.JoinLike, left, right rel) []operators.ColSet {
	tables := tablesIn(right, nil)
	if def := join.Def(); def == operators.InnerJoinDef || def == operators.SemiJoinDef {
		tables = tablesIn(left, tables)
	}
	return tables
}

func tablesIn(r rel, tables []operators.ColSet) []operators.ColSet {
	switch e := r.Normal(); e.Op.(type) {
	case *operators.InnerJoin:
		return tablesIn(e.Inputs[1], tablesIn(e.Inputs[0], tables))
	case *operators.LeftJoin, *operators.SemiJoin, *operators.AntiJoin:
		return tablesIn(e.Inputs[0], tables)
	}
	return append(tables, r.Cols())
}

// impliedFor returns the OR of what each branch says about cols alone, or nil if one says nothing.
func impliedFor(c *memo.Context, branches []scalar, cols operators.ColSet) scalar {
	var parts []scalar
	for _, branch := range branches {
		if !branch.Cols().Intersects(cols) {
			return nil
		}
		var own []scalar
		for _, cond := range conjunctsOf(branch) {
			switch {
			case cond.Safe() && !cond.Cols().Empty() && cond.Cols().SubsetOf(cols):
				own = append(own, cond)
			case cond.Op.Def() == operators.OrDef:
				if implied := impliedFor(c, cond.Args, cols); implied != nil {
					own = append(own, implied)
				}
			}
		}
		if len(own) == 0 {
			return nil
		}
		parts = append(parts, c.Query.And(own...))
	}
	return c.Simplify(c.Query.Or(parts...))
}
