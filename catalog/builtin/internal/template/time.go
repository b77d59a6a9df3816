package template

import (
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

// Format writes what a zone's clocks read at an instant. With a nil zone, that is a timestamp.
func (t Time) Format(instant int64, zone *types.Zone) (string, error) {
	days, clock := types.SplitTimestamp(zone.Local(instant))
	w := timeWriter{days: days, clock: clock, offset: zone.Offset(instant)}
	w.year, w.month, w.day = types.CivilFromDays(days)
	if zone != nil {
		w.abbreviation = zone.Abbreviation(instant)
	}
	return w.write(t)
}

// FormatSpan writes an interval, whose parts may be negative, and whose hours may pass 24.
func (t Time) FormatSpan(span types.Span) (string, error) {
	w := timeWriter{ofSpan: true, year: int(span.Months / 12), month: int(span.Months % 12), day: int(span.Days), clock: span.Micros}
	return w.write(t)
}

type timeWriter struct {
	ofSpan           bool
	days             int32
	year, month, day int
	clock            int64
	offset           int
	abbreviation     string
}

func (w *timeWriter) write(t Time) (string, error) {
	var out []byte
	for _, p := range t {
		text, ok := p.written, true
		if p.field != "" {
			text, ok = w.field(p)
		}
		if !ok {
			return "", unsupported(p, "for an interval")
		}
		out = append(out, text...)
	}
	return string(out), nil
}

func (w *timeWriter) field(p part) (text string, ok bool) {
	digits, ok := w.clockDigits(p)
	if !ok {
		digits, ok = w.countedDigits(p)
	}
	if !ok && !w.ofSpan {
		digits, ok = w.calendarDigits(p)
	}
	switch {
	case !ok:
		return w.word(p)
	case p.ordinal != "":
		return digits + ordinalSuffix(digits, p.ordinal), true
	}
	return digits, true
}

// padded writes n with at least that many digits, unless the part is compact.
func (p part) padded(n int64, width int) string {
	if p.compact {
		width = 1
	}
	return fmt.Sprintf("%.*d", width, n)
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

func (w *timeWriter) clockDigits(p part) (string, bool) {
	hour := w.clock / types.MicrosPerHour
	switch p.field {
	case "HH", "HH12":
		hour %= 12
		if hour == 0 {
			hour = 12
		}
		return p.padded(hour, 2), true
	case "HH24":
		return p.padded(hour, 2), true
	case "MI":
		return p.padded(w.clock/types.MicrosPerMinute%60, 2), true
	case "SS":
		return p.padded(w.clock/types.MicrosPerSecond%60, 2), true
	case "SSSS", "SSSSS":
		return p.padded(w.clock/types.MicrosPerSecond, 1), true
	}
	if width := fractionDigits(p.field); width > 0 {
		return fmt.Sprintf("%0*d", width, w.clock%types.MicrosPerSecond/types.Pow10(types.SecondDigits-width).Int64()), true
	}
	return "", false
}

// countedDigits writes the fields of a date that an interval has too.
func (w *timeWriter) countedDigits(p part) (string, bool) {
	switch p.field {
	case "YYYY", "YYY", "YY", "Y":
		return w.yearDigits(p, w.year), true
	case "MM":
		return p.padded(int64(w.month), 2), true
	case "DD":
		if w.day < 0 {
			return strconv.Itoa(w.day), true
		}
		return p.padded(int64(w.day), 2), true
	}
	return "", false
}

// yearDigits writes as many of a year's last digits as the field has letters, and with four all of them.
func (w *timeWriter) yearDigits(p part, year int) string {
	width, shown := len(p.field), int64(year)
	if year <= 0 && !w.ofSpan {
		shown = 1 - shown
	}
	if width == 4 {
		return p.padded(shown, width)
	}
	last := shown % types.Pow10(width).Int64()
	if shown < 0 && last == 0 && width > 1 {
		width++ // the place of the sign stays
	}
	return p.padded(last, width)
}

func (w *timeWriter) calendarDigits(p part) (string, bool) {
	isoYear, isoWeek, isoDay := types.ISOWeekDate(w.days)
	dayOfYear := int(w.days-types.DaysFromCivil(w.year, 1, 1)) + 1
	var n, width int
	switch p.field {
	case "IYYY", "IYY", "IY", "I":
		return w.yearDigits(p, isoYear), true
	case "Y,YYY":
		shown := max(w.year, 1-w.year)
		return fmt.Sprintf("%d,%03d", shown/1000, shown%1000), true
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
		return "", false
	}
	return p.padded(int64(n), max(width, 1)), true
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
		text = w.abbreviation
	case "TZH", "TZM", "OF":
		text = w.offsetText(p)
	default:
		return "", false
	}
	return p.cased(text), !w.ofSpan
}

func (w *timeWriter) offsetText(p part) string {
	sign, minutes := "+", int64(max(w.offset, -w.offset)/60)
	if w.offset < 0 {
		sign = "-"
	}
	switch {
	case p.field == "TZM":
		return fmt.Sprintf("%02d", minutes%60)
	case p.field == "TZH":
		return fmt.Sprintf("%s%02d", sign, minutes/60)
	case w.offset%3600 == 0:
		return sign + p.padded(minutes/60, 2)
	}
	return fmt.Sprintf("%s%s:%02d", sign, p.padded(minutes/60, 2), minutes%60)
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
