package types

import (
	"bytes"
	"encoding/hex"
	"math"
	"strconv"
)

// String returns the value as PostgreSQL casts it to text, so booleans are true and false.
// NULL is "NULL".
func (v Value) String() string {
	switch v.kind {
	case KindUnknown:
		return "NULL"
	case KindBool:
		return strconv.FormatBool(v.Bool())
	case KindDecimal:
		return formatDecimal(v.Decimal())
	case KindFloat32:
		return formatFloat(v.Float(), 32, float32Digits)
	case KindFloat64:
		return formatFloat(v.Float(), 64, float64Digits)
	case KindText:
		return v.text
	case KindBytes, KindOpaque:
		return `\x` + hex.EncodeToString([]byte(v.text))
	case KindDate:
		return formatTime(int32(v.lo), 0, false)
	case KindTimestamp:
		days, clock := SplitTimestamp(v.lo)
		return formatTime(days, clock, true)
	case KindInterval:
		return formatSpan(v.Span())
	}
	return strconv.FormatInt(v.lo, 10)
}

// formatFloat gives the fewest digits that read back as f, with an exponent when it is very small
// or has more than plainDigits before the point.
func formatFloat(f float64, size, plainDigits int) string {
	const smallestPlain = 1e-4
	switch abs := math.Abs(f); {
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	case abs >= math.Pow10(plainDigits),
		abs != 0 && size == 64 && abs < smallestPlain,
		abs != 0 && size == 32 && float32(abs) < smallestPlain:
		return strconv.FormatFloat(f, 'e', -1, size)
	}
	return strconv.FormatFloat(f, 'f', -1, size)
}

func formatTime(days int32, clock int64, withClock bool) string {
	year, month, day := CivilFromDays(days)
	era := ""
	if year < 1 {
		year, era = 1-year, " BC"
	}
	text := appendPadded(make([]byte, 0, 32), int64(year), 4)
	text = appendPadded(append(text, '-'), int64(month), 2)
	text = appendPadded(append(text, '-'), int64(day), 2)
	if withClock {
		text = appendClock(append(text, ' '), uint64(clock))
	}
	return string(append(text, era...))
}

func appendClock(text []byte, micros uint64) []byte {
	text = appendPadded(text, int64(micros/MicrosPerHour), 2)
	text = appendPadded(append(text, ':'), int64(micros/MicrosPerMinute%60), 2)
	text = appendPadded(append(text, ':'), int64(micros/MicrosPerSecond%60), 2)
	if fraction := micros % MicrosPerSecond; fraction != 0 {
		text = bytes.TrimRight(appendPadded(append(text, '.'), int64(fraction), 6), "0")
	}
	return text
}

func formatSpan(s Span) string {
	var text []byte
	afterNegative := false
	// A part that follows a negative one shows its sign even when it is positive.
	begin := func(negative bool) {
		if len(text) > 0 {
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
	if s.Micros != 0 || len(text) == 0 {
		begin(s.Micros < 0)
		text = appendClock(text, Int128From(s.Micros).Abs().Lo)
	}
	return string(text)
}
