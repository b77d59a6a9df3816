package builtin

import (
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// DateTrunc takes the name of a field and a timestamp, an instant or an interval, and clears the smaller fields.
var DateTrunc = &catalog.Function{
	Name: "date_trunc", Eval: inZone(dateTrunc), Spell: spellTruncation, PreservesOrderOf: 2, CanFail: true,
	Resolve: Overloads(
		zoned(types.TimestampTZ, types.Text, types.TimestampTZ), returns(types.TimestampTZ, types.Text, types.TimestampTZ, types.Text),
		returns(types.Timestamp, types.Text, types.Timestamp), returns(types.Interval, types.Text, types.Interval)),
	Refine: func(c catalog.Call) (types.Type, error) {
		if c.Constants[0].IsNull() {
			return c.Result, nil
		}
		_, err := dateTrunc([]types.Value{c.Constants[0], c.Result.Zero()}, c.Result, nil)
		return c.Result, err
	},
	SafeWith: func(constants []types.Value) bool {
		_, ok := truncateTimestamp(timeField(constants[0]), 0)
		return ok && (len(constants) == 2 || isZone(constants[2]))
	},
}

func dateTrunc(args []types.Value, result types.Type, zone *types.Zone) (types.Value, error) {
	field := timeField(args[0])
	if result == types.Interval {
		if span, ok := truncateSpan(field, args[1].Span()); ok {
			return types.NewInterval(span), nil
		}
		return types.Null, unsupportedField(args[0], result)
	}
	at := args[1].Int()
	local := zone.Local(at)
	start, ok := truncateTimestamp(field, local)
	switch {
	case !ok:
		return types.Null, unsupportedField(args[0], result)
	case microsIn(field) != 0:
		// The offset stays, so an hour that the clocks show twice is two hours.
		start += at - local
	default:
		start = zone.Instant(start)
	}
	if start < types.MinDate*types.MicrosPerDay {
		return types.Null, types.OutOfRange(result)
	}
	return result.FromInt(start), nil
}

func spellTruncation(c catalog.Call) types.Spellings {
	// For other units Spark gives NULL, and DuckDB starts centuries a year early.
	field, s := timeField(c.Constants[0]), spellings(call("date_trunc"), "", "")
	if field == "" || monthsIn(field) > 12 || c.Result == types.Interval {
		return s
	}
	local := within(spellings("@", "CAST(date_trunc('"+field+"', @) AS timestamp)", "CAST(date_trunc('"+field+"', @) AS timestamp_ntz)"), localIn(c, 1))
	if c.Result == types.TimestampTZ {
		if zone, err := zoneFrom(c.Constants[2]); err != nil || !zone.IsFixed() && microsIn(field) != 0 {
			return s
		}
		local = spellShift(local, c.Result, c, 2)
	}
	return spellings(s.PostgreSQL, local.DuckDB, local.Spark)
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
		_, _, weekday := types.ISOWeekDate(days)
		days -= int32(weekday - 1)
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
