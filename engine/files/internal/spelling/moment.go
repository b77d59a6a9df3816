package spelling

import (
	"bytes"
	"time"

	"github.com/riffle/riffle/types"
)

// centuryPivot is the first two-digit year that is put in the 1900s, as in PostgreSQL.
const centuryPivot = 70

// Moment is a date, perhaps with a time, whose day and month may not be told apart yet.
type Moment struct {
	year, month, day int
	// swappable is set when the text allows the day and month to be the other way round.
	swappable bool
	// Micros counts from midnight. Offset is the microseconds east of Greenwich of a time that is Zoned.
	Micros, Offset int64
	HasTime, Zoned bool
	// ShortYear is set for three numbers of two digits, any of which might be the year.
	ShortYear bool
}

// Orders returns the orders in which the date exists.
func (m Moment) Orders() Style {
	var orders Style
	for _, order := range [...]Style{DayFirst, MonthFirst} {
		if _, ok := m.Days(order); ok {
			orders |= order
		}
	}
	return orders
}

// DependsOnOrder reports whether the two orders read the date differently.
func (m Moment) DependsOnOrder() bool { return m.swappable && m.day != m.month }

// Days returns the days since 1970-01-01, and whether the date exists.
func (m Moment) Days(order Style) (int64, bool) {
	if m.swappable && order == MonthFirst {
		m.day, m.month = m.month, m.day
	}
	return civilDays(m.year, m.month, m.day)
}

// ISODate reads 2024-01-31 quickly.
func ISODate(text []byte) (days int64, ok bool) {
	if len(text) != len(time.DateOnly) || text[4] != '-' || text[7] != '-' {
		return 0, false
	}
	for _, i := range [...]int{0, 1, 2, 3, 5, 6, 8, 9} {
		if !isDigit(text[i]) {
			return 0, false
		}
	}
	pair := func(i int) int { return int(text[i]-'0')*10 + int(text[i+1]-'0') }
	return civilDays(pair(0)*100+pair(2), pair(5), pair(8))
}

func civilDays(year, month, day int) (int64, bool) {
	days, ok := types.MakeDate(year, month, day)
	return int64(days), ok && year >= 1
}

// ReadMoment reads 2024-01-31, 2024/1/31, 31/01/2024, 1/31/2024, 31.01.2024, 31 Jan 2024,
// 31-Jan-24 or January 31, 2024, and then perhaps a time.
func ReadMoment(text []byte) (Moment, bool) {
	c := cursor{rest: text}
	m, ok := c.date()
	if ok && len(c.rest) > 0 {
		m.HasTime = true
		c.skip(",")
		ok = c.skip(" T") != 0
		m.Micros = c.clock()
		m.Zoned = len(c.rest) > 0
		m.Offset = c.zone()
	}
	return m, ok && !c.failed && len(c.rest) == 0
}

// cursor takes the parts of a date off the front of a text.
type cursor struct {
	rest   []byte
	failed bool
}

// number takes from 1 to most digits.
func (c *cursor) number(most int) (value, digits int) {
	for digits < min(most, len(c.rest)) && isDigit(c.rest[digits]) {
		value = value*10 + int(c.rest[digits]-'0')
		digits++
	}
	c.rest, c.failed = c.rest[digits:], c.failed || digits == 0
	return value, digits
}

// skip takes one of the bytes and returns it, or returns 0.
func (c *cursor) skip(among string) byte {
	for i := range len(among) {
		if len(c.rest) > 0 && c.rest[0] == among[i] {
			c.rest = c.rest[1:]
			return among[i]
		}
	}
	return 0
}

// word takes that word in any case, with a space before it if there is one.
func (c *cursor) word(word string) bool {
	rest := bytes.TrimPrefix(c.rest, []byte(" "))
	if len(rest) < len(word) || !bytes.EqualFold(rest[:len(word)], []byte(word)) {
		return false
	}
	c.rest = rest[len(word):]
	return true
}

// monthName takes an English month or its abbreviation, or returns 0.
func (c *cursor) monthName() int {
	if len(c.rest) == 0 || c.rest[0] < 'A' {
		return 0
	}
	for month := time.January; month <= time.December; month++ {
		name := month.String()
		if c.rest[0]|0x20 != name[0]|0x20 {
			continue
		}
		if c.word(name) || month == time.September && c.word("Sept") || c.word(name[:3]) {
			return int(month)
		}
	}
	return 0
}

func (c *cursor) year() (year int, short bool) {
	year, digits := c.number(4)
	switch {
	case digits == 2 && year < centuryPivot:
		return 2000 + year, true
	case digits == 2:
		return 1900 + year, true
	}
	c.failed = c.failed || digits != 4
	return year, false
}

func (c *cursor) date() (m Moment, ok bool) {
	m.month = c.monthName()
	if m.month != 0 {
		c.skip(".")
		ok = c.skip(" -") != 0
		m.day, _ = c.number(2)
		c.skip(",")
		ok = c.skip(" -") != 0 && ok
		m.year, _ = c.year()
		return m, ok
	}
	first, digits := c.number(4)
	separator := c.skip("-/. ")
	if separator == 0 || digits == 3 || c.failed {
		return m, false
	}
	m.month = c.monthName()
	named := m.month != 0
	if !named {
		m.month, _ = c.number(2)
	}
	ok = c.skip(string(separator)) != 0 && (named || separator != ' ')
	if digits == 4 {
		m.year = first
		m.day, _ = c.number(2)
		return m, ok
	}
	// Where dates have dots, the day comes first.
	m.day, m.swappable = first, !named && separator != '.'
	m.year, m.ShortYear = c.year()
	m.ShortYear = m.ShortYear && !named
	return m, ok
}

func (c *cursor) clock() int64 {
	hour, _ := c.number(2)
	c.failed = c.skip(":") == 0 || c.failed
	minute, _ := c.number(2)
	var second, micros int
	if c.skip(":") != 0 {
		second, _ = c.number(2)
		if c.skip(".,") != 0 {
			nanos, digits := c.number(9)
			for ; digits < 9; digits++ {
				nanos *= 10
			}
			micros = (nanos + 500) / 1000
		}
	}
	if afternoon := c.word("PM"); afternoon || c.word("AM") {
		c.failed = c.failed || hour > 12
		hour %= 12
		if afternoon {
			hour += 12
		}
	}
	c.failed = c.failed || hour > 23 || minute > 59 || second > 59
	return int64(hour*3600+minute*60+second)*types.MicrosPerSecond + int64(micros)
}

// zone takes an offset from UTC, if there is one.
func (c *cursor) zone() int64 {
	if len(c.rest) == 0 || c.word("Z") || c.word("UTC") || c.word("GMT") {
		return 0
	}
	c.skip(" ")
	sign := c.skip("+-")
	hours, _ := c.number(2)
	minutes, seconds := 0, 0
	if c.skip(":") != 0 || len(c.rest) > 0 {
		minutes, _ = c.number(2)
	}
	if c.skip(":") != 0 {
		seconds, _ = c.number(2)
	}
	c.failed = c.failed || sign == 0 || hours > 15 || minutes > 59 || seconds > 59
	offset := int64(hours*3600+minutes*60+seconds) * types.MicrosPerSecond
	if sign == '-' {
		return -offset
	}
	return offset
}

// IsISOTimestamp reports whether text has the marks of year, month, day and a time to the second or to the microsecond,
// and if a zone is allowed then perhaps an offset in hours.
func IsISOTimestamp(text []byte, zoned bool) bool {
	const seconds, micros, offset = len("2000-01-01 00:00:00"), len(".000000"), len("+00")
	if end := len(text) - offset; zoned && end >= seconds && (text[end] == '+' || text[end] == '-') {
		text = text[:end]
	}
	if len(text) < seconds || len(text) > seconds+micros || text[4] != '-' || text[7] != '-' || text[13] != ':' || text[16] != ':' {
		return false
	}
	fraction := text[seconds:]
	return len(fraction) == 0 || fraction[0] == '.' && countDigits(fraction[1:]) == len(fraction)-1
}
