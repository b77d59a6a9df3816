package template

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/riffle/riffle/types"
)

const blanks = " \t\n\r\f\v"

// reading is what a text has said of a time. A number that it has not given is 0.
type reading struct {
	year, month, day, dayOfYear, julian int
	isoWeek, weekday                    int
	hour, minute, second, secondOfDay   int
	millis, micros                      int
	afternoon, beforeChrist             int
	zoneSign, zoneHour, zoneMinute      int
	twelveHours, iso, gregorian         bool
}

type timeReader struct {
	reading
	text, rest string
	// exact is set by FX, after which each character of the template stands for one of the text.
	exact bool
	// spare is how many more blanks and separators the text has had than the template, since the last field.
	spare  int
	failed bool
}

var errMismatch = errors.New("mismatch")

// Parse reads a date and a time of day, and their zone if the template has one. What follows them is passed over.
func (t Time) Parse(text string) (days int32, clock int64, zone *types.Zone, err error) {
	r := timeReader{text: text, rest: text}
	for i := 0; i < len(t) && r.rest != "" && err == nil; i++ {
		p := t[i]
		if p.field != "FX" && (p.field != "" || i == 0) {
			r.skipBlanks()
		}
		if p.field == "" {
			r.skipLiteral(p)
			continue
		}
		err = r.field(p, p.compact || p.ordinal != "" || !startsWithDigit(t[i+1:]))
		r.spare = 0
		r.skipBlanks()
	}
	if errors.Is(err, errMismatch) {
		return 0, 0, nil, types.Errorf(types.InvalidDatetime, "%q does not match its template", text)
	}
	if err == nil {
		days, err = r.date()
	}
	if err == nil {
		clock, zone, err = r.clock()
	}
	if errors.Is(err, errMismatch) {
		err = types.Errorf(types.DatetimeOverflow, "date/time field value out of range: %q", text)
	}
	return days, clock, zone, err
}

func startsWithDigit(rest Time) bool {
	if len(rest) == 0 {
		return false
	}
	if rest[0].field == "" {
		return rest[0].written[0]-'0' <= 9
	}
	return !isName(rest[0].field) && !strings.Contains(" AD BC AM PM A.D. B.C. A.M. P.M. FX OF RM TZ TZH ", " "+rest[0].field+" ")
}

func (r *timeReader) skipBlanks() {
	if !r.exact {
		rest := strings.TrimLeft(r.rest, blanks)
		r.rest, r.spare = rest, r.spare+len(r.rest)-len(rest)
	}
}

// isSeparator is true of blanks and of ASCII punctuation.
func isSeparator(c byte) bool {
	return strings.IndexByte(blanks, c) >= 0 || c > ' ' && c < 0x7f && c-'0' > 9 && (c|0x20)-'a' >= 26
}

// skipLiteral lets any separator stand for any other, or for none, and any other character for any.
func (r *timeReader) skipLiteral(p part) {
	_, size := utf8.DecodeRuneInString(r.rest)
	switch separator := !p.quoted && isSeparator(p.written[0]); {
	case r.exact, separator && size > 0 && isSeparator(r.rest[0]), !separator && r.spare <= 0:
		r.rest = r.rest[size:]
	default:
		r.spare--
	}
}

// set records a number, which must not contradict an earlier one.
func (r *timeReader) set(field *int, n int) {
	r.failed = r.failed || *field != 0 && *field != n
	*field = n
}

// number reads all the digits that come next if it is free to, and else exactly width of them. It
// returns how many characters that took.
func (r *timeReader) number(field *int, width int, free bool) int {
	before := len(r.rest)
	r.rest = strings.TrimLeft(r.rest, blanks)
	unsigned := r.rest
	if unsigned != "" && (unsigned[0] == '-' || unsigned[0] == '+') {
		unsigned = unsigned[1:]
	}
	length := len(r.rest) - len(strings.TrimLeft(unsigned, "0123456789"))
	if !free {
		r.failed, length = r.failed || length < width, min(length, width)
	}
	n, err := strconv.ParseInt(r.rest[:length], 10, 32)
	r.rest, r.failed = r.rest[length:], r.failed || err != nil
	r.set(field, int(n))
	return before - len(r.rest)
}

// choice reads one of count words, in any case, and returns its position.
func (r *timeReader) choice(count int, word func(int) string) int {
	for i := range count {
		if w := word(i); len(r.rest) >= len(w) && strings.EqualFold(r.rest[:len(w)], w) {
			r.rest = r.rest[len(w):]
			return i
		}
	}
	r.failed = true
	return 0
}

func (r *timeReader) field(p part, free bool) error {
	if !r.wordField(p) {
		if !r.numberField(p, free) {
			return unsupported(p, "for reading")
		}
		for i := 0; i < len(p.ordinal); i++ {
			_, size := utf8.DecodeRuneInString(r.rest)
			r.rest = r.rest[size:]
		}
	}
	r.iso = r.iso || p.field[0] == 'I'
	r.gregorian = r.gregorian || p.field[0] == 'Y' || strings.Contains(" MM MON MONTH DD DDD D ", " "+p.field+" ")
	if r.failed || r.iso && r.gregorian {
		return errMismatch
	}
	return nil
}

func (r *timeReader) wordField(p part) bool {
	either := func(words ...string) int {
		if strings.Contains(p.field, ".") {
			words = words[2:]
		}
		return r.choice(2, func(i int) string { return words[i] })
	}
	p.compact = true
	switch p.field {
	case "FX":
		r.exact = true
	case "AM", "PM", "A.M.", "P.M.":
		r.set(&r.afternoon, either("AM", "PM", "A.M.", "P.M."))
		r.twelveHours = true
	case "AD", "BC", "A.D.", "B.C.":
		r.set(&r.beforeChrist, either("AD", "BC", "A.D.", "B.C."))
	case "MONTH", "MON":
		r.set(&r.month, 1+r.choice(12, func(i int) string { return p.name(time.Month(i + 1).String()) }))
	case "DAY", "DY":
		r.set(&r.weekday, 1+r.choice(7, func(i int) string { return p.name(time.Weekday(i).String()) }))
	default:
		return false
	}
	return true
}

func (r *timeReader) numberField(p part, free bool) bool {
	var ignored int
	switch p.field {
	case "YYYY", "IYYY":
		r.number(&r.year, 4, free)
	case "YYY", "YY", "Y", "IYY", "IY", "I":
		if r.number(&r.year, len(p.field), free) < 4 {
			r.year = nearestYear(r.year)
		}
	case "HH", "HH12", "HH24":
		r.number(&r.hour, 2, free)
		r.twelveHours = r.twelveHours || p.field != "HH24"
	case "MS":
		r.fraction(&r.millis, 3, free)
	case "US", "FF6":
		r.fraction(&r.micros, types.SecondDigits, free)
	case "ID":
		r.number(&r.weekday, 1, free)
		r.weekday++
		if r.weekday > 7 {
			r.weekday = 1
		}
	case "TZH":
		r.readZoneSign()
		r.number(&r.zoneHour, 2, free)
	case "TZM":
		r.zoneSign = cmp.Or(r.zoneSign, 1)
		r.number(&r.zoneMinute, 2, free)
	default:
		field, ok := map[string]*int{
			"MM": &r.month, "DD": &r.day, "DDD": &r.dayOfYear, "D": &r.weekday, "IW": &r.isoWeek, "J": &r.julian, "Q": &ignored,
			"MI": &r.minute, "SS": &r.second, "SSSS": &r.secondOfDay, "SSSSS": &r.secondOfDay,
		}[p.field]
		if ok {
			r.number(field, len(p.field), free)
		}
		return ok
	}
	return true
}

// fraction reads digits that follow a point, as a count of units with that many places.
func (r *timeReader) fraction(field *int, places int, free bool) {
	if length := r.number(field, places, free); length < places {
		*field *= int(types.Pow10(places - length).Int64())
	}
}

// readZoneSign takes back a minus that was skipped as a spare separator.
func (r *timeReader) readZoneSign() {
	r.zoneSign = 1
	if r.rest != "" && strings.IndexByte("+- ", r.rest[0]) >= 0 {
		r.spare, r.rest = 1, r.rest[1:]
	}
	if r.spare > 0 && r.text[len(r.text)-len(r.rest)-1] == '-' {
		r.zoneSign = -1
	}
}

// nearestYear completes a year of up to three digits, as the one nearest to 2020.
func nearestYear(year int) int {
	switch {
	case year < 70, year >= 100 && year < 520:
		return year + 2000
	case year < 100:
		return year + 1900
	}
	return year + 1000
}

func (r *reading) date() (int32, error) {
	year := r.year
	if r.beforeChrist == 1 {
		year = -year
	}
	if year < 0 {
		year++ // 1 BC is year 0
	}
	first, ok := types.MakeDate(year, 1, 1)
	month, day := 1, 1
	switch {
	case r.julian != 0 && (r.julian < 0 || r.julian > types.MaxDate):
		return 0, errMismatch
	case r.julian != 0:
		year, month, day = types.CivilFromDays(int32(r.julian - julianEpoch))
	case r.isoWeek != 0 && ok && r.isoWeek > 0 && r.isoWeek < 1000:
		_, _, fourth := types.ISOWeekDate(first + 3)
		sinceMonday := (cmp.Or(r.weekday, 2) + 5) % 7
		year, month, day = types.CivilFromDays(first + 3 + int32(7*(r.isoWeek-1)+sinceMonday-(fourth-1)))
	case r.isoWeek != 0:
		return 0, errMismatch
	}
	month, day = cmp.Or(r.month, month), cmp.Or(r.day, day)
	if r.dayOfYear != 0 && (month <= 1 || day <= 1) {
		inYear, m, d := types.CivilFromDays(first + int32(min(r.dayOfYear, 400)) - 1)
		if r.year == 0 || !ok || r.dayOfYear < 0 || inYear != year {
			return 0, errMismatch
		}
		if month <= 1 {
			month = m
		}
		if day <= 1 {
			day = d
		}
	}
	days, ok := types.MakeDate(year, month, day)
	if !ok {
		return 0, errMismatch
	}
	return days, nil
}

func (r *reading) clock() (micros int64, zone *types.Zone, err error) {
	const mostZoneHours = 15
	hour, minute, second := cmp.Or(r.hour, r.secondOfDay/3600), cmp.Or(r.minute, r.secondOfDay/60%60), cmp.Or(r.second, r.secondOfDay%60)
	if r.twelveHours {
		if hour < 1 || hour > 12 {
			return 0, nil, errMismatch
		}
		hour = hour%12 + 12*r.afternoon
	}
	fraction := 1000*r.millis + r.micros
	if uint(hour) > 23 || uint(minute) > 59 || uint(second) > 59 || uint(fraction) >= types.MicrosPerSecond ||
		uint(r.zoneHour) > mostZoneHours || uint(r.zoneMinute) > 59 {
		return 0, nil, errMismatch
	}
	if r.zoneSign != 0 {
		zone = types.FixedZone(r.zoneSign * (3600*r.zoneHour + 60*r.zoneMinute))
	}
	return int64((hour*60+minute)*60+second)*types.MicrosPerSecond + int64(fraction), zone, nil
}
