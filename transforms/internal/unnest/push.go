package unnest

import (
	"math"
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/transforms/internal/plan"
	"github.com/riffle/riffle/types"
)

// needsDomain reports whether g has to be evaluated for each value of the domain: because it reads
// the value, or must not run without one, or must run afresh for each.
func (u *unnester) needsDomain(g *memo.Group) bool {
	props := g.Props()
	if props.Outer.Intersects(u.outer.Set()) || props.CanFail || props.Volatile {
		return true
	}
	found := false
	if len(u.shared) > 0 {
		plan.Walk(g, func(e *memo.Expr) bool {
			if consumer, ok := e.Op.(*operators.CTEConsumer); ok && u.shared[consumer.ID].id != 0 {
				found = true
			}
			return !found
		})
	}
	return found
}

// bind returns op reading the domain's columns in place of the outer ones.
func (u *unnester) bind(op operators.Operator, domain operators.ColList) operators.Operator {
	rewriter := plan.Inliner(u.Context, plan.Aliases(u.Query, u.outer, domain))
	rewriter.Column = plan.Renamer(u.Query, u.outer, domain).Column // for an ordering or a set of keys
	return op.Rewrite(rewriter)
}

// push returns g's rows for every value of the domain, less those that fail the links, and the
// columns that hold that value.
func (u *unnester) push(g *memo.Group, links operators.Conds) (*memo.Group, operators.ColList) {
	pushed, domain := u.pushThrough(g, links)
	if links.Empty() {
		return pushed, domain
	}
	return u.Build(u.bind(&operators.Filter{Conds: links}, domain), pushed), domain
}

func (u *unnester) pushThrough(g *memo.Group, links operators.Conds) (*memo.Group, operators.ColList) {
	e := g.Normal()
	if producer, ok := e.Op.(operators.Producer); ok {
		return u.producer(producer, e.Inputs[0])
	}
	if consumer, ok := e.Op.(*operators.CTEConsumer); ok && u.shared[consumer.ID].id == 0 || !u.needsDomain(g) {
		domain, cols := u.domain()
		return u.Build(&operators.InnerJoin{}, domain, g), cols
	}

	// These need more than a change of their own fields.
	switch op := e.Op.(type) {
	case *operators.Values:
		return u.rows(op)
	case *operators.CTEAnchor:
		return u.anchor(op, e.Inputs[0], e.Inputs[1])
	case *operators.CTEConsumer:
		shared := u.shared[op.ID]
		domain := u.Query.Twins(shared.domain)
		return u.Build(&operators.CTEConsumer{ID: shared.id, Cols: slices.Concat(op.Cols, domain), Sources: slices.Concat(op.Sources, shared.domain)}), domain
	case *operators.Aggregate, *operators.GroupingSets, *operators.Limit:
		input, domain := u.push(e.Inputs[0], passedDown(links, e, 0))
		return u.folding(u.bind(op, domain), input, domain)
	case *operators.Filter:
		links = links.And(linksIn(op.Conds, u.outer.Set(), g))
	}

	switch op := e.Op.(type) {
	case operators.Partitioner:
		return u.partitioned(e, links)
	case operators.JoinLike:
		return u.join(op, e, links)
	case operators.Shorthand:
		if form := plan.Expand(u.Context, op, e.Inputs); form != g {
			return u.pushThrough(form, links)
		}
	}
	panic(types.Errorf(types.FeatureNotSupported, "%s is not supported in a correlated subquery", e.Op.Def().Name))
}

// partitioned gives the domain to all the inputs of an operator that is an operators.Partitioner.
func (u *unnester) partitioned(e *memo.Expr, links operators.Conds) (*memo.Group, operators.ColList) {
	inputs := make([]*memo.Group, len(e.Inputs))
	domains := make([]operators.ColList, len(e.Inputs))
	for i, input := range e.Inputs {
		inputs[i], domains[i] = u.push(input, passedDown(links, e, i))
	}
	op := u.bind(e.Op, domains[0])
	if anchor, ok := op.(operators.Anchor); ok {
		op = anchor.WithAnchorFields(u.shared[anchor.AnchorFields()].id)
	}
	op, domain := op.(operators.Partitioner).PerDomain(u.Query, domains)
	return u.Build(op, inputs...), domain
}

// folding rebuilds an aggregate or a limit over an input that has the domain.
func (u *unnester) folding(op operators.Operator, input *memo.Group, domain operators.ColList) (*memo.Group, operators.ColList) {
	switch op := op.(type) {
	case *operators.Aggregate:
		return u.aggregate(op, input, domain)
	case *operators.GroupingSets:
		return u.groupingSets(op, input, domain)
	}
	return u.limit(op.(*operators.Limit), input, domain), domain
}

// limit numbers the rows for each value of the domain.
func (u *unnester) limit(op *operators.Limit, input *memo.Group, domain operators.ColList) *memo.Group {
	q, number := u.Query, u.Query.NewColumn("row", types.Int64)
	bound := func(compare types.CompareOp, n int64) *operators.Scalar {
		return q.Compare(compare, q.Col(number), q.Const(types.NewInt(n), types.Int64))
	}
	conds := operators.NewConds(bound(types.Greater, op.Offset))
	if op.Count != operators.NoLimit && op.Count <= math.MaxInt64-op.Offset {
		conds = conds.With(bound(types.LessEqual, op.Offset+op.Count))
	}
	return plan.Filter(u.Context, numbered(u.Context, input, domain.Set(), op.Ordering, number), conds)
}

func (u *unnester) join(op operators.JoinLike, e *memo.Expr, links operators.Conds) (*memo.Group, operators.ColList) {
	full, first := op.Def() == operators.FullJoinDef, 0
	if op.Def() == operators.InnerJoinDef && !u.needsDomain(e.Inputs[0]) {
		first = 1
	}
	left, domain := u.push(e.Inputs[first], passedDown(links, e, first))
	right := e.Inputs[1-first]
	if !full && !u.needsDomain(right) {
		return u.Build(u.bind(op, domain), left, right), domain
	}
	pusher, own := u, domain
	links = passedDown(links, e, 1-first)
	if inner, more := u.sideways(op, left, domain, right); inner != nil {
		pusher = inner
		own = slices.Concat(domain, inner.outer[len(u.outer):])
		links = links.And(more)
	}
	right, other := pusher.push(right, links)
	bound := u.bind(op, domain).(operators.JoinLike)
	joined := u.Build(bound.WithJoinLikeFields(u.sameValues(own, other).And(bound.JoinLikeFields())), left, right)
	if !full {
		return joined, domain
	}
	merged := u.Query.Twins(domain)
	items := make(operators.Projections, len(merged))
	for i, col := range merged {
		items[i] = operators.Projection{Col: col, Expr: u.Query.Scalar(&operators.Coalesce{}, u.Query.Col(domain[i]), u.Query.Col(other[i]))}
	}
	return plan.Project(u.Context, joined, items), merged
}

// rows computes each row of a VALUES list from the domain.
func (u *unnester) rows(op *operators.Values) (*memo.Group, operators.ColList) {
	row := func(i int, cols operators.ColList) (*memo.Group, operators.ColList) {
		values, domain := u.domain()
		items := make(operators.Projections, len(cols))
		for j, col := range cols {
			items[j] = operators.Projection{Col: col, Expr: op.Rows[i][j]}
		}
		return u.Build(u.bind(&operators.Project{Items: items}, domain), values), domain
	}
	if len(op.Rows) == 1 {
		return row(0, op.Cols)
	}
	union := &operators.UnionAll{Cols: op.Cols}
	inputs := make([]*memo.Group, len(op.Rows))
	domains := make([]operators.ColList, len(op.Rows))
	for i := range op.Rows {
		union.Sources = append(union.Sources, u.Query.Twins(op.Cols))
		inputs[i], domains[i] = row(i, union.Sources[i])
	}
	whole, domain := union.PerDomain(u.Query, domains)
	return u.Build(whole, inputs...), domain
}

// producer gives a shared subplan the domain under a new id, which its consumers then read.
func (u *unnester) producer(op operators.Producer, input *memo.Group) (*memo.Group, operators.ColList) {
	input, domain := u.push(input, nil)
	id := u.Query.NewCTE()
	u.shared[op.ProducerFields()] = sharedPlan{id, domain}
	return u.Build(op.WithProducerFields(id), input), domain
}

// anchor leaves a shared subplan as it is, unless that needs the domain itself.
func (u *unnester) anchor(op *operators.CTEAnchor, producer, body *memo.Group) (*memo.Group, operators.ColList) {
	id := op.ID
	if u.needsDomain(producer) {
		producer, _ = u.push(producer, nil)
		id = u.shared[op.ID].id
	}
	body, domain := u.push(body, nil)
	return u.Build(&operators.CTEAnchor{ID: id}, producer, body), domain
}
