package types

import (
	"math"
	"strconv"
)

func init() {
	kinds[KindInterval] = traits{
		name: "interval", spellings: Spellings{PostgreSQL: "interval", DuckDB: "interval"}, storage: AsSpan, hasVariants: true,
		parse:  func(text string, _ Type, _ *Zone) (Value, error) { return ParseInterval(text, "", "") },
		format: func(v Value) string { return formatSpan(v.Span()) },
		casts: []cast{
			{KindTime, Implicit, func(v Value, _ Type, _ *Zone) (Value, error) { return NewInterval(Span{Micros: v.lo}), nil }},
		},
	}
}

// Span is the value of an interval. Its parts are kept apart because months and days vary in length.
type Span struct {
	Micros       int64
	Months, Days int32
}

// NewInterval returns an interval.
func NewInterval(v Span) Value {
	return Value{kind: KindInterval, lo: v.Micros, hi: int64(v.Months)<<32 | int64(uint32(v.Days))}
}

// Span returns an interval.
func (v Value) Span() Span { return Span{Micros: v.lo, Months: int32(v.hi >> 32), Days: int32(v.hi)} }

// Length returns the interval in microseconds, with months of 30 days. Intervals compare by it.
func (s Span) Length() Int128 {
	return Mul64(int64(s.Months)*DaysPerMonth+int64(s.Days), MicrosPerDay).Add(Int128From(s.Micros))
}

func formatSpan(s Span) string {
	var text []byte
	afterNegative := false
	// A part that follows a negative one shows its sign even when it is positive.
	begin := func(negative bool) {
		if len(text) > 0 {
			text = append(text, ' ')
		}
		if negative {
			text = append(text, '-')
		} else if afterNegative {
			text = append(text, '+')
		}
		afterNegative = negative
	}
	part := func(n int64, unit string) {
		if n == 0 {
			return
		}
		begin(n < 0)
		text = append(strconv.AppendInt(text, max(n, -n), 10), unit...)
		if n != 1 {
			text = append(text, 's')
		}
	}
	part(int64(s.Months/12), " year")
	part(int64(s.Months%12), " mon")
	part(int64(s.Days), " day")
	if s.Micros != 0 || len(text) == 0 {
		begin(s.Micros < 0)
		text = appendClock(text, Int128From(s.Micros).Abs().Lo)
	}
	return string(text)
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
