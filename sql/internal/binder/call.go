package binder

import (
	"slices"
	"strings"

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
		return b.apply(builtin.Extract, e.Pos(), b.exprs(e.Args)...)
	}
	if t, ok := clockTypes[e.Name]; ok {
		return b.clock(e, t)
	}
	args := b.exprs(e.Args)
	if _, isType := types.Named(e.Name); isType && len(args) == 1 && b.functions.Scalar(e.Name) == nil {
		return b.cast(args[0], ast.TypeName{At: e.At, Name: e.Name}, e.Pos())
	}
	return b.functionCall(e, args)
}

// functionCall deals with the functions whose types depend on more than their arguments' types.
func (b *binder) functionCall(e *ast.Call, args []operand) operand {
	function := b.function(e.Name, e.Pos())
	switch {
	case function == builtin.Greatest || function == builtin.Least:
		common := b.exactCommonType(strings.ToUpper(e.Name), args)
		for i := range args {
			args[i] = b.convert(args[i], common)
		}
	case e.Name == "substring" && len(args) == 2 && (args[1].typ == types.Text || args[1].isQuoted()):
		function = b.function("regexp_substring", e.Pos())
	case e.Name == "substring" && len(args) == 3 && (args[1].typ == types.Text || args[1].isQuoted()) && !args[2].typ.IsNumeric():
		function, args = b.function("regexp_substring", e.Pos()), []operand{args[0], b.applyNamed("similar_to_escape", e.Pos(), args[1:]...)}
	case e.Name == "mod" && len(args) == 2 && !args[0].typ.IsFloat() && !args[1].typ.IsFloat():
		return b.arith(args[0], types.Modulo, args[1], e.Pos())
	case e.Name == "age" && len(args) == 1:
		today := b.convert(b.now(e.Pos()), types.Date)
		args = []operand{today, args[0]}
	}
	return b.apply(function, e.Pos(), args...)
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
	args, collated := b.withoutCollation(function.Name, args)
	scalars, result := b.resolve(function.Name, function.Resolve, args, pos)
	call := &operators.Call{Fn: function, Result: result}
	if function.Refine != nil {
		var err error
		call.Result, err = refine(function, call.On(scalars))
		if err != nil {
			panic(failAt(pos, err))
		}
	}
	o := computed(b.q.Scalar(call, scalars...), pos)
	if collated != types.Unknown && o.typ == types.Text {
		return b.convert(o, collated)
	}
	return o
}

func refine(function *catalog.Function, call catalog.Call) (_ types.Type, err error) {
	defer blame.Failure(&err, "function", function.Name)
	return function.Refine(call)
}

// isWholeDecimal is true of what extract gives for a year or a day, which may stand for an integer.
func isWholeDecimal(t types.Type) bool { return t.Kind == types.KindDecimal && t.Scale == 0 }

// resolve picks a signature, and converts the arguments to it.
func (b *binder) resolve(name string, resolver catalog.Resolver, args []operand, pos int) ([]*operators.Scalar, types.Type) {
	argTypes := make([]types.Type, len(args))
	for i := range args {
		argTypes[i] = args[i].typ
	}
	signature, ok, err := callResolver(name, resolver, argTypes)
	if !ok && err == nil && slices.ContainsFunc(argTypes, isWholeDecimal) {
		for i, t := range argTypes {
			if isWholeDecimal(t) {
				argTypes[i] = types.Int64
			}
		}
		signature, ok, err = callResolver(name, resolver, argTypes)
	}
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
	if signature.Zoned {
		scalars = append(scalars, b.zoneName())
	}
	return scalars, signature.Result
}

func callResolver(name string, resolver catalog.Resolver, args []types.Type) (signature catalog.Signature, ok bool, err error) {
	defer blame.Panic(&err, "function", name)
	signature, ok = resolver(args)
	return signature, ok, nil
}

// clockTypes gives the type of each function that reads the statement's time.
var clockTypes = map[string]types.Type{
	"now": types.TimestampTZ, "statement_timestamp": types.TimestampTZ, "transaction_timestamp": types.TimestampTZ,
	"current_timestamp": types.TimestampTZ, "localtimestamp": types.Timestamp, "localtime": types.Time, "current_date": types.Date,
}

func (b *binder) clock(e *ast.Call, t types.Type) operand {
	if len(e.Args) > 0 {
		panic(noSignature(e.Name, b.exprs(e.Args), e.Pos()))
	}
	return b.convert(b.now(e.Pos()), t)
}

func (b *binder) now(pos int) operand { return computed(b.q.Scalar(&operators.Now{}), pos) }
