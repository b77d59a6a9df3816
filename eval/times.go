package eval

import (
	"errors"

	"github.com/riffle/riffle/catalog/lift"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// errOverflow leaves a batch to the row form, which words the error.
var errOverflow = errors.New("out of range")

// timeArithmetic is for a result that is a time, a timestamp, an instant or an interval.
func timeArithmetic(op types.ArithOp, left, right, result types.Type) lift.Form {
	switch {
	case left != result && right == result, left == types.Time && right == types.Date:
		return timeArithmetic(op, right, left, result).Swapped()
	case left == types.Date:
		return checkedLoop(func(days, clock int64) (int64, bool) {
			return types.AddSpan(days*types.MicrosPerDay, types.Span{Micros: clock})
		})
	case left == types.Time && right == types.Time:
		return lift.Total2(func(a, b int64) types.Span { return types.Span{Micros: a - b} })
	case left == types.Time:
		return lift.Total2(func(clock int64, span types.Span) int64 { return types.ShiftTime(clock, op, span) })
	case left == result && result != types.Interval:
		return lift.Loop2(func(out, times []int64, spans []types.Span) error { return shiftAll(op, out, times, spans) })
	case left != types.Interval:
		return checkedLoop(types.SpanBetween)
	case op == types.Add:
		return checkedLoop(types.Span.Plus)
	case op == types.Subtract:
		return checkedLoop(types.Span.Minus)
	}
	return lift.Partial2(func(span types.Span, factor float64) (types.Span, error) {
		scaled, ok := span.Scale(op, factor)
		if !ok || op == types.Divide && factor == 0 {
			return span, errOverflow
		}
		return scaled, nil
	})
}

func checkedLoop[A, B, R lift.Element](f func(A, B) (R, bool)) lift.Form {
	return lift.Loop2(func(out []R, a []A, b []B) error {
		for i := range out {
			var ok bool
			out[i], ok = f(a[i], b[i])
			if !ok {
				return errOverflow
			}
		}
		return nil
	})
}

// shiftAll adds the usual interval, of a few days and no months, to a time well within range without a call.
func shiftAll(op types.ArithOp, out, times []int64, spans []types.Span) error {
	const fewDays, fewMicros = 1 << 18, 1 << 56
	sign := int64(1 - 2*vector.Count(op == types.Subtract))
	for i, at := range times[:len(out)] {
		span := spans[i]
		if span.Months == 0 && uint32(span.Days+fewDays) < 2*fewDays && uint64(span.Micros+fewMicros)|uint64(at+fewMicros) < 2*fewMicros {
			out[i] = at + sign*(int64(span.Days)*types.MicrosPerDay+span.Micros)
			continue
		}
		var ok bool
		out[i], ok = types.UTC.Shift(at, op, span)
		if !ok {
			return errOverflow
		}
	}
	return nil
}
