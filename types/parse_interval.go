package types

import (
	"math"
	"strconv"
	"strings"
)

// intervalUnit returns the length of one unit of that name.
func intervalUnit(name string) (Span, bool) {
	switch name {
	case "us", "usec", "usecs", "microsecond", "microseconds":
		return Span{Micros: 1}, true
	case "ms", "msec", "msecs", "millisecond", "milliseconds":
		return Span{Micros: 1000}, true
	case "s", "sec", "secs", "second", "seconds":
		return Span{Micros: MicrosPerSecond}, true
	case "m", "min", "mins", "minute", "minutes":
		return Span{Micros: MicrosPerMinute}, true
	case "h", "hr", "hrs", "hour", "hours":
		return Span{Micros: MicrosPerHour}, true
	case "d", "day", "days":
		return Span{Days: 1}, true
	case "w", "week", "weeks":
		return Span{Days: 7}, true
	case "mon", "mons", "month", "months":
		return Span{Months: 1}, true
	case "y", "yr", "yrs", "year", "years":
		return Span{Months: 12}, true
	case "decade", "decades":
		return Span{Months: 120}, true
	case "century", "centuries":
		return Span{Months: 1200}, true
	case "millennium", "millennia", "millenniums":
		return Span{Months: 12000}, true
	}
	return Span{}, false
}

// intervalScanner sums the terms of an interval, widely enough that none overflows.
type intervalScanner struct {
	scanner
	months, days, micros Int128
}

// amount is a signed number. Its whole part and its fraction both carry the sign.
type amount struct {
	sign, whole int64
	fraction    float64
}

func (s *intervalScanner) amount() amount {
	a := amount{sign: 1}
	if s.take("-") {
		a.sign = -1
	} else {
		s.take("+")
	}
	s.skipSpace()
	if !strings.HasPrefix(s.rest, ".") || s.rest == "." {
		digits, rest := cutDigits(s.rest)
		whole, err := strconv.ParseInt(digits, 10, 64)
		a.whole, s.rest, s.failed = a.sign*whole, rest, s.failed || err != nil
	}
	a.fraction = float64(a.sign) * s.fraction()
	return a
}

// add takes in an amount of a unit. A fraction spills into the smaller parts, but that of a year
// only into months.
func (s *intervalScanner) add(a amount, unitName string) {
	unit, known := intervalUnit(unitName)
	s.failed = s.failed || !known
	var months, days float64
	if unit.Months > 1 {
		months = math.RoundToEven(a.fraction * float64(unit.Months))
	} else {
		days = a.fraction * float64(unit.Months*DaysPerMonth+unit.Days)
	}
	days, dayFraction := math.Modf(days)
	micros := math.RoundToEven(dayFraction*MicrosPerDay + a.fraction*float64(unit.Micros))
	s.months = s.months.Add(Mul64(a.whole, int64(unit.Months))).Add(Int128From(int64(months)))
	s.days = s.days.Add(Mul64(a.whole, int64(unit.Days))).Add(Int128From(int64(days)))
	s.micros = s.micros.Add(Mul64(a.whole, unit.Micros)).Add(Int128From(int64(micros)))
}

// term reads "3 days", "04:05:06", "1-2" for years and months, or a bare number: days when a time
// follows, and otherwise seconds.
func (s *intervalScanner) term() {
	a := s.amount()
	switch {
	case s.take(":"):
		micros, valid := s.minutesAndSeconds()
		s.failed = s.failed || !valid
		s.add(a, "hour")
		s.add(amount{whole: a.sign * micros}, "us")
	case s.take("-"):
		s.add(a, "year")
		s.add(amount{whole: a.sign * int64(s.number(2))}, "month")
	default:
		s.skipSpace()
		rest := strings.TrimLeft(s.rest, "abcdefghijklmnopqrstuvwxyz")
		unit := s.rest[:len(s.rest)-len(rest)]
		if s.rest = rest; unit == "" && rest == "" {
			unit = "second"
		} else if unit == "" && strings.Contains(rest, ":") {
			unit = "day"
		}
		s.add(a, unit)
	}
	s.rest = strings.TrimLeft(s.rest, " \t\n,")
}

// isoTerms reads what follows the P of an ISO 8601 duration.
func (s *intervalScanner) isoTerms() {
	inTime := false
	for more := true; more; more = s.rest != "" && !s.failed {
		inTime = inTime || s.take("t")
		a := s.amount()
		unit := s.rest[:min(1, len(s.rest))]
		if s.rest = s.rest[len(unit):]; unit == "m" && !inTime {
			unit = "month"
		}
		s.add(a, unit)
	}
}

func parseInterval(text string) (Value, error) {
	terms, ago := strings.CutSuffix(strings.ToLower(text), " ago")
	s := intervalScanner{scanner: scanner{rest: strings.TrimLeft(terms, "@ ")}}
	if s.take("p") {
		s.isoTerms()
	} else {
		for more := true; more; more = s.rest != "" && !s.failed {
			s.term()
		}
	}
	if s.failed {
		return Null, invalidText(text, Interval)
	}
	if ago {
		s.months, s.days, s.micros = s.months.Neg(), s.days.Neg(), s.micros.Neg()
	}
	months, monthsErr := fitInteger(s.months, Int32)
	days, daysErr := fitInteger(s.days, Int32)
	if monthsErr != nil || daysErr != nil || !s.micros.IsInt64() {
		return Null, textOutOfRange(text, Interval)
	}
	return NewInterval(Span{Months: int32(months.lo), Days: int32(days.lo), Micros: s.micros.Int64()}), nil
}
