package builtin

import (
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// These take the name of a field, and a date, a timestamp or an interval.
var (
	// Extract gives a field that is a whole number, such as year or dow, as a bigint.
	Extract = newExtract("extract", types.Int64)
	// ExtractSeconds gives second, millisecond or epoch, with its fraction, as a decimal.
	ExtractSeconds = newExtract("extract_seconds", types.Decimal(24, microsScale))
	// DatePart gives any field in double precision.
	DatePart = newExtract("date_part", types.Float64)
)

const microsScale = 6

// ExtractFor returns the function that computes EXTRACT(name FROM x), and the field's usual
// spelling, to pass as its first argument. The function is nil when there is no such field.
func ExtractFor(name string) (function *catalog.Function, field string) {
	switch field = timeField(name); field {
	case "":
		return nil, ""
	case "second", "millisecond", "epoch":
		return ExtractSeconds, field
	}
	return Extract, field
}

// timeField returns the usual spelling of a field, or "" if there is none of that name.
func timeField(name string) string {
	switch field := strings.TrimSuffix(strings.ToLower(name), "s"); field {
	case "millennium", "century", "decade", "year", "quarter", "month", "week", "day", "hour", "minute",
		"second", "millisecond", "microsecond", "epoch", "dow", "isodow", "doy", "isoyear":
		return field
	}
	return ""
}

func unsupportedField(name string, kind types.Kind) error {
	return types.Errorf(types.InvalidParameter, "unit %q is not supported for type %s", name, kind)
}

func newExtract(name string, result types.Type) *catalog.Function {
	return &catalog.Function{
		Name: name,
		Resolve: overloads(
			returns(result, types.Text, types.Date),
			returns(result, types.Text, types.Timestamp),
			returns(result, types.Text, types.Interval),
		),
		Eval: func(args []types.Value, result types.Type) (types.Value, error) {
			v := extract(timeField(args[0].Text()), args[1])
			if v.IsNull() {
				return v, unsupportedField(args[0].Text(), args[1].Kind())
			}
			return types.Cast(v, result)
		},
		CanFail:  true,
		SafeWith: func(constants []types.Value) bool { return timeField(constants[0].Text()) != "" },
	}
}

// extract returns a field as an integer or a decimal, or NULL when v has no such field.
func extract(field string, v types.Value) types.Value {
	if v.Kind() == types.KindInterval {
		return extractFromSpan(field, v.Span())
	}
	days, clock := int32(v.Int()), int64(0)
	if v.Kind() == types.KindTimestamp {
		days, clock = types.SplitTimestamp(v.Int())
	}
	if field == "epoch" {
		return types.NewDecimal(types.Mul64(int64(days), types.MicrosPerDay).Add(types.Int128From(clock)), microsScale)
	}
	if n, ok := calendarField(field, days); ok {
		return types.NewInt(int64(n))
	}
	return clockField(field, clock)
}

func calendarField(field string, days int32) (int, bool) {
	year, month, day := types.CivilFromDays(days)
	// An ISO week belongs to the year of its Thursday.
	thursday := days + 3 - daysSinceMonday(days)
	switch field {
	case "millennium":
		return era(year, 1000), true
	case "century":
		return era(year, 100), true
	case "decade":
		return floorTo(year, 10) / 10, true
	case "year":
		return era(year, 1), true
	case "quarter":
		return (month + 2) / 3, true
	case "month":
		return month, true
	case "day":
		return day, true
	case "dow":
		return int(daysSinceMonday(days)+1) % 7, true
	case "isodow":
		return int(daysSinceMonday(days) + 1), true
	case "doy":
		return int(days-types.DaysFromCivil(year, 1, 1)) + 1, true
	case "isoyear":
		return calendarField("year", thursday)
	case "week":
		dayOfYear, _ := calendarField("doy", thursday)
		return (dayOfYear + 6) / 7, true
	}
	return 0, false
}

func daysSinceMonday(days int32) int32 { return (days%7 + 7 + 3) % 7 }

// era numbers the periods of that many years, from 1 upwards and from -1 downwards.
func era(year, length int) int {
	if year > 0 {
		return (year + length - 1) / length
	}
	return year/length - 1
}

func floorTo(n, unit int) int { return n - (n%unit+unit)%unit }

func clockField(field string, micros int64) types.Value {
	inMinute := micros % types.MicrosPerMinute
	switch field {
	case "hour":
		return types.NewInt(micros / types.MicrosPerHour)
	case "minute":
		return types.NewInt(micros / types.MicrosPerMinute % 60)
	case "second":
		return types.NewDecimal(types.Int128From(inMinute), microsScale)
	case "millisecond":
		return types.NewDecimal(types.Int128From(inMinute), microsScale-3)
	case "microsecond":
		return types.NewInt(inMinute)
	}
	return types.Null
}

// monthsIn returns the length of a field that is made of whole months, or 0.
func monthsIn(field string) int32 {
	switch field {
	case "millennium":
		return 12000
	case "century":
		return 1200
	case "decade":
		return 120
	case "year":
		return 12
	case "quarter":
		return 3
	case "month":
		return 1
	}
	return 0
}

func extractFromSpan(field string, span types.Span) types.Value {
	switch field {
	case "millennium", "century", "decade", "year":
		return types.NewInt(int64(span.Months / monthsIn(field)))
	case "quarter":
		return types.NewInt(int64(span.Months%12/3 + 1))
	case "month":
		return types.NewInt(int64(span.Months % 12))
	case "day":
		return types.NewInt(int64(span.Days))
	case "epoch":
		// A year counts as 365.25 days, which is 21 quarter days more than its twelve months.
		extra := types.Mul64(int64(span.Months/12), 21*types.MicrosPerDay/4)
		return types.NewDecimal(span.Length().Add(extra), microsScale)
	}
	return clockField(field, span.Micros)
}
