package types

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// scanner reads the parts of a date, a time or an interval from the front of a text.
type scanner struct {
	rest   string
	failed bool
}

// number reads from one to most digits.
func (s *scanner) number(most int) int {
	digits, _ := cutDigits(s.rest)
	digits = digits[:min(len(digits), most)]
	s.rest, s.failed = s.rest[len(digits):], s.failed || digits == ""
	n := 0
	for i := range len(digits) {
		n = n*10 + int(digits[i]-'0')
	}
	return n
}

// take consumes prefix, in any case, if it comes next.
func (s *scanner) take(prefix string) bool {
	if len(s.rest) < len(prefix) || !strings.EqualFold(s.rest[:len(prefix)], prefix) {
		return false
	}
	s.rest = s.rest[len(prefix):]
	return true
}

func (s *scanner) skipSpace() { s.rest = strings.TrimSpace(s.rest) }

func (s *scanner) atDigit() bool { return s.rest != "" && s.rest[0]-'0' <= 9 }

// fraction reads a point and the digits after it, if they come next.
func (s *scanner) fraction() float64 {
	if !s.take(".") {
		return 0
	}
	var digits string
	digits, s.rest = cutDigits(s.rest)
	f, _ := strconv.ParseFloat("0."+digits, 64)
	return f
}

// minutesAndSeconds reads MM[:SS[.ffffff]] as microseconds, and reports whether both are in range.
func (s *scanner) minutesAndSeconds() (micros int64, valid bool) {
	const leapSecond = 60
	minutes, seconds := int64(s.number(2)), int64(0)
	if s.take(":") {
		seconds = int64(s.number(2))
		micros = int64(math.RoundToEven(s.fraction() * MicrosPerSecond))
	}
	return micros + minutes*MicrosPerMinute + seconds*MicrosPerSecond, minutes < 60 && seconds <= leapSecond
}

// date reads YYYY-MM-DD, with / or . for the dash, or YYYYMMDD, or a date whose month is a word.
func (s *scanner) date() (year, month, day int) {
	if year, month, day, ok := s.wordedDate(); ok {
		return year, month, day
	}
	digits, rest := cutDigits(s.rest)
	if len(digits) == len("YYYYMMDD") {
		return s.number(4), s.number(2), s.number(2)
	}
	if len(digits) < 3 || rest == "" || rest[0] != '-' && rest[0] != '/' && rest[0] != '.' {
		s.failed = true
		return 0, 0, 0
	}
	year = s.number(7)
	s.failed = s.failed || !s.take(rest[:1])
	month = s.number(2)
	s.failed = s.failed || !s.take(rest[:1])
	return year, month, s.number(2)
}

// wordedDate reads "Jan 5, 2020", "5 January 2020" or "05-Jan-2020". Given anything else, it reads nothing.
func (s *scanner) wordedDate() (year, month, day int, ok bool) {
	t := *s
	skip := func() { t.rest = strings.TrimLeft(t.rest, " ,-") }
	dayFirst := t.atDigit()
	if dayFirst {
		day = t.number(2)
		skip()
	}
	for m := time.January; m <= time.December && month == 0 && !t.atDigit(); m++ {
		if t.take(m.String()) || t.take(m.String()[:3]) {
			month = int(m)
		}
	}
	if month == 0 {
		return 0, 0, 0, false
	}
	if skip(); !dayFirst {
		day = t.number(2)
		skip()
	}
	digits, _ := cutDigits(t.rest)
	if year = t.number(4); t.failed || len(digits) != 4 {
		return 0, 0, 0, false
	}
	*s = t
	return year, month, day, true
}

// timeOfDay reads a time, and skips its zone as PostgreSQL does for a timestamp without one.
func (s *scanner) timeOfDay() (micros int64, valid bool) {
	hour := s.number(2)
	s.failed = s.failed || !s.take(":")
	micros, valid = s.minutesAndSeconds()
	s.skipSpace()
	if afternoon := s.take("pm"); afternoon || s.take("am") {
		valid, hour = valid && hour <= 12, hour%12
		if afternoon {
			hour += 12
		}
		s.skipSpace()
	}
	if s.take("+") || s.take("-") {
		s.number(4)
		for s.take(":") {
			s.number(2)
		}
	} else if !s.take("z") && !s.take("utc") {
		s.take("gmt")
	}
	micros += int64(hour) * MicrosPerHour
	return micros, valid && micros <= MicrosPerDay
}

func parseTime(text string, t Type) (Value, error) {
	s := scanner{rest: text}
	year, month, day := s.date()
	clock, valid := int64(0), true
	if s.rest != "" {
		s.failed = s.failed || s.atDigit()
		if s.skipSpace(); s.take("t") || s.atDigit() {
			clock, valid = s.timeOfDay()
		}
		s.skipSpace()
	}
	valid = valid && year != 0
	if s.take("bc") {
		year = 1 - year
	} else {
		s.take("ad")
	}
	if s.failed || s.rest != "" {
		return Null, invalidText(text, t)
	}
	days, exists := MakeDate(year, month, day)
	micros := int64(days)*MicrosPerDay + clock
	switch {
	case !valid || !exists || !timestampInRange(micros):
		return Null, Errorf(DatetimeOverflow, "date/time field value out of range: %q", text)
	case t.Kind == KindDate:
		return NewDate(days), nil
	}
	return NewTimestamp(micros), nil
}
