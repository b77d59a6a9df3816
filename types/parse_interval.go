package types

import (
	"cmp"
	"math"
	"slices"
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
	// from and to are the fields written after the literal, or "".
	from, to string
	// seen lists the units so far, of which none may come twice.
	seen []Span
}

func (s *intervalScanner) claim(unitNames ...string) {
	for _, name := range unitNames {
		unit, _ := intervalUnit(name)
		s.failed = s.failed || slices.Contains(s.seen, unit)
		s.seen = append(s.seen, unit)
	}
}

// amount is a signed number. Its whole part and its fraction both carry the sign.
type amount struct {
	sign, whole int64
	fraction    float64
}

func (s *intervalScanner) amount() amount {
	a := amount{sign: 1}
	signed := strings.HasPrefix(s.rest, "+") || strings.HasPrefix(s.rest, "-")
	if s.take("-") {
		a.sign = -1
	} else {
		s.take("+")
	}
	s.skipSpace()
	if signed || !strings.HasPrefix(s.rest, ".") || s.rest == "." {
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

// term reads "3 days", "04:05:06", "1-2" for years and months, or a bare number.
func (s *intervalScanner) term() {
	a := s.amount()
	switch {
	case a.fraction == 0 && s.take(":"):
		s.clockTerm(a)
	case a.fraction == 0 && s.take("-"):
		months := int64(s.number(2))
		s.failed = s.failed || months >= 12 || strings.HasPrefix(s.rest, "-") || s.atDigit()
		s.claim("month")
		s.add(a, "year")
		s.add(amount{whole: a.sign * months}, "month")
	default:
		unit := s.unit()
		s.claim(unit)
		if a.fraction != 0 && strings.HasPrefix(unit, "s") {
			s.claim("ms", "us")
		}
		s.add(a, unit)
	}
	s.rest = strings.TrimLeft(s.rest, blanks+",")
}

func (s *intervalScanner) clockTerm(first amount) {
	if _, rest := cutDigits(s.rest); s.from == "minute" && s.to == "second" && !strings.HasPrefix(rest, ":") {
		// The two parts are minutes and seconds.
		s.rest = strconv.FormatInt(first.sign*first.whole, 10) + ":" + s.rest
		first.whole = 0
	}
	micros, valid := s.afterColon(first.sign * first.whole)
	if first.sign < 0 {
		micros = micros.Neg()
	}
	s.micros, s.failed = s.micros.Add(micros), s.failed || !valid
	s.claim("hour", "minute", "second", "ms", "us")
}

// unit reads the word after a number. With none, the last number is in the literal's last field or
// else seconds, and one before a time or hours is days.
func (s *intervalScanner) unit() string {
	s.skipSpace()
	rest := strings.TrimLeft(s.rest, "abcdefghijklmnopqrstuvwxyz")
	unit := s.rest[:len(s.rest)-len(rest)]
	s.rest = rest
	if unit != "" {
		return unit
	}
	if rest == "" {
		return cmp.Or(s.to, "second")
	}
	next := intervalScanner{scanner: scanner{rest: rest}, to: s.to}
	next.amount()
	if next.take(":") || !next.failed && strings.HasPrefix(next.word(), "h") {
		return "day"
	}
	return ""
}

// word returns the unit that comes next, without reading it or looking beyond it.
func (s *intervalScanner) word() string {
	return cmp.Or(strings.TrimLeft(s.rest, blanks), s.to)
}

// isoTerms reads what follows the P of an ISO 8601 duration.
func (s *intervalScanner) isoTerms() {
	inTime := false
	for more := true; more; more = s.rest != "" && !s.failed {
		inTime = inTime || s.take("t")
		a := s.amount()
		unit := s.rest[:min(1, len(s.rest))]
		s.rest = s.rest[len(unit):]
		if unit == "m" && !inTime {
			unit = "month"
		}
		allowed := []string{"y", "month", "w", "d"}
		if inTime {
			allowed = []string{"h", "m", "s"}
		}
		s.failed = s.failed || !slices.Contains(allowed, unit)
		s.add(a, unit)
	}
}

// ParseInterval reads INTERVAL 'text' from TO to. The fields are names such as "minute", or "" for none.
// They say what a bare number or a time of two parts means.
func ParseInterval(text, from, to string) (Value, error) {
	if span, ok := parsePrintedSpan(text); ok && from == "" && to == "" {
		return NewInterval(span), nil
	}
	terms, ago := strings.CutSuffix(strings.ToLower(strings.Trim(text, blanks)), " ago")
	s := intervalScanner{scanner: scanner{rest: strings.TrimLeft(terms, "@ ")}, from: from, to: to}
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
