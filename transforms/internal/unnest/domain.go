// Package unnest removes any dependent join. The subquery is evaluated once, for the domain of
// the outer columns that it reads: their distinct values. Each of its operators carries the domain's
// columns along, and an ordinary join on them brings each outer row together with its results.
package unnest

import (
	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/internal/plan"
	"github.com/riffle/riffle/types"
)

type unnester struct {
	*memo.Context
	// outer are the columns that the domain is of, and values returns a new relation that has them.
	outer  operators.ColList
	values func() (*memo.Group, operators.ColList)
	// shared describes the CTEs that have been given domain columns.
	shared map[operators.CTEID]sharedPlan
	// nesting counts the domains that this one is drawn from.
	nesting int
}

type sharedPlan struct {
	id     operators.CTEID
	domain operators.ColList
}

// ByDomain returns a plan without a dependent join that equals DependentJoin(left, right, on, join).
func ByDomain(c *memo.Context, left, right *memo.Group, on operators.Conds, join operators.JoinType) *memo.Group {
	q := c.Query
	u := &unnester{Context: c, outer: right.Props().Outer.Intersect(left.Cols()).List(), shared: map[operators.CTEID]sharedPlan{}}
	var links operators.Conds
	if len(u.outer) > 0 {
		links = u.usefulLinks(linksIn(on, left.Cols(), right), right)
		u.outer = u.outer.Set().Union(links.Cols().Intersect(left.Cols())).List()
	}
	if texts := u.variantsOf(right); len(texts) > 0 {
		left = plan.Project(c, left, texts)
		u.outer = append(u.outer, texts.Usage().Defines.List()...)
	}
	guards, _ := Guards(on, right.Cols())
	exact := right.Props().CanFail || right.Props().Volatile
	if right.Props().Volatile && len(u.outer) > 0 {
		// Numbering the rows makes each a value of its own, so that each gets its own draws. A
		// subquery that reads no outer column is evaluated once.
		number := q.NewColumn("row", types.Int64)
		left = numbered(c, left, operators.ColSet{}, nil, number)
		u.outer = append(u.outer, number)
	}
	source := left
	if !exact {
		source, guards = narrowest(left, u.outer.Set()), nil
	}
	finish := func(result *memo.Group) *memo.Group { return result }
	if plan.Repeatable(source) && !guards.Volatile() {
		u.values = func() (*memo.Group, operators.ColList) {
			twin, renamer := plan.Copy(c, source)
			return plan.Filter(c, twin, guards.Rewrite(renamer)), u.outer.Rewrite(renamer)
		}
	} else {
		left, finish = u.share(left, guards)
	}
	pushed, domain := u.push(right, links)
	return finish(c.Build(join.On(u.sameValues(u.outer, domain[:len(u.outer)]).And(on)), left, pushed))
}

// variantsOf defines the text of each outer column whose equal values the subquery may tell apart.
// In the domain, that keeps them apart.
func (u *unnester) variantsOf(subquery *memo.Group) (texts operators.Projections) {
	var told operators.ColSet
	plan.Walk(subquery, func(e *memo.Expr) bool {
		told = told.Union(plan.TellsApart(u.Query, e.Op))
		return e.Group().Props().Outer.Intersects(u.outer.Set())
	})
	for col := range told.Intersect(u.outer.Set()).All() {
		texts = append(texts, operators.Projection{Col: u.Query.NewColumn("variant", types.Text), Expr: u.Query.Cast(u.Query.Col(col), types.Text)})
	}
	return texts
}

// Guards splits off the conjuncts of a dependent join that decide whether its subquery, which has
// the columns cols, is evaluated at all. Those that are not safe keep their written order.
func Guards(on operators.Conds, cols operators.ColSet) (guards, rest operators.Conds) {
	waiting := false
	return on.Split(func(cond *operators.Scalar) bool {
		guard := !waiting && !cond.Cols().Intersects(cols)
		waiting = !guard && !cond.Safe()
		return guard
	})
}

// narrowest returns the smallest part of g whose values of cols include all that g has.
func narrowest(g *memo.Group, cols operators.ColSet) *memo.Group {
	e := g.Normal()
	inputs := e.Inputs
	switch e.Op.(type) {
	case *operators.InnerJoin, *operators.Project:
	case *operators.FullJoin:
		return g
	case operators.JoinLike:
		inputs = inputs[:1]
	default:
		return g
	}
	for _, input := range inputs {
		if cols.SubsetOf(input.Cols()) {
			return narrowest(input, cols)
		}
	}
	return g
}

// share makes left a shared subplan, for the domain to read. It returns what stands for left, and
// a function that puts the anchor above the finished plan.
func (u *unnester) share(left *memo.Group, guards operators.Conds) (*memo.Group, func(*memo.Group) *memo.Group) {
	q, id, cols := u.Query, u.Query.NewCTE(), left.Cols().List()
	// The producer gives its columns new ids, and the consumer that stands for left takes the old.
	sources := q.Twins(cols)
	producer := u.Build(&operators.CTEProducer{ID: id}, plan.Project(u.Context, left, plan.Aliases(q, sources, cols)))
	u.values = func() (*memo.Group, operators.ColList) {
		twins := q.Twins(cols)
		renamer := plan.Renamer(q, cols, twins)
		consumer := u.Build(&operators.CTEConsumer{ID: id, Cols: twins, Sources: sources})
		safe, _ := guards.Split(func(cond *operators.Scalar) bool { return !cond.Volatile() })
		return plan.Filter(u.Context, consumer, safe.Rewrite(renamer)), u.outer.Rewrite(renamer)
	}
	return u.Build(&operators.CTEConsumer{ID: id, Cols: cols, Sources: sources}), func(body *memo.Group) *memo.Group {
		return u.Build(&operators.CTEAnchor{ID: id}, producer, body)
	}
}

// domain returns a new instance of the domain, and its columns. When the subquery reads no outer
// column, the domain only says whether there is an outer row, and has a column for the sake of having one.
func (u *unnester) domain() (*memo.Group, operators.ColList) {
	values, cols := u.values()
	if len(cols) > 0 {
		return u.Build(&operators.Aggregate{Keys: cols.Set()}, values), cols
	}
	present := u.Query.NewColumn("present", types.Bool)
	first := u.Build(&operators.Limit{Count: 1}, values)
	return plan.Project(u.Context, first, operators.Projections{{Col: present, Expr: u.Query.Bool(true)}}), operators.ColList{present}
}

// sameValues matches NULL with NULL, since a subquery may well have rows for an outer NULL.
func (u *unnester) sameValues(a, b operators.ColList) operators.Conds {
	conds := make([]*operators.Scalar, len(a))
	for i := range a {
		conds[i] = u.Scalar(&operators.Compare{Op: types.NotDistinct}, u.Query.Col(a[i]), u.Query.Col(b[i]))
	}
	return operators.NewConds(conds...)
}

func numbered(c *memo.Context, g *memo.Group, partition operators.ColSet, ordering operators.Ordering, col operators.ColID) *memo.Group {
	call := operators.WindowCall{
		Func: operators.RowNumber, Call: operators.AggCall{Col: col}, Frame: operators.Frame{End: operators.Bound{Kind: operators.CurrentRow}},
	}
	return c.Build(&operators.Window{Partition: partition, Ordering: ordering, Calls: operators.WindowCalls{call}}, g)
}
