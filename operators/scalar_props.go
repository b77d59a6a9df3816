package operators

import "github.com/riffle/riffle/types"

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
	}
	s.Type = types.Bool
	switch op := s.Op.(type) {
	case *Column:
		s.Type, s.cols = q.columns[op.ID].Type, Cols(op.ID)
	case *Const:
		s.Type = op.As
	case *Param:
		s.Type = op.As
	case *Arith:
		s.Type, _ = types.ArithType(op.Op, s.Args[0].Type, s.Args[1].Type)
		s.canFail = s.canFail || op.Op >= types.Divide && !neverZero(s.Args[1])
	case *Like:
		s.canFail = s.canFail || !validPattern(s.Args[1])
	case *Case:
		s.Type = s.Args[len(s.Args)-1].Type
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
		return !types.CastCanFail(divisor.Args[0].Type, divisor.Type) && divisor.Args[0].Type.IsInteger() && neverZero(divisor.Args[0])
	case *Case:
		test := divisor.Args[0]
		compare, ok := test.Op.(*Compare)
		return ok && len(divisor.Args) == 3 && compare.Op == types.Equal &&
			test.Args[0] == divisor.Args[2] && isZero(test.Args[1]) && neverZero(divisor.Args[1])
	}
	return false
}

func isZero(s *Scalar) bool {
	v, _ := s.AsConst()
	f, ok := v.AsFloat()
	return ok && f == 0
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
