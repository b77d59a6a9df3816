package binder

import (
	"fmt"
	"strings"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/parser"
	"github.com/riffle/riffle/types"
)

// Parameters is what is known of $1, $2 and so on.
type Parameters struct {
	// Types may be short, and hold types.Unknown.
	Types []types.Type
	// Arguments, if set, become constants of the plan.
	Arguments []Argument
}

// Argument is the value of a parameter: one value or, for ANY and ALL, a list.
type Argument struct {
	Value  types.Value
	List   []types.Value
	IsList bool
}

// paramScalar returns a parameter, or its value if that is known, in the type that it has been found to have.
func (b *binder) paramScalar(o operand, t types.Type) *operators.Scalar {
	if o.param > len(b.arguments) {
		return b.q.Scalar(&operators.Param{Index: o.param, As: t})
	}
	argument := b.arguments[o.param-1]
	if argument.IsList {
		panic(diagnose.At(o.pos, types.DatatypeMismatch, "parameter $%d is a list, and stands where one value belongs", o.param).
			Hint("write x = ANY($1) in place of x IN ($1)"))
	}
	value, err := b.zone.Cast(argument.Value, t)
	if err != nil {
		failure := failAt(o.pos, err)
		failure.Err.Message = fmt.Sprintf("parameter $%d: %s", o.param, failure.Err.Message)
		panic(failure)
	}
	return b.q.Const(value, t)
}

// overList binds ANY or ALL over a parameter.
func (b *binder) overList(e *ast.Quantified) *operators.Scalar {
	listed := *e
	listed.Param = nil
	if e.Param.Index > len(b.arguments) {
		// Without its items it is bound as a list of one, for its type.
		b.needsValues = true
		listed.List = []ast.Expr{e.Param}
		return b.quantified(&listed)
	}

	argument := b.arguments[e.Param.Index-1]
	b.noteParam(e.Param)
	switch {
	case argument.IsList:
		for _, value := range argument.List {
			listed.List = append(listed.List, &ast.Given{At: e.Param.At, Value: value})
		}
	case argument.Value.IsNull():
		listed.List = []ast.Expr{&ast.Given{At: e.Param.At}}
	case argument.Value.Kind() == types.KindText && strings.HasPrefix(argument.Value.Text(), "{"):
		// Helpers such as pq.Array give PostgreSQL's text of an array.
		items, ok := parser.ArrayItems(&ast.Literal{At: e.Param.At, Kind: ast.String, Text: argument.Value.Text()})
		if !ok {
			panic(diagnose.At(e.Param.Pos(), types.InvalidText, "parameter $%d is not an array of values", e.Param.Index))
		}
		listed.List = items
	default:
		panic(diagnose.At(e.Param.Pos(), types.DatatypeMismatch, "parameter $%d is one value, and ANY or ALL takes a slice", e.Param.Index))
	}
	return b.quantified(&listed)
}

// given returns an item of a list. Like a quoted literal, text takes the type that its place calls for.
func given(item *ast.Given) operand {
	if item.Value.IsNull() || item.Value.Kind() == types.KindText {
		return literal(item.Value, types.Unknown, item.Pos())
	}
	return literal(item.Value, item.Value.Type(), item.Pos())
}
