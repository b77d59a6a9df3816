package types

import (
	"math"
	"strconv"
)

func init() {
	kinds[KindInterval] = traits{
		name: "interval", spellings: Spellings{PostgreSQL: "interval", DuckDB: "interval"}, storage: AsSpan, hasVariants: true,
		parse:  func(text string, _ Type, _ *Zone) (Value, error) { return ParseInterval(text, "", "") },
		format: func(text []byte, v Value) []byte { return appendSpan(text, v.Span()) },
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

func appendSpan(text []byte, s Span) []byte {
	start, afterNegative := len(text), false
	// A part that follows a negative one shows its sign even when it is positive.
	begin := func(negative bool) {
		if len(text) > start {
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
	if s.Micros != 0 || len(text) == start {
		begin(s.Micros < 0)
		text = appendClock(text, Int128From(s.Micros).Abs().Lo)
	}
	return text
}

// Plus returns s + other, and false if a part overflows.
func (s Span) Plus(other Span) (Span, bool) {
	sum := Span{Micros: s.Micros + other.Micros, Months: s.Months + other.Months, Days: s.Days + other.Days}
	return sum, (s.Micros^sum.Micros)&(other.Micros^sum.Micros) >= 0 && (s.Months^sum.Months)&(other.Months^sum.Months)|(s.Days^sum.Days)&(other.Days^sum.Days) >= 0
}

// Minus returns s - other, and false if a part overflows.
func (s Span) Minus(other Span) (Span, bool) {
	rest := Span{Micros: s.Micros - other.Micros, Months: s.Months - other.Months, Days: s.Days - other.Days}
	return rest, (s.Micros^other.Micros)&(s.Micros^rest.Micros) >= 0 && (s.Months^other.Months)&(s.Months^rest.Months)|(s.Days^other.Days)&(s.Days^rest.Days) >= 0
}

// SpanBetween returns the days and time from one timestamp to another, and false if that overflows.
func SpanBetween(later, earlier int64) (Span, bool) {
	micros := later - earlier
	return Span{Days: int32(micros / MicrosPerDay), Micros: micros % MicrosPerDay}, (later^earlier)&(later^micros) >= 0
}

// Scale multiplies or divides each part, and reports false if one overflows. A fraction of a month becomes days, and a fraction of a day time.
func (s Span) Scale(op ArithOp, factor float64) (Span, bool) {
	// A whole multiple has no fractions to carry, and below these bounds the doubles are exact.
	if n := int64(factor); op == Multiply && float64(n) == factor &&
		math.Abs(factor)*(math.Abs(float64(s.Months))+math.Abs(float64(s.Days))) < math.MaxInt32 && math.Abs(factor*float64(s.Micros)) < exactFloatInteger {
		return Span{Micros: s.Micros * n, Months: s.Months * int32(n), Days: s.Days * int32(n)}, true
	}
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
	spilledDays := math.Trunc(spill / MicrosPerDay)
	days += monthDays + spilledDays
	micros := math.RoundToEven(scale(s.Micros) + (spill - spilledDays*MicrosPerDay))
	ok := math.Abs(months) <= math.MaxInt32 && math.Abs(days) <= math.MaxInt32 && math.Abs(micros) < math.MaxInt64
	return Span{Months: int32(months), Days: int32(days), Micros: int64(micros)}, ok
}
