package binder

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/types"
)

// recursion is a WITH RECURSIVE query of the form seed UNION step. It is recursive only if the step reads it.
type recursion struct {
	union *ast.SetOp
	// terms are the union's inputs before the last, which together are the seed.
	terms []rowset
	// The rest is set once the step has read it, at pos and in block.
	id       operators.CTEID
	seed     rowset
	consumer *operators.Node
	pos      int
	block    *block
}

// definedBy returns the query under WITH RECURSIVE that is being bound, if a UNION is its whole body.
func (b *binder) definedBy(op *ast.SetOp) *cte {
	for c := b.ctes; c != nil && op.Op == "union"; c = c.earlier {
		if c.written.Recursive && c.written.Query.Body == ast.Body(op) {
			return c
		}
	}
	return nil
}

func invalidRecursion(c *cte, pos int, problem string) diagnose.Failure {
	return diagnose.At(pos, diagnose.InvalidRecursion, "recursive reference to query %q must not appear %s", c.name, problem)
}

// workingTable binds a query's mention of itself.
func (b *binder) workingTable(c *cte, pos int) rowset {
	r := c.recursion
	union, isSetOp := c.written.Query.Body.(*ast.SetOp)
	switch {
	case c.clause.binding[len(c.clause.binding)-1] != c:
		panic(diagnose.Unsupported(pos, "mutual recursion between WITH queries"))
	case !isSetOp || union.Op != "union":
		panic(diagnose.At(pos, diagnose.InvalidRecursion, "recursive query %q does not have the form non-recursive-term UNION [ALL] recursive-term", c.name))
	case r == nil:
		panic(invalidRecursion(c, pos, "within its non-recursive term"))
	case r.consumer != nil:
		panic(invalidRecursion(c, pos, "more than once"))
	case c.written.Query.OrderBy != nil:
		panic(diagnose.Unsupported(c.written.Query.Pos(), "ORDER BY in a recursive query"))
	case c.written.Query.Limit != nil || c.written.Query.Offset != nil:
		panic(diagnose.Unsupported(c.written.Query.Pos(), "LIMIT or OFFSET in a recursive query"))
	}

	seed := r.terms[0]
	if len(r.terms) > 1 {
		seed = b.combine(r.union, r.terms)
	}
	// The seed decides the types. A decimal becomes a numeric, since the step may change its scale.
	seed = b.separate(b.mapOutputs(seed, func(_ int, o operand) *operators.Scalar {
		if o.typ.Kind == types.KindDecimal {
			return b.as(o, types.Numeric)
		}
		return b.scalar(o)
	}))
	seed.ordering = nil
	rename(seed.outputs, c.written.Name, c.written.Columns)

	r.id, r.seed, r.pos, r.block = b.q.NewCTE(), seed, pos, b.block
	rows := b.consumer(r.id, seed)
	r.consumer, b.hasRecursion = rows.node, true
	return rows
}

// recursiveUnion finishes a query whose step has read it.
func (b *binder) recursiveUnion(c *cte, step rowset) rowset {
	r := c.recursion
	checkPlace(c, step.node)
	step = b.mapOutputs(step, func(i int, o operand) *operators.Scalar {
		seed := b.operand(r.seed.outputs[i])
		if overall := b.commonType("UNION", []operand{seed, o}); overall != seed.typ {
			panic(diagnose.At(seed.pos, types.DatatypeMismatch, "recursive query %q column %d has type %s in its non-recursive term but type %s overall",
				c.name, i+1, seed.typ, overall).Hint("cast the output of the non-recursive term to that type"))
		}
		return b.as(o, seed.typ)
	})

	rows := rowset{outputs: slices.Clone(r.seed.outputs)}
	for i := range rows.outputs {
		rows.outputs[i].col = b.copyColumn(rows.outputs[i].col)
	}
	op := &operators.RecursiveUnion{ID: r.id, Cols: rows.cols(), Seed: r.seed.cols(), Step: step.cols(), Distinct: !r.union.All, Enough: operators.NoLimit}
	rows.node = operators.NewNode(op, operators.NewNode(&operators.WorkingTable{ID: r.id}, r.seed.node), step.node)
	return rows
}

// checkPlace refuses the mentions that PostgreSQL does, under which more rows in could mean fewer out.
func checkPlace(c *cte, step *operators.Node) {
	r := c.recursion
	if len(r.block.aggs) > 0 {
		panic(diagnose.At(r.pos, diagnose.InvalidRecursion, "aggregate functions are not allowed in a recursive query's recursive term"))
	}
	for _, edge := range pathTo(step, r.consumer) {
		join, isJoin := operators.JoinTypeOf(edge.op)
		dependent, isDependent := edge.op.(*operators.DependentJoin)
		if isDependent {
			join = dependent.Join
		}
		switch {
		case !isJoin && !isDependent || join.Kind == operators.Inner:
		case join.Kind == operators.Full || join.Kind == operators.Left && edge.input == 1:
			panic(invalidRecursion(c, r.pos, "within an outer join"))
		case edge.input == 1 && isDependent:
			panic(invalidRecursion(c, r.pos, "within a subquery"))
		case edge.input == 1 && join.Kind == operators.Anti:
			panic(invalidRecursion(c, r.pos, "within EXCEPT"))
		}
	}
}

// edge is a step from an operator down to one of its inputs.
type edge struct {
	op    operators.Operator
	input int
}

// pathTo returns the way from one node down to another, the lowest edge first. It is nil if there is none.
func pathTo(from, to *operators.Node) []edge {
	if from == to {
		return []edge{}
	}
	for i, input := range from.Inputs {
		if path := pathTo(input, to); path != nil {
			return append(path, edge{from.Op, i})
		}
	}
	return nil
}
