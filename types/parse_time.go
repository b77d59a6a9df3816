package types

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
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

// afterColon reads what follows a number and a colon: MM[:SS[.ffffff]] after hours, or SS.ffffff after
// minutes. It returns the whole in microseconds, and whether minutes and seconds are in range.
func (s *scanner) afterColon(first int64) (micros Int128, valid bool) {
	const leapSecond = 60
	hours, minutes, seconds := first, int64(s.number(9)), int64(0)
	if s.take(":") {
		seconds = int64(s.number(9))
	} else if strings.HasPrefix(s.rest, ".") {
		hours, minutes, seconds = 0, first, minutes
	}
	micros = Mul64(hours, MicrosPerHour).Add(Mul64(minutes, MicrosPerMinute))
	return micros.Add(Int128From(seconds*MicrosPerSecond + s.fractionMicros())), minutes < 60 && seconds <= leapSecond
}

// fractionMicros reads any fraction of a second.
func (s *scanner) fractionMicros() int64 {
	return int64(math.RoundToEven(s.fraction() * MicrosPerSecond))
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
	skip()
	if !dayFirst {
		day = t.number(2)
		skip()
	}
	digits, _ := cutDigits(t.rest)
	year = t.number(4)
	if t.failed || len(digits) != 4 {
		return 0, 0, 0, false
	}
	*s = t
	return year, month, day, true
}

// timeOfDay reads HH:MM[:SS[.ffffff]] or HHMM[SS[.ffffff]], and any AM or PM.
func (s *scanner) timeOfDay() (micros int64, valid bool) {
	var wide Int128
	if digits, rest := cutDigits(s.rest); !strings.HasPrefix(rest, ":") && (len(digits) == 4 || len(digits) == 6) {
		spaced := scanner{rest: digits[2:4] + ":" + cmp.Or(digits[4:], "0") + rest}
		wide, valid = spaced.afterColon(int64(s.number(2)))
		s.rest = spaced.rest
	} else {
		first := int64(s.number(4))
		s.failed = s.failed || !s.take(":")
		wide, valid = s.afterColon(first)
	}
	const noon = 12 * MicrosPerHour
	micros = wide.Int64()
	s.skipSpace()
	if afternoon := s.takeWord("pm"); afternoon || s.takeWord("am") {
		valid, micros = valid && micros < noon+MicrosPerHour, micros%noon
		if afternoon {
			micros += noon
		}
	}
	return micros, valid && micros <= MicrosPerDay
}

// takeWord is take for a word that no letter or slash follows.
func (s *scanner) takeWord(word string) bool {
	t := *s
	if !t.take(word) || t.rest != "" && (unicode.IsLetter(rune(t.rest[0])) || t.rest[0] == '/') {
		return false
	}
	*s = t
	return true
}

// offset reads the HH, HHMM or HH:MM[:SS] after a sign, as seconds.
func (s *scanner) offset() (seconds int, valid bool) {
	const mostHours = 15
	s.skipSpace()
	digits, _ := cutDigits(s.rest)
	hours, minutes := s.number(4), 0
	if len(digits) > 2 {
		hours, minutes = hours/100, hours%100
	} else if s.take(":") {
		minutes = s.number(2)
		if s.take(":") {
			seconds = s.number(2)
		}
	}
	return 3600*hours + 60*minutes + seconds, hours <= mostHours && minutes < 60 && seconds < 60
}

// moment is what the text of a date or a time says.
type moment struct {
	days  int32
	clock int64
	// zone is nil when the text has none.
	zone *Zone
}

func (m moment) micros() int64 { return int64(m.days)*MicrosPerDay + m.clock }

// momentScanner reads a date, a time of day, a zone and an era, in that order.
type momentScanner struct {
	scanner
	moment
	year, month, day int
	beforeChrist     bool
	outOfRange       bool
}

func (s *momentScanner) era() {
	s.skipSpace()
	if s.takeWord("bc") {
		s.beforeChrist = true
	} else {
		s.takeWord("ad")
	}
	s.skipSpace()
}

func (s *momentScanner) readClock() {
	var valid bool
	s.clock, valid = s.timeOfDay()
	s.outOfRange = s.outOfRange || !valid
}

func (s *momentScanner) readZone() (err error) {
	switch west := strings.HasPrefix(s.rest, "-"); {
	case s.take("+") || s.take("-"):
		seconds, valid := s.offset()
		if west {
			seconds = -seconds
		}
		s.zone, s.outOfRange = &Zone{offset: seconds}, s.outOfRange || !valid
	case s.rest != "" && !s.failed && !s.atDigit():
		name, rest, _ := strings.Cut(s.rest, " ")
		s.zone, err = LoadZone(name)
		s.rest, s.failed = rest, err != nil && !strings.Contains(name, "/")
	}
	return err
}

// parseMoment reads text for a type. That for a time must have a time of day, and that for any other a date.
func parseMoment(text string, t Type) (moment, error) {
	if m, ok := parseISO(text, t); ok {
		return m, nil
	}
	if text != "" && text[0]-'0' > 9 {
		if m, known, err := specialMoment(text, t); known {
			return m, err
		}
	}
	s := momentScanner{scanner: scanner{rest: text}}
	s.year, s.month, s.day = s.date()
	if t == Time && s.failed {
		s = momentScanner{scanner: scanner{rest: text}, year: 1970, month: 1, day: 1}
	} else {
		s.failed = s.failed || s.atDigit()
		s.rest = strings.TrimPrefix(s.rest, ",")
		s.era()
	}
	if len(s.rest) > 1 && s.rest[1]-'0' <= 9 && (t != Time || len(s.rest) == len(text)) {
		s.take("t")
	}
	if s.atDigit() || t == Time {
		s.readClock()
	}
	s.era()
	zoneErr := s.readZone()
	s.era()
	switch {
	case s.failed || s.rest != "":
		return moment{}, invalidText(text, t)
	case zoneErr != nil:
		return moment{}, zoneErr
	}
	year, exists := s.year, false
	if s.beforeChrist {
		year = 1 - year
	}
	s.days, exists = MakeDate(year, s.month, s.day)
	if s.outOfRange || !exists || s.year == 0 {
		return moment{}, Errorf(DatetimeOverflow, "date/time field value out of range: %q", text)
	}
	return s.moment, nil
}

// specialMoment reads the words that stand for a time, and refuses those whose meaning Riffle lacks.
func specialMoment(text string, t Type) (m moment, known bool, err error) {
	hint := ""
	switch word := strings.ToLower(text); {
	case word == "epoch" && t != Time, word == "allballs" && t == Time:
		return moment{zone: UTC}, true, nil
	case word == "infinity" || word == "-infinity":
		hint = "use NULL, or a date such as 9999-12-31"
	case word == "now" || word == "today" || word == "tomorrow" || word == "yesterday":
		hint = "use now() or current_date"
	default:
		return m, false, nil
	}
	refusal := Errorf(FeatureNotSupported, "%q is not supported as a value of type %s", text, t)
	refusal.Hint = hint
	return m, true, refusal
}
