package template

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/riffle/riffle/types"
)

var timeFields = strings.Fields(`A.D. A.M. AD AM B.C. BC CC DAY DDD DD DY D FF1 FF2 FF3 FF4 FF5 FF6 FX HH24 HH12 HH
	IDDD ID IW IYYY IYY IY I J MI MM MONTH MON MS OF P.M. PM Q RM SSSSS SSSS SS TZH TZM TZ US WW W Y,YYY YYYY YYY YY Y`)

// julianEpoch is the Julian day of 1970-01-01.
const julianEpoch = 2_440_588

// Time is a template for times.
type Time []part

// ForTimes reads a template.
func ForTimes(template string) Time { return split(template, timeFields, true) }

// Append writes what a zone's clocks read at an instant. With a nil zone, that is a timestamp.
func (t Time) Append(out []byte, instant int64, zone *types.Zone) ([]byte, error) {
	days, clock := types.SplitTimestamp(zone.Local(instant))
	w := timeWriter{days: days, clock: clock, instant: instant, zone: zone}
	w.year, w.month, w.day = types.CivilFromDays(days)
	return w.write(out, t)
}

// AppendSpan writes an interval, whose parts may be negative, and whose hours may pass 24.
func (t Time) AppendSpan(out []byte, span types.Span) ([]byte, error) {
	w := timeWriter{ofSpan: true, year: int(span.Months / 12), month: int(span.Months % 12), day: int(span.Days), clock: span.Micros}
	return w.write(out, t)
}

type timeWriter struct {
	ofSpan           bool
	days             int32
	year, month, day int
	clock            int64
	instant          int64
	zone             *types.Zone
}

func (w *timeWriter) write(out []byte, t Time) ([]byte, error) {
	for i := range t {
		p := &t[i]
		if p.field == "" {
			out = append(out, p.written...)
			continue
		}
		start := len(out)
		if n, width, ok := w.number(p); ok {
			out = p.appendNumber(out, n, width)
		} else if word, ok := w.word(*p); ok {
			out = append(out, word...)
			continue
		} else {
			return out, unsupported(*p, "for an interval")
		}
		if p.ordinal != "" {
			out = append(out, ordinalSuffix(string(out[start:]), p.ordinal)...)
		}
	}
	return out, nil
}

// number returns a field that is one, with the fewest digits that it is written with.
func (w *timeWriter) number(p *part) (n int64, width int, ok bool) {
	n, width, ok = w.countedNumber(p)
	if !ok {
		n, width, ok = w.clockNumber(p)
	}
	if !ok && !w.ofSpan {
		return w.calendarNumber(p)
	}
	return n, width, ok
}

func (p *part) appendNumber(out []byte, n int64, width int) []byte {
	switch {
	case p.field == "Y,YYY":
		return types.AppendPadded(append(strconv.AppendInt(out, n/1000, 10), ','), n%1000, 3)
	case fractionDigits(p.field) > 0:
		// A fraction is never compact, and its sign takes the place of a zero.
		if n < 0 {
			width--
		}
	case p.compact:
		width = 1
	}
	if n < 0 {
		out, n = append(out, '-'), -n
	}
	return types.AppendPadded(out, n, width)
}

// fractionDigits returns how many digits of a second a field has, or 0.
func fractionDigits(field string) int {
	switch {
	case field == "MS":
		return 3
	case field == "US":
		return types.SecondDigits
	case strings.HasPrefix(field, "FF"):
		return int(field[2] - '0')
	}
	return 0
}

func (w *timeWriter) clockNumber(p *part) (n int64, width int, ok bool) {
	switch hour := w.clock / types.MicrosPerHour; p.field {
	case "HH", "HH12":
		return cmp.Or(hour%12, 12), 2, true
	case "HH24":
		return hour, 2, true
	case "MI":
		return w.clock / types.MicrosPerMinute % 60, 2, true
	case "SS":
		return w.clock / types.MicrosPerSecond % 60, 2, true
	case "SSSS", "SSSSS":
		return w.clock / types.MicrosPerSecond, 1, true
	}
	width = fractionDigits(p.field)
	return w.clock % types.MicrosPerSecond / types.Pow10(types.SecondDigits-width).Int64(), width, width > 0
}

// countedNumber gives the fields of a date that an interval has too.
func (w *timeWriter) countedNumber(p *part) (n int64, width int, ok bool) {
	switch p.field {
	case "YYYY", "YYY", "YY", "Y":
		return w.yearNumber(p, w.year)
	case "MM":
		return int64(w.month), 2, true
	case "DD":
		if w.day < 0 {
			return int64(w.day), 1, true
		}
		return int64(w.day), 2, true
	}
	return 0, 0, false
}

// yearNumber gives as many of a year's last digits as the field has letters, and with four all of them.
func (w *timeWriter) yearNumber(p *part, year int) (n int64, width int, ok bool) {
	width, shown := len(p.field), int64(year)
	if year <= 0 && !w.ofSpan {
		shown = 1 - shown
	}
	if width == 4 {
		return shown, width, true
	}
	last := shown % types.Pow10(width).Int64()
	if shown < 0 && last == 0 && width > 1 {
		width++ // the place of the sign stays
	}
	return last, width, true
}

func (w *timeWriter) calendarNumber(p *part) (int64, int, bool) {
	isoYear, isoWeek, isoDay := types.ISOWeekDate(w.days)
	dayOfYear := int(w.days-types.DaysFromCivil(w.year, 1, 1)) + 1
	var n, width int
	switch p.field {
	case "IYYY", "IYY", "IY", "I":
		return w.yearNumber(p, isoYear)
	case "Y,YYY":
		n = max(w.year, 1-w.year)
	case "CC":
		n, width = types.YearPeriod(w.year, 100), 2
	case "Q":
		n = (w.month + 2) / 3
	case "WW":
		n, width = (dayOfYear+6)/7, 2
	case "IW":
		n, width = isoWeek, 2
	case "W":
		n = (w.day + 6) / 7
	case "DDD":
		n, width = dayOfYear, 3
	case "IDDD":
		n, width = 7*(isoWeek-1)+isoDay, 3
	case "D":
		n = isoDay%7 + 1
	case "ID":
		n = isoDay
	case "J":
		n = int(w.days) + julianEpoch
	default:
		return 0, 0, false
	}
	return int64(n), max(width, 1), true
}

var romanMonths = strings.Fields("I II III IV V VI VII VIII IX X XI XII")

// word writes the fields that are no plain number.
func (w *timeWriter) word(p part) (text string, ok bool) {
	either := func(second bool, a, b string) string {
		if second {
			a = b
		}
		if strings.Contains(p.field, ".") {
			a = a[:1] + "." + a[1:] + "."
		}
		return a
	}
	_, _, isoDay := types.ISOWeekDate(w.days)
	switch p.field {
	case "FX":
		return "", true
	case "AM", "PM", "A.M.", "P.M.":
		return p.cased(either(w.clock%types.MicrosPerDay >= 12*types.MicrosPerHour, "AM", "PM")), true
	case "AD", "BC", "A.D.", "B.C.":
		text = either(w.year <= 0, "AD", "BC")
	case "MONTH", "MON":
		text = p.name(time.Month(w.month).String())
	case "DAY", "DY":
		text = p.name(time.Weekday(isoDay % 7).String())
	case "RM":
		text = romanMonths[max(w.month, 1)-1]
		if !p.compact {
			text = fmt.Sprintf("%-4s", text)
		}
	case "TZ":
		if w.zone != nil {
			text = w.zone.Abbreviation(w.instant)
		}
	case "TZH", "TZM", "OF":
		text = w.offsetText(p)
	default:
		return "", false
	}
	return p.cased(text), !w.ofSpan
}

func (w *timeWriter) offsetText(p part) string {
	offset := w.zone.Offset(w.instant)
	sign, minutes := "+", int64(max(offset, -offset)/60)
	if offset < 0 {
		sign = "-"
	}
	switch {
	case p.field == "TZM":
		return fmt.Sprintf("%02d", minutes%60)
	case p.field == "TZH":
		return fmt.Sprintf("%s%02d", sign, minutes/60)
	case offset%3600 == 0:
		return string(p.appendNumber([]byte(sign), minutes/60, 2))
	}
	return fmt.Sprintf("%s%s:%02d", sign, p.appendNumber(nil, minutes/60, 2), minutes%60)
}

// name shortens or pads the name of a month or a day.
func (p part) name(name string) string {
	switch {
	case p.field == "MON" || p.field == "DY":
		return name[:3]
	case p.compact || p.unpadded:
		return name
	}
	return fmt.Sprintf("%-*s", len("September"), name)
}

func (p part) cased(text string) string {
	switch p.written {
	case p.field:
		return strings.ToUpper(text)
	case strings.ToLower(p.field):
		return strings.ToLower(text)
	}
	return text
}
