package binder

import (
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/types"
)

// inner is a subquery of an expression, before it is joined.
type inner struct {
	rowset
	pos        int
	correlated operators.ColSet
	canFail    bool
}

func (b *binder) innerQuery(query *ast.Query, pos int, need need) inner {
	firstReference, fallible := len(b.references), b.fallible
	sub := inner{rowset: b.query(query, need), pos: pos}
	sub.canFail = b.fallible > fallible
	for _, r := range b.references[firstReference:] {
		if r.block == b.block {
			sub.correlated = sub.correlated.Add(r.col)
		}
	}
	return sub
}

// attach makes a subquery a step of the current clause.
func (b *binder) attach(sub inner, join operators.JoinType, defines operators.ColSet) {
	op := &operators.DependentJoin{Join: join}
	if sub.canFail {
		b.fallible++
		op.On = b.guardConds()
	}
	b.addStep(step{op: op, subquery: sub.node, pos: sub.pos, correlated: sub.correlated, defines: defines})
}

func (b *binder) mark(sub inner, name string, test *operators.Scalar) *operators.Scalar {
	mark := b.q.NewColumn(name, types.Bool)
	sub.canFail = sub.canFail || test.CanFail()
	b.attach(sub, operators.JoinType{Kind: operators.Mark, Test: test, Mark: mark}, operators.Cols(mark))
	return b.q.Col(mark)
}

// subquery binds EXISTS or a scalar subquery. One that repeats the text of a subquery in GROUP BY
// is that same value, so that the expressions around the two can match.
func (b *binder) subquery(e *ast.Subquery) operand {
	here := b.block
	if here.grouping == nil {
		return b.newSubquery(e)
	}
	col, repeats := here.grouping.subqueries[e.Text]
	if repeats {
		value := &relation{names: []string{e.Text}, cols: operators.ColList{col}}
		return b.read(here, place{relation: value}, e.Pos())
	}
	o := b.newSubquery(e)
	if here.clause == inGroupBy && len(here.guards) == 0 {
		here.grouping.subqueries[e.Text] = o.scalar.AsColumn()
	}
	return o
}

func (b *binder) newSubquery(e *ast.Subquery) operand {
	if e.Exists {
		return computed(b.mark(b.innerQuery(e.Query, e.Pos(), rowsOnly), "exists", b.q.Bool(true)), e.Pos())
	}
	row := b.singleRow(e)
	if len(row) != 1 {
		panic(diagnose.At(e.Pos(), types.SyntaxError, "the subquery must give one column, not %d", len(row)))
	}
	return row[0]
}

// singleRow binds a subquery that gives at most one row.
func (b *binder) singleRow(e *ast.Subquery) []operand {
	sub := b.innerQuery(e.Query, e.Pos(), withColumns)
	sub.rowset = b.settle(sub.rowset)
	sub.canFail = sub.canFail || !sub.atMostOne
	b.attach(sub, operators.JoinType{Kind: operators.Single}, sub.cols().Set())
	return b.operands(sub.rowset)
}

// quantifiedSubquery binds IN, ANY or ALL. ALL is true when there is no row that fails the test.
func (b *binder) quantifiedSubquery(e *ast.Quantified) *operators.Scalar {
	left := b.repeatableRow(e.Left)
	sub := b.innerQuery(e.Query, e.Pos(), withColumns)
	sub.rowset = b.settle(sub.rowset)
	right := b.operands(sub.rowset)
	if len(right) != len(left) {
		panic(diagnose.At(e.Query.Pos(), types.SyntaxError, "the subquery gives %d columns, but is compared with %d", len(right), len(left)))
	}
	for i := range left {
		left[i] = b.adopt(left[i], right[i].typ)
	}
	if op, ok := compareOp(e.Op); ok && e.All {
		return b.q.Not(b.mark(sub, "any", b.compareRows(left, op.Negate(), right, e.Pos())))
	}
	return b.notIf(e.All, b.mark(sub, "any", b.notIf(e.All, b.test(left, e.Op, right, e.Pos()))))
}
