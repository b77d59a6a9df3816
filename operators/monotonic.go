package operators

import (
	"slices"

	"github.com/riffle/riffle/types"
)

// Follows returns a column such that rows sorted by it are sorted by s, or 0.
func (s *Scalar) Follows() ColID {
	for s.AsColumn() == 0 {
		at := slices.IndexFunc(s.Args, func(arg *Scalar) bool { return !arg.cols.Empty() })
		if at < 0 || s.volatile || slices.ContainsFunc(s.Args[at+1:], func(arg *Scalar) bool { return !arg.cols.Empty() }) || !s.growsWith(at) {
			return 0
		}
		s = s.Args[at]
	}
	return s.AsColumn()
}

// growsWith reports whether s never falls as one argument rises and the others stay.
func (s *Scalar) growsWith(at int) bool {
	from := s.Args[at].Type
	switch op := s.Op.(type) {
	case *Call:
		return op.Fn.PreservesOrderOf == at+1 && !op.Fn.CalledOnNull && from != types.Interval && (from != types.TimestampTZ || !s.mayTurnClocks())
	case *Cast:
		return from.HasDate() && op.To.HasDate() || from.IsNumeric() && op.To.IsNumeric()
	case *Arith:
		// Adding a month turns some times round, floats have infinities, and a quotient's digits depend on its operands' scales.
		if !s.Type.IsInteger() && s.Type.Kind != types.KindDecimal && s.Type != types.Date {
			return false
		}
		other, _ := s.Args[1-at].AsConst()
		factor, _ := other.AsFloat()
		return op.Op == types.Add || op.Op == types.Multiply && factor > 0 ||
			at == 0 && (op.Op == types.Subtract || op.Op == types.Divide && factor > 0)
	}
	return false
}

// mayTurnClocks reports whether a call's last argument may name a zone whose clocks are ever put back.
func (s *Scalar) mayTurnClocks() bool {
	last := s.Args[len(s.Args)-1]
	name, _ := last.AsConst()
	zone, err := types.LoadZone(name.Text())
	return last.Type == types.Text && (err != nil || !zone.IsFixed())
}

// Beneath returns an ordering of a projection's input under which its rows come out in the order
// o, or nil if there is none.
func (o Ordering) Beneath(items Projections) (below Ordering) {
	// coarse is set while different values of the last column of below may tie in o.
	coarse := false
	for _, key := range o {
		exact := true
		if at := slices.IndexFunc(items, func(item Projection) bool { return item.Col == key.Col }); at >= 0 {
			key.Col = items[at].Expr.Follows()
			exact = items[at].Expr.AsColumn() != 0
		}
		if key.Col == 0 || coarse && key != below[len(below)-1] {
			return nil
		}
		if !coarse {
			below = append(below, key)
		}
		coarse = !exact
	}
	return below
}

// Reversed returns the opposite ordering.
func (o Ordering) Reversed() Ordering {
	reversed := make(Ordering, len(o))
	for i, key := range o {
		reversed[i] = SortKey{Col: key.Col, Descending: !key.Descending, NullsFirst: !key.NullsFirst}
	}
	return reversed
}
