package builtin

import (
	"slices"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/lift"
	"github.com/riffle/riffle/types"
)

// DateTrunc takes the name of a field and a timestamp, an instant or an interval, and clears the smaller fields.
var DateTrunc = planned(catalog.Function{
	Name: "date_trunc", Spell: spellTruncation, PreservesOrderOf: 2, CanFail: true,
	Resolve: Overloads(
		zoned(types.TimestampTZ, types.Text, types.TimestampTZ), returns(types.TimestampTZ, types.Text, types.TimestampTZ, types.Text),
		returns(types.Timestamp, types.Text, types.Timestamp), returns(types.Interval, types.Text, types.Interval)),
	Refine: func(c catalog.Call) (types.Type, error) {
		if c.Constants[0].IsNull() {
			return c.Result, nil
		}
		_, err := truncating(c, nil)
		return c.Result, err
	},
	SafeWith: func(constants []types.Value) bool {
		return truncation(timeField(constants[0])) != nil && (len(constants) == 2 || isZone(constants[2]))
	},
}, inZone(truncating))

func truncating(c catalog.Call, zone *types.Zone) (lift.Form, error) {
	field := timeField(c.Constants[0])
	truncate := truncation(field)
	if truncate == nil || c.Result == types.Interval && field == "week" {
		return lift.Form{}, unsupportedField(c.Constants[0], c.Result)
	}
	months, micros := monthsIn(field), microsIn(field)
	if c.Result == types.Interval {
		return lift.Total1(func(span types.Span) types.Span { return truncateSpan(span, months, micros) }).From(1), nil
	}
	var offsets []int64
	return lift.Loop1(func(out, times []int64) error {
		copy(out, times)
		switch {
		case zone.IsUTC():
			truncate(out)
		case micros != 0:
			// The offset stays, so an hour that the clocks show twice is two hours.
			each(out, zone.Local)
			offsets = append(offsets[:0], out...)
			truncate(out)
			for i, local := range offsets {
				out[i] += times[i] - local
			}
		default:
			each(out, zone.Local)
			truncate(out)
			each(out, zone.Instant)
		}
		return unless(slices.Min(out) >= types.MinDate*types.MicrosPerDay, c.Result)
	}).From(1), nil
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

// truncation returns what clears the fields of timestamps below one, or nil if that is no unit.
func truncation(field string) rewrite {
	months := int(monthsIn(field))
	switch field {
	case "microsecond":
		return func([]int64) {}
	case "millisecond":
		return func(times []int64) { each(times, func(x int64) int64 { return floorTo(x, 1000) }) }
	case "second":
		return func(times []int64) { each(times, func(x int64) int64 { return floorTo(x, types.MicrosPerSecond) }) }
	case "minute":
		return func(times []int64) { each(times, func(x int64) int64 { return floorTo(x, types.MicrosPerMinute) }) }
	case "hour":
		return func(times []int64) { each(times, func(x int64) int64 { return floorTo(x, types.MicrosPerHour) }) }
	case "day":
		return func(times []int64) { each(times, func(x int64) int64 { return floorTo(x, types.MicrosPerDay) }) }
	case "week":
		return func(times []int64) {
			each(times, func(x int64) int64 { return (dayOf(x) - sinceMonday(dayOf(x))) * types.MicrosPerDay })
		}
	case "month":
		return toFirstOf(func(year, month int) (int, int) { return year, month })
	case "quarter":
		return toFirstOf(func(year, month int) (int, int) { return year, month - (month-1)%3 })
	case "year":
		return toFirstOf(func(year, _ int) (int, int) { return year, 1 })
	case "decade":
		return toFirstOf(func(year, _ int) (int, int) { return floorTo(year, 10), 1 })
	case "century", "millennium":
		return toFirstOf(func(year, _ int) (int, int) { return floorTo(year-1, months/12) + 1, 1 })
	}
	return nil
}

// toFirstOf moves timestamps to the start of a month that their own gives.
func toFirstOf(start func(year, month int) (int, int)) rewrite {
	return func(times []int64) {
		for i, x := range times {
			year, month, _ := types.CivilFromDays(int32(dayOf(x)))
			year, month = start(year, month)
			times[i] = int64(types.DaysFromCivil(year, month, 1)) * types.MicrosPerDay
		}
	}
}

// truncateSpan takes a unit's length in months or in microseconds. With neither, it is a day.
func truncateSpan(span types.Span, months int32, micros int64) types.Span {
	switch {
	case months != 0:
		return types.Span{Months: span.Months - span.Months%months}
	case micros != 0:
		span.Micros -= span.Micros % micros
		return span
	}
	return types.Span{Months: span.Months, Days: span.Days}
}
