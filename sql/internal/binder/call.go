package binder

import (
	"slices"
	"strings"
	"time"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/internal/blame"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/types"
)

func (b *binder) call(e *ast.Call) operand {
	if e.Over != nil {
		return b.windowCall(e)
	}
	if aggregate := b.functions.Aggregate(e.Name); aggregate != nil {
		return b.aggregate(e, aggregate)
	}
	if _, ok := windowFunc(e.Name); ok && !e.WithinGroup {
		panic(diagnose.At(e.Pos(), diagnose.WrongObjectType, "window function %s needs an OVER clause", e.Name))
	}
	if e.Star || e.Distinct || e.OrderBy != nil || e.Filter != nil {
		panic(b.notAggregate(e, "*, DISTINCT, ORDER BY, WITHIN GROUP or FILTER"))
	}
	switch e.Name {
	case "coalesce":
		return b.coalesce(e)
	case "nullif":
		return b.nullIf(e)
	case "grouping":
		return b.groupingCall(e)
	case "extract":
		return b.extract(e)
	case "now", "current_timestamp", "localtimestamp", "statement_timestamp", "transaction_timestamp", "current_date":
		return b.clock(e)
	}
	args := b.exprs(e.Args)
	if _, isType := namedType(e.Name); isType && len(args) == 1 && b.functions.Scalar(e.Name) == nil {
		return b.cast(args[0], ast.TypeName{At: e.At, Name: e.Name}, e.Pos())
	}
	return b.functionCall(e, args)
}

// functionCall deals with the functions whose types depend on more than their arguments' types.
func (b *binder) functionCall(e *ast.Call, args []operand) operand {
	function := b.function(e.Name, e.Pos())
	switch {
	case function == builtin.Greatest || function == builtin.Least:
		common := b.commonType(strings.ToUpper(e.Name), args)
		for i := range args {
			args[i] = b.convert(args[i], common)
		}
	case e.Name == "substring" && len(args) == 2 && (args[1].typ == types.Text || args[1].isQuoted()):
		function = b.function("regexp_substring", e.Pos())
	case e.Name == "mod" && len(args) == 2 && !args[0].typ.IsFloat() && !args[1].typ.IsFloat():
		return b.arith(args[0], types.Modulo, args[1], e.Pos())
	case e.Name == "age" && len(args) == 1:
		args = []operand{b.clock(&ast.Call{At: e.At, Name: "current_date"}), args[0]}
	case function == builtin.Round && len(args) == 1 && args[0].typ == types.Float64 && b.standsForNumeric(args[0].scalar):
		args = append(args, integer(0, e.Pos()))
	case (e.Name == "round" || e.Name == "trunc") && len(args) == 2:
		return b.toPlaces(b.apply(function, e.Pos(), args...), args[1])
	}
	return b.apply(function, e.Pos(), args...)
}

// toPlaces gives a decimal that was rounded to a constant number of places that scale.
func (b *binder) toPlaces(rounded, places operand) operand {
	if rounded.typ.Kind != types.KindDecimal || !places.isLiteral() || !places.typ.IsInteger() || places.value.IsNull() {
		return rounded
	}
	whole, scale := int(rounded.typ.Precision-rounded.typ.Scale), int(max(0, min(places.value.Int(), types.MaxPrecision)))
	if scale == int(rounded.typ.Scale) || whole+scale > types.MaxPrecision {
		return rounded
	}
	// The spare digit shows that the cast cannot fail.
	return b.convert(rounded, types.Decimal(whole+1+scale, scale))
}

func (b *binder) notAggregate(e *ast.Call, what string) diagnose.Failure {
	if _, ok := windowFunc(e.Name); ok {
		return diagnose.Unsupported(e.Pos(), e.Name+" with "+what)
	}
	if b.functions.Scalar(e.Name) == nil && !slices.Contains(strings.Fields(syntaxFunctions), e.Name) {
		return b.unknownFunction(e.Name, e.Pos())
	}
	return diagnose.At(e.Pos(), diagnose.WrongObjectType, "%s is not an aggregate function, so it cannot have %s", e.Name, what)
}

func (b *binder) function(name string, pos int) *catalog.Function {
	function := b.functions.Scalar(name)
	if function == nil {
		panic(b.unknownFunction(name, pos))
	}
	return function
}

func (b *binder) applyNamed(name string, pos int, args ...operand) operand {
	return b.apply(b.function(name, pos), pos, args...)
}

func (b *binder) apply(function *catalog.Function, pos int, args ...operand) operand {
	scalars, result := b.resolve(function.Name, function.Resolve, args, pos)
	return computed(b.q.Scalar(&operators.Call{Fn: function, Result: result}, scalars...), pos)
}

// resolve picks a signature, and converts the arguments to it.
func (b *binder) resolve(name string, resolver catalog.Resolver, args []operand, pos int) ([]*operators.Scalar, types.Type) {
	argTypes := make([]types.Type, len(args))
	for i := range args {
		argTypes[i] = args[i].typ
	}
	signature, ok, err := callResolver(name, resolver, argTypes)
	if err != nil {
		panic(failAt(pos, err))
	}
	if !ok || len(signature.Params) != len(args) {
		panic(noSignature(name, args, pos))
	}
	scalars := make([]*operators.Scalar, len(args))
	for i, param := range signature.Params {
		if param == types.Unknown {
			param = b.ownType(args[i])
		}
		scalars[i] = b.as(args[i], param)
	}
	return scalars, signature.Result
}

func callResolver(name string, resolver catalog.Resolver, args []types.Type) (signature catalog.Signature, ok bool, err error) {
	defer blame.Panic(&err, "function", name)
	signature, ok = resolver(args)
	return signature, ok, nil
}

func (b *binder) extract(e *ast.Call) operand {
	name := b.expr(e.Args[0])
	function, field := builtin.ExtractFor(name.value.Text())
	if function == nil {
		const fields = "year quarter month week day hour minute second epoch dow doy century decade"
		panic(diagnose.At(name.pos, types.InvalidParameter, "EXTRACT has no field %q", name.value.Text()).
			Hint(diagnose.Suggest(name.value.Text(), strings.Fields(fields))))
	}
	return b.apply(function, e.Pos(), literal(types.NewText(field), types.Text, name.pos), b.expr(e.Args[1]))
}

// clock gives the time in UTC at which the statement is bound.
func (b *binder) clock(e *ast.Call) operand {
	if len(e.Args) > 0 {
		panic(noSignature(e.Name, b.exprs(e.Args), e.Pos()))
	}
	if b.now.IsNull() {
		b.now = types.NewTimestamp(time.Now().UnixMicro())
	}
	now := literal(b.now, types.Timestamp, e.Pos())
	if e.Name == "current_date" {
		return b.convert(now, types.Date)
	}
	return now
}
