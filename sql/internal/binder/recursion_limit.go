package binder

import (
	"math"
	"slices"

	"github.com/riffle/riffle/operators"
)

// A recursive query need not end by itself, if its reader stops. So whether it ends must not depend on
// an optional rule, and the binder does the two rewrites that it takes.

// placeRecursion puts a recursive query that is read once where it is read, and reports whether it
// did. A volatile one stays shared if that place may run many times.
func (b *binder) placeRecursion(c *cte, body *operators.Node) bool {
	if len(c.consumers) != 1 {
		return false
	}
	node := c.consumers[0]
	repeats := slices.ContainsFunc(pathTo(body, node), func(e edge) bool {
		_, isLoop := e.op.(operators.Loop)
		return e.input == 1 && (isLoop || e.op.Def() == operators.DependentJoinDef)
	})
	if repeats && b.hasVolatile(c.rows.node) {
		return false
	}
	consumer := node.Op.(*operators.CTEConsumer)
	items := make(operators.Projections, len(consumer.Cols))
	for i, col := range consumer.Cols {
		items[i] = operators.Projection{Col: col, Expr: b.q.Col(consumer.Sources[i])}
	}
	*node = *operators.NewNode(&operators.Project{Items: items}, c.rows.node)
	return true
}

// limitRecursions tells each recursive query in a plan how many rows its reader needs, where only
// filters and projections lie between them.
func (b *binder) limitRecursions(node *operators.Node) {
	switch op := node.Op.(type) {
	case *operators.Limit:
		if op.Ordering.Empty() && op.Count != operators.NoLimit && op.Count <= math.MaxInt64-op.Offset {
			b.limitRecursion(node.Inputs[0], op.Offset+op.Count, nil)
		}
	case *operators.DependentJoin:
		// A subquery's first row settles EXISTS, and its second is an error in a scalar.
		exists := !op.Join.Kind.GivesRight() && (op.Join.Test == nil || op.Join.Test.IsTrue())
		if exists {
			b.limitRecursion(node.Inputs[1], 1, op.On)
		} else if op.Join.Kind == operators.Single {
			b.limitRecursion(node.Inputs[1], 2, op.On)
		}
	}
	for _, input := range node.Inputs {
		b.limitRecursions(input)
	}
}

// limitRecursion is told that enough rows of node which pass conds will do.
func (b *binder) limitRecursion(node *operators.Node, enough int64, conds operators.Conds) {
	replace := func(col operators.ColID, with *operators.Scalar) {
		conds = conds.Rewrite(&operators.Rewriter{Query: b.q, Scalar: func(s *operators.Scalar) *operators.Scalar {
			return b.q.Substitute(s, operators.Cols(col), func(operators.ColID) *operators.Scalar { return with })
		}})
	}
	switch op := node.Op.(type) {
	case *operators.Filter:
		b.limitRecursion(node.Inputs[0], enough, op.Conds.And(conds))
	case *operators.Project:
		for _, item := range op.Items {
			replace(item.Col, item.Expr)
		}
		b.limitRecursion(node.Inputs[0], enough, conds)
	case *operators.CTEAnchor:
		b.limitRecursion(node.Inputs[1], enough, conds)
	case *operators.RecursiveUnion:
		for i, col := range op.Cols {
			replace(col, b.q.Col(op.Seed[i]))
		}
		if !conds.Volatile() {
			op.Enough, op.Counted = enough, conds
		}
	}
}
