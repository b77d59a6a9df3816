package binder

import (
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/types"
)

func compareOp(symbol string) (types.CompareOp, bool) {
	for op := types.Equal; op <= types.Distinct; op++ {
		if op.String() == symbol {
			return op, true
		}
	}
	return 0, false
}

func (b *binder) compare(left operand, op types.CompareOp, right operand, pos int) *operators.Scalar {
	l, r := b.comparable(left, op.String(), right, pos)
	return b.q.Compare(op, l, r)
}

func isRow(e ast.Expr) bool {
	_, ok := e.(*ast.Row)
	return ok
}

// row binds one side of a row comparison: a row, a subquery of any width, or a single value.
func (b *binder) row(e ast.Expr) []operand {
	switch e := e.(type) {
	case *ast.Row:
		return b.exprs(e.Items)
	case *ast.Subquery:
		if !e.Exists {
			return b.singleRow(e)
		}
	}
	return []operand{b.expr(e)}
}

func (b *binder) repeatableRow(e ast.Expr) []operand {
	if !isRow(e) {
		return []operand{b.repeatable(b.expr(e))}
	}
	row := b.row(e)
	for i := range row {
		row[i] = b.repeatable(row[i])
	}
	return row
}

// rowLike binds what is compared with a row, or else with a single value.
func (b *binder) rowLike(other []operand, e ast.Expr) []operand {
	if len(other) > 1 || isRow(e) {
		return b.row(e)
	}
	return []operand{b.expr(e)}
}

func (b *binder) compareRows(left []operand, op types.CompareOp, right []operand, pos int) *operators.Scalar {
	if len(left) != len(right) {
		panic(diagnose.At(pos, types.SyntaxError, "cannot compare %d values with %d", len(left), len(right)))
	}
	if len(left) == 1 {
		return b.compare(left[0], op, right[0], pos)
	}
	if op >= types.Less && op <= types.GreaterEqual {
		return b.orderRows(left, op, right, pos)
	}
	parts := make([]*operators.Scalar, len(left))
	for i := range left {
		parts[i] = b.compare(left[i], op, right[i], pos)
	}
	if op == types.Equal || op == types.NotDistinct {
		return b.q.And(parts...)
	}
	return b.q.Or(parts...)
}

// orderRows compares by the first pair that is unequal or has a NULL.
func (b *binder) orderRows(left []operand, op types.CompareOp, right []operand, pos int) *operators.Scalar {
	b.descend(ast.At(pos), 2*len(left))
	b.depth -= 2 * len(left)
	strict := types.Greater
	if op <= types.LessEqual {
		strict = types.Less
	}
	last := len(left) - 1
	result := b.compare(left[last], op, right[last], pos)
	for i := last - 1; i >= 0; i-- {
		l, r := b.comparable(b.repeatable(left[i]), op.String(), b.repeatable(right[i]), pos)
		result = b.q.Or(b.q.Compare(strict, l, r), b.q.And(b.q.Compare(types.Equal, l, r), result))
	}
	return result
}

func (b *binder) is(e *ast.Is) *operators.Scalar {
	switch {
	case e.What == "unknown":
		return b.notIf(e.Not, b.q.IsNull(b.boolean(e.Arg, "IS UNKNOWN")))
	case e.What != "null":
		op := types.NotDistinct
		if e.Not {
			op = types.Distinct
		}
		return b.q.Compare(op, b.boolean(e.Arg, "IS TRUE or IS FALSE"), b.q.Bool(e.What == "true"))
	case !isRow(e.Arg):
		return b.notIf(e.Not, b.q.IsNull(b.scalar(b.expr(e.Arg))))
	}
	// A row IS NULL when all its values are, and IS NOT NULL when none is.
	var parts []*operators.Scalar
	for _, o := range b.row(e.Arg) {
		parts = append(parts, b.notIf(e.Not, b.q.IsNull(b.scalar(o))))
	}
	return b.q.And(parts...)
}

func (b *binder) between(e *ast.Between) *operators.Scalar {
	arg := b.repeatableRow(e.Arg)
	within := func(low, high []operand) *operators.Scalar {
		if e.Not {
			return b.q.Or(b.compareRows(arg, types.Less, low, e.Pos()), b.compareRows(arg, types.Greater, high, e.Pos()))
		}
		return b.q.And(b.compareRows(arg, types.GreaterEqual, low, e.Pos()), b.compareRows(arg, types.LessEqual, high, e.Pos()))
	}
	if !e.Symmetric {
		return within(b.rowLike(arg, e.Low), b.rowLike(arg, e.High))
	}
	low, high := b.repeatableRow(e.Low), b.repeatableRow(e.High)
	if e.Not {
		return b.q.And(within(low, high), within(high, low))
	}
	return b.q.Or(within(low, high), within(high, low))
}

func (b *binder) quantified(e *ast.Quantified) *operators.Scalar {
	if e.Query != nil {
		return b.quantifiedSubquery(e)
	}
	if e.Param != nil {
		return b.overList(e)
	}
	if len(e.List) == 0 {
		b.repeatableRow(e.Left)
		return b.q.Bool(e.All)
	}
	if isIn := e.Op == "=" && !e.All || e.Op == "<>" && e.All; isIn && !isRow(e.Left) {
		return b.notIf(e.All, b.inList(e))
	}
	left := b.repeatableRow(e.Left)
	parts := make([]*operators.Scalar, len(e.List))
	for i, item := range e.List {
		parts[i] = b.test(left, e.Op, b.rowLike(left, item), e.Pos())
	}
	if e.All {
		return b.q.And(parts...)
	}
	return b.q.Or(parts...)
}

// test applies the operator of an ANY or ALL.
func (b *binder) test(left []operand, symbol string, right []operand, pos int) *operators.Scalar {
	if op, ok := compareOp(symbol); ok {
		return b.compareRows(left, op, right, pos)
	}
	if len(left) == 1 && len(right) == 1 {
		if result := b.operator(left[0], symbol, right[0], pos); result.typ == types.Bool {
			return result.scalar
		}
	}
	panic(diagnose.At(pos, types.DatatypeMismatch, "ANY and ALL need an operator that gives a boolean, not %s", symbol))
}

func (b *binder) inList(e *ast.Quantified) *operators.Scalar {
	arg := b.expr(e.Left)
	if len(e.List) == 1 {
		return b.compare(arg, types.Equal, b.expr(e.List[0]), e.Pos())
	}
	operands := append(make([]operand, 0, len(e.List)+1), arg)
	fits := arg.typ != types.Unknown
	items := b.exprs(e.List)
	// A quoted literal takes the type that the whole list has in common.
	widened := slices.ContainsFunc(items, func(o operand) bool { return o.typ != types.Unknown && !o.typ.ComparableWith(arg.typ) })
	for _, o := range items {
		diagnose.CheckCanceled(b.ctx)
		if !widened || !o.isQuoted() {
			o = b.narrowed(o, arg.typ)
		}
		if b.isChar(arg) {
			o = b.besideChar(o)
		}
		fits = fits && (o.typ.ComparableWith(arg.typ) || o.typ == types.Unknown && arg.typ == types.Text)
		operands = append(operands, o)
	}
	if slices.ContainsFunc(operands[1:], b.isChar) {
		operands[0] = b.besideChar(arg)
	}
	if !fits {
		if arg.typ.IsExact() && b.commonType("IN", operands) == types.Float32 {
			// The list is of reals, but an exact number meets each in double precision.
			operands[0] = b.convert(arg, types.Float64)
			for i := range operands[1:] {
				operands[i+1] = b.convert(operands[i+1], types.Float32)
			}
		}
		return b.q.Scalar(&operators.In{}, b.unify("IN", operands)...)
	}
	args := make([]*operators.Scalar, len(operands))
	for i, o := range operands {
		diagnose.CheckCanceled(b.ctx)
		args[i] = b.scalar(o)
	}
	return b.q.Scalar(&operators.In{}, args...)
}
