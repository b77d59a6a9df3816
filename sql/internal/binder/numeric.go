package binder

import (
	"slices"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

// standsForNumeric reports whether a bigint or a double is a numeric in PostgreSQL: the first when
// it comes from EXTRACT, and the second from an average or a division of decimals. Such a bigint
// must keep its fraction when it is divided, and such a double must round its halves away from zero.
func (b *binder) standsForNumeric(s *operators.Scalar) bool {
	if s == nil || s.Type != types.Int64 && s.Type != types.Float64 {
		return false
	}
	switch op := s.Op.(type) {
	case *operators.Column:
		return b.numerics.Contains(op.ID)
	case *operators.Arith:
		if s.Args[0].Type.Kind == types.KindDecimal {
			return true
		}
	case *operators.Call:
		if op.Fn != builtin.Negate && op.Fn != builtin.Abs && op.Fn != builtin.Greatest && op.Fn != builtin.Least {
			return op.Fn == builtin.Extract
		}
	case *operators.Cast:
		return false
	}
	return slices.ContainsFunc(s.Args, b.standsForNumeric)
}

// newColumn creates a column that holds a scalar's values.
func (b *binder) newColumn(name string, of *operators.Scalar) operators.ColID {
	col := b.q.NewColumn(name, of.Type)
	if b.standsForNumeric(of) {
		b.numerics = b.numerics.Add(col)
	}
	return col
}

// resultColumn creates the column of an aggregate or a window function.
func (b *binder) resultColumn(name string, call operators.AggCall, result types.Type) operators.ColID {
	col := b.q.NewColumn(name, result)
	if len(call.Args) == 0 || call.Func == builtin.Count {
		return col
	}
	if arg := call.Args[0]; call.Func == builtin.Avg && !arg.Type.IsFloat() || arg.Type == result && b.standsForNumeric(arg) {
		b.numerics = b.numerics.Add(col)
	}
	return col
}
