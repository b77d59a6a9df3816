package types

import "math"

func timeArithType(op ArithOp, left, right Type) (Type, bool) {
	additive := op == Add || op == Subtract
	switch {
	case additive && left == Date && right.IsInteger(),
		additive && (left == Timestamp || left == Interval) && right == Interval,
		(op == Multiply || op == Divide) && left == Interval && right == Float64:
		return left, true
	case op == Subtract && left == Date && right == Date:
		return Int32, true
	case op == Subtract && left == Timestamp && right == Timestamp:
		return Interval, true
	}
	return Unknown, false
}

func timeArith(op ArithOp, a, b Value, result Type) (Value, error) {
	if a.kind != result.Kind && b.kind == result.Kind {
		a, b = b, a
	}
	var v Value
	ok := true
	switch {
	case a.kind == KindDate && b.kind == KindDate:
		v = NewInt(a.lo - b.lo)
	case a.kind == KindDate:
		days, err := integerArith(op, a.lo, b.lo, Int32)
		v, ok = NewDate(int32(days.lo)), err == nil && days.lo >= MinDate && days.lo <= MaxDate
	case b.kind == KindTimestamp:
		micros, err := integerArith(op, a.lo, b.lo, Int64)
		v, ok = NewInterval(Span{Days: int32(micros.lo / MicrosPerDay), Micros: micros.lo % MicrosPerDay}), err == nil
	case a.kind == KindTimestamp:
		if v, ok = combineSpans(op, Span{}, b.Span()); ok {
			var micros int64
			micros, ok = AddSpan(a.lo, v.Span())
			v = NewTimestamp(micros)
		}
	case b.kind == KindInterval:
		v, ok = combineSpans(op, a.Span(), b.Span())
	case op == Divide && b.Float() == 0:
		return Null, DivisionError()
	default:
		v, ok = scaleSpan(op, a.Span(), b.Float())
	}
	if !ok {
		return Null, OutOfRange(result)
	}
	return v, nil
}

func combineSpans(op ArithOp, a, b Span) (Value, bool) {
	months, monthsErr := integerArith(op, int64(a.Months), int64(b.Months), Int32)
	days, daysErr := integerArith(op, int64(a.Days), int64(b.Days), Int32)
	micros, microsErr := integerArith(op, a.Micros, b.Micros, Int64)
	span := Span{Months: int32(months.lo), Days: int32(days.lo), Micros: micros.lo}
	return NewInterval(span), monthsErr == nil && daysErr == nil && microsErr == nil
}

// scaleSpan multiplies or divides each part. A fraction of a month becomes days, and a fraction of a day time.
func scaleSpan(op ArithOp, s Span, factor float64) (Value, bool) {
	scale := func(part int64) float64 {
		if op == Divide {
			return float64(part) / factor
		}
		return float64(part) * factor
	}
	toMillionths := func(f float64) float64 { return math.RoundToEven(f*1e6) / 1e6 }
	months, monthFraction := math.Modf(scale(int64(s.Months)))
	days, dayFraction := math.Modf(scale(int64(s.Days)))
	monthDays, monthDayFraction := math.Modf(toMillionths(monthFraction * DaysPerMonth))
	spill := math.RoundToEven((dayFraction + monthDayFraction) * MicrosPerDay)
	days += monthDays + math.Trunc(spill/MicrosPerDay)
	micros := math.RoundToEven(scale(s.Micros) + math.Mod(spill, MicrosPerDay))
	ok := math.Abs(months) <= math.MaxInt32 && math.Abs(days) <= math.MaxInt32 && math.Abs(micros) < math.MaxInt64
	return NewInterval(Span{Months: int32(months), Days: int32(days), Micros: int64(micros)}), ok
}
