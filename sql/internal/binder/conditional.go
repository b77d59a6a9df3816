package binder

import (
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/types"
)

func (b *binder) caseExpr(e *ast.Case) operand {
	var subject []operand
	if e.Operand != nil {
		subject = b.repeatableRow(e.Operand)
	}
	guards := len(b.block.guards)
	args := make([]*operators.Scalar, 2*len(e.Whens)+1)
	results := make([]operand, len(e.Whens)+1)
	for i, when := range e.Whens {
		var test *operators.Scalar
		if subject == nil {
			test = b.boolean(when.Test, "CASE WHEN")
		} else {
			test = b.compareRows(subject, types.Equal, b.rowLike(subject, when.Test), when.Test.Pos())
		}
		// The test may be repeated as the guard of a subquery.
		args[2*i] = b.stable(computed(test, when.Test.Pos())).scalar
		b.pushGuard(args[2*i], isTrue)
		results[i] = b.expr(when.Result)
		b.block.guards[len(b.block.guards)-1].kind = isNotTrue
	}
	if e.Else != nil {
		results[len(e.Whens)] = b.expr(e.Else)
	}
	b.block.guards = b.block.guards[:guards]
	common := b.commonType("CASE", results)
	for i, result := range results {
		args[min(2*i+1, len(args)-1)] = b.as(result, common)
	}
	return computed(b.q.Scalar(&operators.Case{}, args...), e.Pos())
}

func (b *binder) coalesce(e *ast.Call) operand {
	if len(e.Args) == 0 {
		panic(noSignature(e.Name, nil, e.Pos()))
	}
	guards := len(b.block.guards)
	operands := make([]operand, len(e.Args))
	for i, arg := range e.Args {
		o := b.stable(b.expr(arg))
		switch operands[i] = o; {
		case o.scalar != nil:
			b.pushGuard(o.scalar, isNull)
		case !o.value.IsNull() && i < len(e.Args)-1:
			b.pushGuard(b.q.Bool(false), isTrue)
		}
	}
	b.block.guards = b.block.guards[:guards]
	return computed(b.q.Scalar(&operators.Coalesce{}, b.unify("COALESCE", operands)...), e.Pos())
}

func (b *binder) nullIf(e *ast.Call) operand {
	args := b.exprs(e.Args)
	if len(args) != 2 {
		panic(noSignature(e.Name, args, e.Pos()))
	}
	value, other := b.repeatable(b.adopt(args[0], args[1].typ)), args[1]
	value.varchar = args[0].varchar
	if b.isChar(other) {
		value = b.besideChar(value)
	}
	test := b.compare(value, types.Equal, other, e.Pos())
	// The result has the type that PostgreSQL's = converts the first argument to.
	switch {
	case other.typ.IsFloat() && !value.typ.IsFloat():
		value = b.convert(value, types.Float64)
	case other.typ.Kind == types.KindDecimal && value.typ.IsInteger():
		value = b.rescaled(value, 0)
	case other.typ == types.Numeric && value.typ.IsInteger(), other.typ == types.Interval && value.typ == types.Time:
		value = b.convert(value, other.typ)
	}
	return computed(b.q.Scalar(&operators.Case{}, test, b.q.Const(types.Null, value.typ), b.scalar(value)), e.Pos())
}
