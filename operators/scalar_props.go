package operators

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// maxSize keeps the size of a scalar whose parts are shared many times from overflowing.
const maxSize = 1 << 28

// derive fills in a new scalar's type and cached properties.
func (s *Scalar) derive(q *Query) {
	s.size = 1
	for _, arg := range s.Args {
		s.cols = s.cols.Union(arg.cols)
		s.size = min(s.size+arg.size, maxSize)
		s.volatile = s.volatile || arg.volatile
		s.canFail = s.canFail || arg.canFail
		s.readsNow = s.readsNow || arg.readsNow
		s.tellsApart = s.tellsApart || arg.tellsApart && (arg.AsColumn() == 0 || !seesOnlyValues(s.Op))
	}
	s.Type = types.Bool
	switch op := s.Op.(type) {
	case *Column:
		s.Type, s.cols = q.columns[op.ID].Type, Cols(op.ID)
		s.tellsApart = s.Type.HasVariants() && !s.Type.IsFloat() // 0 and -0 stay equal through arithmetic
	case *Const:
		s.Type = op.As
	case *Param:
		s.Type = op.As
	case *Now:
		s.Type, s.readsNow = types.TimestampTZ, true
	case *Arith:
		s.Type, _ = types.ArithType(op.Op, s.Args[0].Type, s.Args[1].Type)
		s.canFail = s.canFail || op.Op >= types.Divide && !neverZero(s.Args[1])
	case *Like:
		s.canFail = s.canFail || !validPattern(s.Args[1])
	case *Case:
		s.Type = s.Args[len(s.Args)-1].Type
		s.canFail = s.canFail && (s.size > largestWalk || caseCanFail(s.Args))
	case *Coalesce:
		s.Type = s.Args[0].Type
	case *Cast:
		s.Type = op.To
		s.canFail = s.canFail || types.CastCanFail(s.Args[0].Type, op.To)
	case *Call:
		s.Type = op.Result
		s.volatile = s.volatile || op.Fn.Volatile
		s.canFail = s.canFail || op.Fn.CanFail && (op.Fn.SafeWith == nil || !op.Fn.SafeWith(constants(s.Args)))
	}
	s.deriveNulls()
}

// seesOnlyValues reports whether an operator gives the same for any two equal arguments.
func seesOnlyValues(op Operator) bool {
	switch op := op.(type) {
	case *Compare, *In, *IsNull:
		return true
	case *Cast:
		return op.To != types.Text
	}
	return false
}

// On returns what a function's hooks are told of a call.
func (c *Call) On(args []*Scalar) catalog.Call {
	params := make([]types.Type, len(args))
	for i, arg := range args {
		params[i] = arg.Type
	}
	return catalog.Call{Params: params, Result: c.Result, Constants: constants(args)}
}

func constants(args []*Scalar) []types.Value {
	values := make([]types.Value, len(args))
	for i, arg := range args {
		values[i], _ = arg.AsConst()
	}
	return values
}

// neverZero reports whether a divisor is a constant other than zero, or NULLIF(x, 0).
func neverZero(divisor *Scalar) bool {
	switch divisor.Op.(type) {
	case *Const:
		return !isZero(divisor)
	case *Cast:
		return widens(divisor) && neverZero(divisor.Args[0])
	case *Case:
		test := divisor.Args[0]
		compare, ok := test.Op.(*Compare)
		return ok && len(divisor.Args) == 3 && compare.Op == types.Equal &&
			test.Args[0] == divisor.Args[2] && isZero(test.Args[1]) && neverZero(divisor.Args[1])
	}
	return false
}

// caseCanFail looks for a failure that the CASE's own tests for zero do not rule out.
func caseCanFail(args []*Scalar) bool {
	// failed holds what is not zero because an earlier condition was not true.
	var failed []*Scalar
	for ; len(args) > 1; args = args[2:] {
		nonZero := slices.Clone(failed)
		for _, test := range NewConds(args[0]) {
			if op, ok := comparedWithZero(test); ok && !op.Holds(0) {
				nonZero = append(nonZero, test.Args[0])
			}
		}
		if canFailDespite(args[0], failed) || canFailDespite(args[1], nonZero) {
			return true
		}
		if op, ok := comparedWithZero(args[0]); ok && op.Holds(0) {
			failed = append(failed, args[0].Args[0])
		}
	}
	return canFailDespite(args[0], failed)
}

func comparedWithZero(test *Scalar) (types.CompareOp, bool) {
	if compare, ok := test.Op.(*Compare); ok && isZero(test.Args[1]) && !test.volatile {
		return compare.Op, true
	}
	return 0, false
}

func canFailDespite(s *Scalar, nonZero []*Scalar) bool {
	switch op := s.Op.(type) {
	case *Arith:
		divisor := s.Args[1]
		for widens(divisor) && !slices.Contains(nonZero, divisor) {
			divisor = divisor.Args[0]
		}
		if op.Op >= types.Divide && !neverZero(divisor) && !slices.Contains(nonZero, divisor) {
			return true
		}
	case *Cast:
		if types.CastCanFail(s.Args[0].Type, op.To) {
			return true
		}
	case *Compare, *Not, *IsNull, *Coalesce:
	default:
		return s.canFail
	}
	return slices.ContainsFunc(s.Args, func(arg *Scalar) bool { return arg.canFail && canFailDespite(arg, nonZero) })
}

// widens reports whether s is a cast that turns no other number into zero.
func widens(s *Scalar) bool {
	if s.Op.Def() != CastDef {
		return false
	}
	from := s.Args[0].Type
	return from.IsInteger() && s.Type.IsNumeric() || from.IsNumeric() && (s.Type == types.Float64 || s.Type == types.Numeric) ||
		from.Kind == types.KindDecimal && s.Type.Kind == types.KindDecimal && s.Type.Scale >= from.Scale
}

func isZero(s *Scalar) bool {
	v, _ := s.AsConst()
	return v.Type().IsNumeric() && types.Compare(v, types.NewInt(0)) == 0
}

// validPattern reports whether a LIKE pattern is a constant that does not end in a lone backslash.
func validPattern(pattern *Scalar) bool {
	v, ok := pattern.AsConst()
	text, backslashes := v.Text(), 0
	for backslashes < len(text) && text[len(text)-1-backslashes] == '\\' {
		backslashes++
	}
	return ok && backslashes%2 == 0
}
