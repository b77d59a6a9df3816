package binder

import (
	"strconv"
	"strings"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/internal/blame"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/types"
)

// operand is a bound expression whose type its context may still choose. Exactly one of three
// holds: scalar is set, param is set, or it is a literal.
type operand struct {
	scalar *operators.Scalar
	// value is a literal's value. That of a quoted one is text, while typ is Unknown.
	value types.Value
	typ   types.Type
	// param is the number of a parameter whose type is not yet known.
	param int
	pos   int
	// varchar is set for the result of a cast to that type.
	varchar bool
}

func computed(s *operators.Scalar, pos int) operand { return operand{scalar: s, typ: s.Type, pos: pos} }

func literal(v types.Value, t types.Type, pos int) operand {
	return operand{value: v, typ: t, pos: pos}
}

func (o *operand) isLiteral() bool { return o.scalar == nil && o.param == 0 }

// isQuoted reports whether o is a quoted literal with no type yet.
func (o *operand) isQuoted() bool { return o.typ == types.Unknown && !o.value.IsNull() }

// isFixedInstant reports whether o is an instant that is the same for every row.
func (o *operand) isFixedInstant() bool {
	return o.typ == types.TimestampTZ && (o.scalar == nil || o.scalar.Cols().Empty())
}

// ownType is the type that o has when its context asks for none.
func (b *binder) ownType(o operand) types.Type {
	if o.param != 0 {
		o.typ = b.params[o.param-1]
	}
	if o.typ == types.Unknown {
		return types.Text
	}
	return o.typ
}

func (b *binder) scalar(o operand) *operators.Scalar { return b.as(o, b.ownType(o)) }

// as returns o as a scalar of type t. The caller has checked that the conversion is allowed.
func (b *binder) as(o operand, t types.Type) *operators.Scalar {
	o = b.convert(o, t)
	if o.scalar != nil {
		return o.scalar
	}
	return b.q.Const(o.value, t)
}

// convert casts an operand. A literal stays a literal.
func (b *binder) convert(o operand, t types.Type) operand {
	switch {
	case o.param != 0:
		known := &b.params[o.param-1]
		if *known == types.Unknown {
			*known = t
		}
		if !types.CanCast(*known, t) {
			panic(diagnose.At(o.pos, types.DatatypeMismatch, "parameter $%d is used both as %s and as %s", o.param, *known, t))
		}
		return computed(b.castScalar(b.paramScalar(o, *known), t), o.pos)
	case o.typ == t:
		return o
	case o.scalar != nil:
		return computed(b.castScalar(o.scalar, t), o.pos)
	}
	value, err := b.zone.Cast(o.typ.Printable(o.value), t)
	if err != nil {
		panic(failAt(o.pos, err))
	}
	return literal(value, t, o.pos)
}

// needsZone reports whether a cast would give another result in UTC than in the session's zone.
func (b *binder) needsZone(from, to types.Type) bool {
	return types.CastUsesZone(from, to) && !b.zone.IsUTC()
}

func (b *binder) castScalar(s *operators.Scalar, to types.Type) *operators.Scalar {
	if b.needsZone(s.Type, to) {
		return b.q.Scalar(&operators.Call{Fn: builtin.ZonedCast(s.Type), Result: to}, s, b.zoneName())
	}
	return b.q.Cast(s, to)
}

// zoneName is the last argument of a call that depends on the session's zone.
func (b *binder) zoneName() *operators.Scalar {
	return b.q.Const(types.NewText(b.zone.String()), types.Text)
}

func (b *binder) literal(l *ast.Literal) operand {
	switch l.Kind {
	case ast.Number:
		return number(l.Text, l.Pos())
	case ast.String:
		return literal(types.NewText(l.Text), types.Unknown, l.Pos())
	case ast.True, ast.False:
		return literal(types.NewBool(l.Kind == ast.True), types.Bool, l.Pos())
	default:
		return literal(types.Null, types.Unknown, l.Pos())
	}
}

// number reads a numeric literal as the first of integer, bigint, decimal and numeric that holds it.
func number(text string, pos int) operand {
	if !strings.ContainsAny(text, ".eE") {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			if n == int64(int32(n)) {
				return literal(types.NewInt(n), types.Int32, pos)
			}
			return literal(types.NewInt(n), types.Int64, pos)
		}
	}
	return exactLiteral(text, pos)
}

// exactLiteral reads a number with the scale that is written: as a decimal of the least precision, if there is one.
func exactLiteral(text string, pos int) operand {
	value, err := types.Parse(text, types.Numeric)
	if err != nil {
		panic(failAt(pos, err))
	}
	return literal(value, leastDecimal(value), pos)
}

// leastDecimal returns the narrowest decimal type that holds an exact number or NULL, or else numeric.
func leastDecimal(v types.Value) types.Type {
	if v.Type() == types.Numeric {
		return types.Numeric
	}
	n := v.Number()
	precision := max(int(n.Scale), 1)
	for precision < types.MaxPrecision && !n.Digits.FitsDigits(precision) {
		precision++
	}
	return types.Decimal(precision, int(n.Scale))
}

func (b *binder) noteParam(p *ast.Param) {
	if b.inView || b.defining != "" {
		panic(diagnose.At(p.Pos(), types.InvalidDefinition, "a view cannot have parameters"))
	}
	for len(b.params) < p.Index {
		b.params = append(b.params, types.Unknown)
	}
}

func (b *binder) param(p *ast.Param) operand {
	b.noteParam(p)
	o := operand{param: p.Index, pos: p.Pos()}
	if known := b.params[p.Index-1]; known != types.Unknown {
		return b.convert(o, known)
	}
	return o
}

// constant evaluates a scalar made of literals, casts, arithmetic and calls, for the places where a plan
// needs a plain value.
func constant(s *operators.Scalar, pos int) (value types.Value, ok bool) {
	var err error
	switch op := s.Op.(type) {
	case *operators.Const:
		return op.Value, true
	case *operators.Cast:
		value, ok = constant(s.Args[0], pos)
		if ok {
			value, err = types.Cast(s.Args[0].Type.Printable(value), op.To)
		}
	case *operators.Arith:
		left, leftOK := constant(s.Args[0], pos)
		right, rightOK := constant(s.Args[1], pos)
		ok = leftOK && rightOK
		if ok {
			value, err = types.Arith(op.Op, left, right, s.Type)
		}
	case *operators.Call:
		value, ok, err = constantCall(op, s.Args, pos)
	}
	if err != nil {
		panic(failAt(pos, err))
	}
	return value, ok
}

func constantCall(call *operators.Call, args []*operators.Scalar, pos int) (value types.Value, ok bool, err error) {
	values := make([]types.Value, len(args))
	for i, arg := range args {
		values[i], ok = constant(arg, pos)
		if !ok || values[i].IsNull() {
			return types.Null, false, nil
		}
	}
	if call.Fn.Volatile {
		return types.Null, false, nil
	}
	defer blame.Failure(&err, "function", call.Fn.Name)
	value, err = call.Fn.Eval(values, call.Result)
	if err == nil {
		value, err = blame.Result(value, call.Result, "function", call.Fn.Name)
	}
	return value, true, err
}
