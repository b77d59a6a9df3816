package binder

import (
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/types"
)

func (b *binder) expr(e ast.Expr) operand {
	b.descend(e, 1)
	o := b.dispatch(e)
	b.depth--
	if o.scalar != nil && o.scalar.CanFail() {
		b.fallible++
	}
	return o
}

func (b *binder) exprs(list []ast.Expr) []operand {
	operands := make([]operand, len(list))
	for i, e := range list {
		operands[i] = b.expr(e)
	}
	return operands
}

func (b *binder) dispatch(e ast.Expr) operand {
	switch e := e.(type) {
	case *ast.Column:
		return b.column(e)
	case *ast.Literal:
		return b.literal(e)
	case *ast.Interval:
		return b.interval(e)
	case *ast.Given:
		return given(e)
	case *ast.Param:
		return b.param(e)
	case *ast.Unary:
		return b.unary(e)
	case *ast.Binary:
		return b.binary(e)
	case *ast.Cast:
		return b.cast(b.expr(e.Arg), e.To, e.Pos())
	case *ast.Call:
		return b.call(e)
	case *ast.Case:
		return b.caseExpr(e)
	case *ast.Subquery:
		return b.subquery(e)
	}
	return computed(b.predicate(e), e.Pos())
}

func (b *binder) predicate(e ast.Expr) *operators.Scalar {
	switch e := e.(type) {
	case *ast.Logic:
		return b.logic(e)
	case *ast.Is:
		return b.is(e)
	case *ast.Between:
		return b.between(e)
	case *ast.Match:
		return b.match(e)
	case *ast.Quantified:
		return b.quantified(e)
	case *ast.Default:
		panic(diagnose.At(e.Pos(), types.SyntaxError, "DEFAULT is allowed only as a whole value in INSERT ... VALUES"))
	case *ast.Star:
		panic(diagnose.Unsupported(e.Pos(), "a whole row as a value"))
	}
	panic(diagnose.Unsupported(e.Pos(), "a row as a value").Hint("rows can be compared, or tested with IN and IS NULL"))
}

func (b *binder) logic(e *ast.Logic) *operators.Scalar {
	construct, reached := "AND", isNotFalse
	if e.Or {
		construct, reached = "OR", isNotTrue
	}
	guards := len(b.block.guards)
	args := make([]*operators.Scalar, len(e.Args))
	for i, arg := range e.Args {
		args[i] = b.boolean(arg, construct)
		b.pushGuard(args[i], reached)
	}
	b.block.guards = b.block.guards[:guards]
	if e.Or {
		return b.q.Or(args...)
	}
	return b.q.And(args...)
}

func (b *binder) notIf(negate bool, s *operators.Scalar) *operators.Scalar {
	if negate {
		return b.q.Not(s)
	}
	return s
}

func (b *binder) unary(e *ast.Unary) operand {
	if e.Op == "not" {
		return computed(b.q.Not(b.boolean(e.Arg, "NOT")), e.Pos())
	}
	arg := b.expr(e.Arg)
	switch e.Op {
	case "@":
		return b.apply(builtin.Abs, e.Pos(), arg)
	case "~":
		return b.applyNamed("bitnot", e.Pos(), arg)
	}
	arg = b.adopt(arg, types.Int32)
	if !arg.typ.IsNumeric() && arg.typ != types.Interval && arg.typ != types.Time {
		panic(diagnose.At(e.Pos(), types.UndefinedFunction, "operator does not exist: %s %s", e.Op, arg.typ))
	}
	if e.Op == "+" {
		return arg
	}
	return b.apply(builtin.Negate, e.Pos(), arg)
}

func (b *binder) binary(e *ast.Binary) operand {
	if op, ok := compareOp(e.Op); ok {
		if isRow(e.Left) || isRow(e.Right) {
			return computed(b.compareRows(b.row(e.Left), op, b.row(e.Right), e.Pos()), e.Pos())
		}
		return computed(b.compare(b.expr(e.Left), op, b.expr(e.Right), e.Pos()), e.Pos())
	}
	return b.operator(b.expr(e.Left), e.Op, b.expr(e.Right), e.Pos())
}

// operator applies any infix symbol.
func (b *binder) operator(left operand, symbol string, right operand, pos int) operand {
	if op, ok := compareOp(symbol); ok {
		return computed(b.compare(left, op, right, pos), pos)
	}
	for op := types.Add; op <= types.Modulo; op++ {
		if op.String() == symbol {
			return b.arith(left, op, right, pos)
		}
	}
	function := builtin.Concatenate
	switch symbol {
	case "||":
	case "^":
		function = b.function("power", pos)
	case "^@":
		function = b.function("starts_with", pos)
	case "&":
		function = b.function("bitand", pos)
	case "|":
		function = b.function("bitor", pos)
	case "#":
		function = b.function("bitxor", pos)
	case "<<":
		function = b.function("shift_left", pos)
	case ">>":
		function = b.function("shift_right", pos)
	default:
		return computed(b.matchSymbol(left, symbol, right, pos), pos)
	}
	if _, ok := function.Resolve([]types.Type{left.typ, right.typ}); !ok {
		panic(noOperator(left, symbol, right, pos))
	}
	return b.apply(function, pos, left, right)
}
