package build

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

func must(value types.Value, err error) types.Value {
	if err != nil {
		panic(err)
	}
	return value
}

// typed gives a literal a type, and leaves any other scalar as it is. A number keeps its own digits.
func typed(q *operators.Query, s *operators.Scalar, t types.Type) *operators.Scalar {
	text, _ := s.AsConst()
	if s.Type != types.Unknown {
		return s
	}
	if t == types.Unknown {
		t = types.Text
	}
	if text.IsNull() {
		return q.Const(text, t)
	}
	if _, fraction, _ := strings.Cut(text.Text(), "."); t.Kind == types.KindDecimal && len(fraction) > int(t.Scale) {
		t = types.Decimal(int(t.Precision-t.Scale)+len(fraction), len(fraction))
	}
	return q.Const(must(types.Parse(text.Text(), t)), t)
}

func convert(q *operators.Query, s *operators.Scalar, to types.Type) *operators.Scalar {
	s = typed(q, s, to)
	if !types.CanCast(s.Type, to) {
		panic(types.Errorf(types.DatatypeMismatch, "%s cannot be cast from %s to %s", s.Describe(q), s.Type, to))
	}
	return q.Cast(s, to)
}

func (s *scope) scalars(exprs ...Expr) []*operators.Scalar {
	scalars := make([]*operators.Scalar, len(exprs))
	for i, e := range exprs {
		scalars[i] = e.in(s)
	}
	return scalars
}

func (s *scope) ofType(t types.Type, e Expr) *operators.Scalar {
	scalar := typed(s.q, e.in(s), t)
	if scalar.Type != t {
		panic(types.Errorf(types.DatatypeMismatch, "%s is %s, not %s", scalar.Describe(s.q), scalar.Type, t))
	}
	return scalar
}

func (s *scope) booleans(exprs []Expr) []*operators.Scalar {
	scalars := make([]*operators.Scalar, len(exprs))
	for i, e := range exprs {
		scalars[i] = s.ofType(types.Bool, e)
	}
	return scalars
}

func commonType(scalars []*operators.Scalar) (common types.Type) {
	for _, scalar := range scalars {
		merged, ok := types.CommonType(common, scalar.Type)
		if !ok {
			panic(types.Errorf(types.DatatypeMismatch, "the types %s and %s cannot be matched", common, scalar.Type))
		}
		// A real would round an integer.
		if merged == types.Float32 && common != types.Unknown && scalar.Type != types.Unknown && common != scalar.Type {
			merged = types.Float64
		}
		common = merged
	}
	return common
}

// adopt gives the literals among some scalars the type of the others.
func (s *scope) adopt(scalars []*operators.Scalar) {
	common := commonType(scalars)
	for i, scalar := range scalars {
		scalars[i] = typed(s.q, scalar, common)
	}
}

func (s *scope) unify(scalars []*operators.Scalar) []*operators.Scalar {
	s.adopt(scalars)
	common := commonType(scalars)
	for i, scalar := range scalars {
		scalars[i] = s.q.Cast(scalar, common)
	}
	return scalars
}

// comparable casts no scalar that compares as it is, so that a column stays bare for an index.
func (s *scope) comparable(scalars []*operators.Scalar) []*operators.Scalar {
	s.adopt(scalars)
	common := commonType(scalars)
	for i, scalar := range scalars {
		if !scalar.Type.ComparableWith(common) {
			scalars[i] = s.q.Cast(scalar, common)
		}
	}
	return scalars
}

// operands converts two scalars to types that types.ArithType accepts.
func (s *scope) operands(op types.ArithOp, left, right *operators.Scalar) []*operators.Scalar {
	pair := []*operators.Scalar{left, right}
	for i, side := range pair {
		other := pair[1-i].Type
		if op == types.Add && (other.HasDate() || other == types.Time) {
			other = types.Interval
		}
		pair[i] = typed(s.q, side, other)
	}
	fits := func() bool {
		_, ok := types.ArithType(op, pair[0].Type, pair[1].Type)
		return ok
	}
	if !fits() && pair[0].Type.IsNumeric() && pair[1].Type.IsNumeric() {
		s.unify(pair)
	}
	for i, side := range pair {
		if other := pair[1-i].Type; side.Type == types.Date && (other == types.Interval || other == types.Timestamp) {
			pair[i] = s.q.Cast(side, types.Timestamp)
		} else if side.Type.HasDate() && other == types.TimestampTZ {
			pair[i] = s.q.Cast(side, other)
		}
	}
	if !fits() {
		panic(types.Errorf(types.UndefinedFunction, "there is no operator %s %s %s", left.Type, op, right.Type))
	}
	return pair
}

// arguments converts a call's arguments to the types of its signature.
func (s *scope) arguments(name string, resolve catalog.Resolver, exprs []Expr) ([]*operators.Scalar, types.Type) {
	args, given := s.scalars(exprs...), make([]types.Type, len(exprs))
	for i, arg := range args {
		given[i] = arg.Type
	}
	signature, ok := resolve(slices.Clone(given))
	if !ok || len(signature.Params) != len(args) {
		panic(types.Errorf(types.UndefinedFunction, "%s does not take the types %v", name, given))
	}
	for i, arg := range args {
		args[i] = convert(s.q, arg, signature.Params[i])
	}
	if signature.Zoned {
		args = append(args, s.q.Const(types.NewText(types.UTC.String()), types.Text))
	}
	return args, signature.Result
}
