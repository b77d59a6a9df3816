package builtin

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/riffle/riffle/types"
)

// templatePart is a field of a to_char template, or else literal text.
type templatePart struct {
	// field is in upper case. written has the template's own case, which names follow.
	field, written string
	// width is how many digits a number has.
	width int
	// compact marks the prefix FM, which drops padding.
	compact bool
}

// templateFields lists each field before any other that it begins with. Those that Riffle lacks are
// here too, so that they are refused and not copied as text.
var templateFields = [...]templatePart{
	{field: "Y,YYY"}, {field: "YYYY", width: 4}, {field: "YYY", width: 3}, {field: "YY", width: 2}, {field: "Y", width: 1},
	{field: "IYYY", width: 4}, {field: "IDDD"}, {field: "IW", width: 2}, {field: "ID", width: 1}, {field: "IY"},
	{field: "MONTH"}, {field: "MON"}, {field: "MM", width: 2}, {field: "MI", width: 2}, {field: "MS", width: 3},
	{field: "DAY"}, {field: "DY"}, {field: "DDD", width: 3}, {field: "DD", width: 2}, {field: "D", width: 1},
	{field: "HH24", width: 2}, {field: "HH12", width: 2}, {field: "HH", width: 2},
	{field: "SSSS"}, {field: "SS", width: 2}, {field: "US", width: 6}, {field: "AM"}, {field: "PM"},
	{field: "Q", width: 1}, {field: "WW", width: 2}, {field: "W", width: 1}, {field: "CC", width: 2},
	{field: "TH"}, {field: "TZ"}, {field: "TM"}, {field: "OF"}, {field: "FF"}, {field: "FX"}, {field: "RM"}, {field: "J"},
	{field: "BC"}, {field: "AD"}, {field: "A.M."}, {field: "P.M."},
}

// nextPart cuts the first part off a template that is not empty.
func nextPart(template string) (part templatePart, rest string) {
	if quoted, ok := strings.CutPrefix(template, `"`); ok {
		part.written, rest, _ = strings.Cut(quoted, `"`)
		return part, rest
	}
	compact := hasPrefixFold(template, "FM") && len(template) > len("FM")
	if compact {
		template = template[len("FM"):]
	}
	for _, part := range templateFields {
		if hasPrefixFold(template, part.field) {
			part.written, part.compact = template[:len(part.field)], compact
			return part, template[len(part.field):]
		}
	}
	_, size := utf8.DecodeRuneInString(template)
	return templatePart{written: template[:size]}, template[size:]
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

func unsupportedPart(written string) (types.Value, error) {
	return types.Null, types.Errorf(types.FeatureNotSupported, "the template pattern %q is not supported here", written)
}

func toChar(args []types.Value) (types.Value, error) {
	if args[0].Kind() == types.KindInterval {
		return intervalToChar(args[0].Span(), args[1].Text())
	} else if args[0].Kind() != types.KindTimestamp {
		return formatNumber(args[0].Float(), args[1].Text())
	}
	at := time.UnixMicro(args[0].Int()).UTC()
	var out []byte
	for template := args[1].Text(); template != ""; {
		var part templatePart
		part, template = nextPart(template)
		switch name, isName := part.name(at); {
		case part.field == "":
			out = append(out, part.written...)
		case isName:
			out = append(out, name...)
		case part.width == 0:
			return unsupportedPart(part.written)
		case part.compact && part.field != "MS" && part.field != "US":
			out = strconv.AppendInt(out, int64(part.number(at)), 10)
		default:
			out = fmt.Appendf(out, "%0*d", part.width, part.number(at))
		}
		if part.width > 0 && hasPrefixFold(template, "TH") {
			out, template = append(out, ordinalSuffix(part.number(at), template[0] == 'T')...), template[len("TH"):]
		}
	}
	return types.NewText(string(out)), nil
}

func ordinalSuffix(n int, upper bool) string {
	suffix := "th"
	if last := n % 10; n%100/10 != 1 && last >= 1 && last <= 3 {
		suffix = [...]string{"st", "nd", "rd"}[last-1]
	}
	if upper {
		return strings.ToUpper(suffix)
	}
	return suffix
}

// intervalToChar is to_char for an interval's days and time, whose hours may pass 24.
func intervalToChar(span types.Span, template string) (types.Value, error) {
	const micro = types.MicrosPerSecond
	fields := map[string]int64{
		"YYYY": int64(span.Months / 12), "MM": int64(span.Months % 12), "DD": int64(span.Days),
		"HH24": span.Micros / types.MicrosPerHour, "MI": span.Micros / types.MicrosPerMinute % 60, "SS": span.Micros / micro % 60,
		"MS": span.Micros % micro / 1000, "US": span.Micros % micro,
	}
	var out []byte
	for template != "" {
		var part templatePart
		part, template = nextPart(template)
		switch n, known := fields[part.field]; {
		case part.field == "":
			out = append(out, part.written...)
		case !known:
			return unsupportedPart(part.written)
		case part.compact && part.field != "MS" && part.field != "US":
			out = strconv.AppendInt(out, n, 10)
		default:
			out = fmt.Appendf(out, "%.*d", part.width, n)
		}
	}
	return types.NewText(string(out)), nil
}

// name returns a field that is a word.
func (p templatePart) name(at time.Time) (name string, ok bool) {
	switch p.field {
	case "MONTH", "MON":
		name = at.Month().String()
	case "DAY", "DY":
		name = at.Weekday().String()
	case "AM", "PM":
		name = at.Format("PM")
	default:
		return "", false
	}
	if p.field == "MON" || p.field == "DY" {
		name = name[:3]
	} else if len(name) > len("PM") && !p.compact {
		name = fmt.Sprintf("%-*s", len("September"), name)
	}
	switch p.written {
	case p.field:
		name = strings.ToUpper(name)
	case strings.ToLower(p.field):
		name = strings.ToLower(name)
	}
	return name, true
}

func (p templatePart) number(at time.Time) int {
	isoYear, isoWeek := at.ISOWeek()
	year := era(at.Year(), 1)
	switch p.field {
	case "YYYY":
		return max(year, -year)
	case "YYY", "YY", "Y":
		return max(year, -year) % int(math.Pow10(p.width))
	case "IYYY":
		return isoYear
	case "IW":
		return isoWeek
	case "ID":
		return int(at.Weekday()+6)%7 + 1
	case "CC":
		return era(at.Year(), 100)
	case "Q":
		return int(at.Month()+2) / 3
	case "MM":
		return int(at.Month())
	case "WW":
		return (at.YearDay() + 6) / 7
	case "W":
		return (at.Day() + 6) / 7
	case "DDD":
		return at.YearDay()
	case "DD":
		return at.Day()
	case "D":
		return int(at.Weekday()) + 1
	}
	return p.clockNumber(at)
}

func (p templatePart) clockNumber(at time.Time) int {
	switch p.field {
	case "HH24":
		return at.Hour()
	case "MI":
		return at.Minute()
	case "SS":
		return at.Second()
	case "MS":
		return at.Nanosecond() / int(time.Millisecond)
	case "US":
		return at.Nanosecond() / int(time.Microsecond)
	}
	return (at.Hour()+11)%12 + 1
}
