package builtin

import (
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// DateTrunc takes the name of a field and a timestamp or an interval, and clears the smaller fields.
var DateTrunc = &catalog.Function{
	Name: "date_trunc",
	Resolve: overloads(
		returns(types.Timestamp, types.Text, types.Timestamp),
		returns(types.Interval, types.Text, types.Interval),
	),
	Eval:             dateTrunc,
	PreservesOrderOf: 2,
	CanFail:          true,
	SafeWith: func(constants []types.Value) bool {
		_, ok := truncateTimestamp(timeField(constants[0].Text()), 0)
		return ok
	},
}

func dateTrunc(args []types.Value, result types.Type) (types.Value, error) {
	field := timeField(args[0].Text())
	if result == types.Interval {
		if span, ok := truncateSpan(field, args[1].Span()); ok {
			return types.NewInterval(span), nil
		}
	} else if micros, ok := truncateTimestamp(field, args[1].Int()); ok {
		return types.NewTimestamp(micros), nil
	}
	return types.Null, unsupportedField(args[0].Text(), result.Kind)
}

// microsIn returns the length of a field that is shorter than a day, or 0.
func microsIn(field string) int64 {
	switch field {
	case "hour":
		return types.MicrosPerHour
	case "minute":
		return types.MicrosPerMinute
	case "second":
		return types.MicrosPerSecond
	case "millisecond":
		return 1000
	case "microsecond":
		return 1
	}
	return 0
}

func truncateTimestamp(field string, micros int64) (int64, bool) {
	days, clock := types.SplitTimestamp(micros)
	if unit := microsIn(field); unit != 0 {
		return micros - clock%unit, true
	}
	year, month, _ := types.CivilFromDays(days)
	switch months := int(monthsIn(field)); field {
	case "millennium", "century":
		days = types.DaysFromCivil(floorTo(year-1, months/12)+1, 1, 1)
	case "decade", "year":
		days = types.DaysFromCivil(floorTo(year, months/12), 1, 1)
	case "quarter", "month":
		days = types.DaysFromCivil(year, floorTo(month-1, months)+1, 1)
	case "week":
		days -= daysSinceMonday(days)
	case "day":
	default:
		return 0, false
	}
	return int64(days) * types.MicrosPerDay, true
}

func truncateSpan(field string, span types.Span) (types.Span, bool) {
	if unit := monthsIn(field); unit != 0 {
		return types.Span{Months: span.Months - span.Months%unit}, true
	}
	if unit := microsIn(field); unit != 0 {
		span.Micros -= span.Micros % unit
		return span, true
	}
	span.Micros = 0
	return span, field == "day"
}
