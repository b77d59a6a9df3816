package types

import "strings"

// parseISO reads the layout that Riffle and most programs write, YYYY-MM-DD HH:MM:SS.ffffff+HH or a part of it, by
// position. It leaves any other text, and any that is out of range, to the general parser.
func parseISO(text string, t Type) (m moment, ok bool) {
	const dateLength = len("YYYY-MM-DD")
	if t != Time {
		if len(text) < dateLength || text[4] != '-' || text[7] != '-' {
			return m, false
		}
		century, year := twoDigits(text), twoDigits(text[2:])
		m.days, ok = MakeDate(100*century+year, twoDigits(text[5:]), twoDigits(text[8:]))
		if !ok || century|year <= 0 || len(text) == dateLength {
			return m, ok && century|year > 0
		}
		if text[dateLength] != ' ' && text[dateLength] != 'T' {
			return m, false
		}
		text = text[dateLength+1:]
	}
	m.clock, text, ok = parseISOClock(text)
	switch text {
	case "":
		return m, ok
	case "Z", "+00", "+00:00":
		m.zone = UTC
		return m, ok
	}
	return m, false
}

func parseISOClock(text string) (micros int64, rest string, ok bool) {
	const clockLength = len("HH:MM:SS")
	if len(text) < clockLength || text[2] != ':' || text[5] != ':' {
		return 0, "", false
	}
	hour, minute, second := twoDigits(text), twoDigits(text[3:]), twoDigits(text[6:])
	micros, rest = int64((hour*60+minute)*60+second)*MicrosPerSecond, text[clockLength:]
	if rest != "" && rest[0] == '.' {
		rest = rest[1:]
		for unit := int64(MicrosPerSecond / 10); unit > 0 && rest != "" && rest[0]-'0' <= 9; unit /= 10 {
			micros, rest = micros+unit*int64(rest[0]-'0'), rest[1:]
		}
	}
	return micros, rest, uint(hour) < 24 && uint(minute) < 60 && uint(second) < 60
}

// twoDigits reads the first two bytes as a number, or returns -1.
func twoDigits(text string) int {
	high, low := text[0]-'0', text[1]-'0'
	if high > 9 || low > 9 {
		return -1
	}
	return int(10*high + low)
}

// parsePrintedSpan reads the commonest interval as it is printed: perhaps some days, and then a time of under a day.
func parsePrintedSpan(text string) (span Span, ok bool) {
	const mostDigits = 9
	if digits, rest := cutDigits(text); digits != "" && len(digits) <= mostDigits && strings.HasPrefix(rest, " day") {
		days, _, _ := parseShortNumber(digits)
		span.Days = int32(days)
		text, ok = strings.CutPrefix(strings.TrimPrefix(rest[len(" day"):], "s"), " ")
		if !ok {
			return span, text == ""
		}
	}
	span.Micros, text, ok = parseISOClock(text)
	return span, ok && text == ""
}
