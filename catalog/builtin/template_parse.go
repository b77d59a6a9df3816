package builtin

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/riffle/riffle/types"
)

// timeReader reads a time from text, by a template.
type timeReader struct {
	rest                                    string
	year, month, day, hour, minute, second  int64
	micros                                  int64
	twelveHours, afternoon, failed, unknown bool
}

func toDate(args []types.Value) (types.Value, error) {
	at, err := toTimestamp(args)
	if err != nil {
		return at, err
	}
	return types.Cast(at, types.Date)
}

func toTimestamp(args []types.Value) (types.Value, error) {
	if len(args) == 1 {
		return fromEpoch(args[0].Float())
	}
	r := timeReader{rest: args[0].Text(), year: -1, month: 1, day: 1}
	for template := args[1].Text(); template != "" && r.rest != "" && !r.failed; {
		var part templatePart
		part, template = nextPart(template)
		if r.read(part, template); r.unknown {
			return unsupportedPart(part.written)
		}
	}
	if r.failed || r.twelveHours && (r.hour < 1 || r.hour > 12) || r.hour > 23 || r.second > 59 {
		return types.Null, types.Errorf(types.InvalidDatetime, "%q does not match the template %q", args[0].Text(), args[1].Text())
	}
	if r.twelveHours {
		if r.hour %= 12; r.afternoon {
			r.hour += 12
		}
	}
	return makeTimestamp([]types.Value{
		types.NewInt(r.year), types.NewInt(r.month), types.NewInt(r.day), types.NewInt(r.hour), types.NewInt(r.minute),
		types.NewFloat64(float64(r.second) + float64(r.micros)/types.MicrosPerSecond),
	})
}

// read takes one part of the template from the text. following is the rest of the template.
func (r *timeReader) read(part templatePart, following string) {
	if part.field == "" {
		r.skip(part.written)
		return
	}
	r.rest = strings.TrimLeft(r.rest, " ")
	switch part.field {
	case "MONTH", "MON":
		r.month = r.name(12, part.field == "MON", func(i int) string { return time.Month(i + 1).String() }) + 1
	case "DAY", "DY":
		r.name(7, part.field == "DY", func(i int) string { return time.Weekday(i).String() })
	case "AM", "PM":
		r.afternoon = r.name(2, false, func(i int) string { return [...]string{"AM", "PM"}[i] }) == 1
	default:
		r.number(part, following)
	}
}

// skip passes over literal text. Any separator stands for any other, or for none.
func (r *timeReader) skip(literal string) {
	isSeparator := func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	for _, want := range literal {
		if got, size := utf8.DecodeRuneInString(r.rest); !isSeparator(want) || isSeparator(got) {
			r.rest = r.rest[size:]
		}
	}
}

func (r *timeReader) name(count int, short bool, nameOf func(int) string) int64 {
	for i := range count {
		name := nameOf(i)
		if short {
			name = name[:3]
		}
		if hasPrefixFold(r.rest, name) {
			r.rest = r.rest[len(name):]
			return int64(i)
		}
	}
	r.failed = true
	return 0
}

func (r *timeReader) number(part templatePart, following string) {
	length := len(r.rest) - len(strings.TrimLeft(r.rest, "0123456789"))
	if following != "" {
		// With no separator after it, only its width tells where a number ends.
		if next, _ := nextPart(following); next.width > 0 {
			length = min(length, part.width)
		}
	}
	n, err := strconv.ParseInt(r.rest[:length], 10, 32)
	r.rest, r.failed = r.rest[length:], err != nil
	switch part.field {
	case "YYYY":
		r.year = n
	case "YY":
		const pivot = 70 // the two-digit year nearest to 2020
		if r.year = n; length <= part.width {
			r.year = 1900 + pivot + (n+100-pivot)%100
		}
	case "MM":
		r.month = n
	case "DD":
		r.day = n
	case "HH24", "HH12", "HH":
		r.hour, r.twelveHours = n, part.field != "HH24"
	case "MI":
		r.minute = n
	case "SS":
		r.second = n
	case "MS", "US":
		r.micros, r.failed = n*int64(math.Pow10(microsScale-length)), r.failed || length > part.width
	default:
		r.unknown = true
	}
}
