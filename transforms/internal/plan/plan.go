// Package plan has what the whole-plan rewrites and the rules' helpers share: walking, copying
// and rebuilding normalized plans.
package plan

import (
	"slices"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// Walk visits the normal form of g and of all below it, parents first, going below an expression only if visit says so.
func Walk(g *memo.Group, visit func(e *memo.Expr) bool) {
	if e := g.Normal(); visit(e) {
		for _, input := range e.Inputs {
			Walk(input, visit)
		}
	}
}

// MapInputs returns g with f applied to each input of its normal form.
func MapInputs(c *memo.Context, g *memo.Group, f func(*memo.Group) *memo.Group) *memo.Group {
	e := g.Normal()
	inputs := make([]*memo.Group, len(e.Inputs))
	for i, input := range e.Inputs {
		inputs[i] = f(input)
	}
	return Rebuild(c, g, e.Op, inputs...)
}

// Rebuild returns op applied to inputs, which is g itself when neither has changed.
func Rebuild(c *memo.Context, g *memo.Group, op operators.Operator, inputs ...*memo.Group) *memo.Group {
	if e := g.Normal(); op == e.Op && slices.Equal(inputs, e.Inputs) {
		return g
	}
	return c.Build(op, inputs...)
}

// Expand returns the logical form of an operator on some inputs.
func Expand(c *memo.Context, op operators.Shorthand, inputs []*memo.Group) *memo.Group {
	leaves := make([]*operators.Node, len(inputs))
	for i, input := range inputs {
		leaves[i] = operators.NewNode(&operators.Values{Cols: input.Cols().List()})
	}
	var build func(node *operators.Node) *memo.Group
	build = func(node *operators.Node) *memo.Group {
		if i := slices.Index(leaves, node); i >= 0 {
			return inputs[i]
		}
		built := make([]*memo.Group, len(node.Inputs))
		for i, input := range node.Inputs {
			built[i] = build(input)
		}
		return c.Build(c.SimplifyScalars(node.Op), built...)
	}
	return build(op.LogicalForm(c.Query, slices.Clone(leaves)))
}

// Filter returns the rows of g that pass conds.
func Filter(c *memo.Context, g *memo.Group, conds operators.Conds) *memo.Group {
	if conds.Empty() {
		return g
	}
	return c.Build(&operators.Filter{Conds: conds}, g)
}

// Project returns g with more columns.
func Project(c *memo.Context, g *memo.Group, items operators.Projections) *memo.Group {
	if items.Empty() {
		return g
	}
	return c.Build(&operators.Project{Items: items}, g)
}

// Inliner returns a rewriter that replaces the columns which items define by their definitions.
func Inliner(c *memo.Context, items operators.Projections) *operators.Rewriter {
	defined := items.Usage().Defines
	definition := func(id operators.ColID) *operators.Scalar {
		return items[slices.IndexFunc(items, func(item operators.Projection) bool { return item.Col == id })].Expr
	}
	return &operators.Rewriter{Query: c.Query, Scalar: func(s *operators.Scalar) *operators.Scalar {
		return c.Simplify(c.Query.Substitute(s, defined, definition))
	}}
}

// Renamer returns a rewriter that replaces each column from[i] by to[i].
func Renamer(q *operators.Query, from, to operators.ColList) *operators.Rewriter {
	return &operators.Rewriter{Query: q, Column: func(id operators.ColID) operators.ColID {
		if i := slices.Index(from, id); i >= 0 {
			return to[i]
		}
		return id
	}}
}

// Aliases defines each of cols as the source in the same position.
func Aliases(q *operators.Query, cols, sources operators.ColList) operators.Projections {
	items := make(operators.Projections, len(cols))
	for i, col := range cols {
		items[i] = operators.Projection{Col: col, Expr: q.Col(sources[i])}
	}
	return items
}

// Links reports whether cond is an equality between a scalar of each side, and so can be a hash key.
func Links(cond *operators.Scalar, left, right operators.ColSet) bool {
	_, _, ok := cond.AsJoinKey(left, right)
	return ok
}

// Movable reports whether a join's conjunct may be given pairs of rows that it is not given now.
// An equality that links the inputs always may, even if it can fail.
func Movable(cond *operators.Scalar, left, right operators.ColSet) bool {
	return cond.Safe() || Links(cond, left, right)
}

// Connect appends the equalities that a join needs for a class to hold on its output: one for
// each set of the class's columns that an input already has equal.
func Connect(q *operators.Query, conds []*operators.Scalar, class operators.ColSet, left, right *operators.Props) []*operators.Scalar {
	inLeft := class.Intersect(left.Cols)
	inRight := class.Intersect(right.Cols)
	if inLeft.Empty() || inRight.Empty() {
		return conds
	}
	equate := func(a, b operators.ColID) {
		conds = append(conds, q.Compare(types.Equal, q.Col(min(a, b)), q.Col(max(a, b))))
	}
	first, partner := inLeft.First(), inRight.First()
	for rest := inRight; !rest.Empty(); rest = rest.Minus(right.Equal.Of(rest.First())) {
		equate(first, rest.First())
	}
	for rest := inLeft.Minus(left.Equal.Of(first)); !rest.Empty(); rest = rest.Minus(left.Equal.Of(rest.First())) {
		equate(rest.First(), partner)
	}
	return conds
}
