package builtin

import (
	"strings"

	"github.com/riffle/riffle/types"
)

// fieldScale is the number of places in the digits of a field.
func fieldScale(field string, of types.Type) int {
	switch {
	case field == "second", field == "epoch" && of != types.Date:
		return types.SecondDigits
	case field == "millisecond":
		return 3
	}
	return 0
}

// rewrite replaces each of some numbers.
type rewrite func(numbers []int64)

// each is small enough to be inlined, and so then is a function that is written at the call.
func each(numbers []int64, f func(int64) int64) {
	for i, x := range numbers {
		numbers[i] = f(x)
	}
}

// timesField returns what replaces dates, times, timestamps or instants with the digits of a field, or nil if they lack it.
func timesField(field string, of types.Type, zone *types.Zone) rewrite {
	switch {
	case field == "epoch" && of == types.Date:
		return func(days []int64) {
			each(days, func(x int64) int64 { return x * (types.MicrosPerDay / types.MicrosPerSecond) })
		}
	case field == "epoch":
		return func([]int64) {}
	case of == types.Date:
		return calendarField(field)
	case of == types.Time:
		return clockField(field)
	case of == types.TimestampTZ && strings.HasPrefix(field, "timezone"):
		return offsetField(field, zone)
	}
	ofDays, ofClocks := calendarField(field), clockField(field)
	if ofDays == nil && ofClocks == nil {
		return nil
	}
	return func(times []int64) {
		if !zone.IsUTC() {
			each(times, zone.Local)
		}
		if ofDays != nil {
			each(times, dayOf)
			ofDays(times)
		} else {
			each(times, clockOf)
			ofClocks(times)
		}
	}
}

func dayOf(micros int64) int64 {
	days, _ := types.SplitTimestamp(micros)
	return int64(days)
}

func clockOf(micros int64) int64 {
	_, clock := types.SplitTimestamp(micros)
	return clock
}

func julianTime(local int64) types.Number {
	share, _ := whole(clockOf(local)).Arith(types.Divide, whole(int64(types.MicrosPerDay)))
	sum, _ := whole(dayOf(local)-types.MinDate).Arith(types.Add, share)
	return sum
}

func offsetField(field string, zone *types.Zone) rewrite {
	return func(instants []int64) {
		each(instants, func(at int64) int64 { return int64(zone.Offset(at)) })
		switch field {
		case "timezone_hour":
			each(instants, func(seconds int64) int64 { return seconds / 3600 })
		case "timezone_minute":
			each(instants, func(seconds int64) int64 { return seconds / 60 % 60 })
		}
	}
}

// eachDate is each for days, by their place in the calendar.
func eachDate(days []int64, f func(year, month, day int) int) {
	for i, x := range days {
		days[i] = int64(f(types.CivilFromDays(int32(x))))
	}
}

// sinceMonday counts from 0 to 6.
func sinceMonday(days int64) int64 { return int64(uint64(days-types.MinDate+7) % 7) }

func calendarField(field string) rewrite {
	switch field {
	case "millennium":
		return func(days []int64) { eachDate(days, func(year, _, _ int) int { return types.YearPeriod(year, 1000) }) }
	case "century":
		return func(days []int64) { eachDate(days, func(year, _, _ int) int { return types.YearPeriod(year, 100) }) }
	case "decade":
		return func(days []int64) { eachDate(days, func(year, _, _ int) int { return floorTo(year, 10) / 10 }) }
	case "year":
		return func(days []int64) { eachDate(days, func(year, _, _ int) int { return types.YearPeriod(year, 1) }) }
	case "quarter":
		return func(days []int64) { eachDate(days, func(_, month, _ int) int { return (month + 2) / 3 }) }
	case "month":
		return func(days []int64) { eachDate(days, func(_, month, _ int) int { return month }) }
	case "day":
		return func(days []int64) { eachDate(days, func(_, _, day int) int { return day }) }
	case "doy":
		return func(days []int64) {
			each(days, func(x int64) int64 {
				year, _, _ := types.CivilFromDays(int32(x))
				return x - int64(types.DaysFromCivil(year, 1, 1)) + 1
			})
		}
	case "julian":
		return func(days []int64) { each(days, func(x int64) int64 { return x - types.MinDate }) }
	case "isodow":
		return func(days []int64) { each(days, func(x int64) int64 { return sinceMonday(x) + 1 }) }
	case "dow":
		return func(days []int64) { each(days, func(x int64) int64 { return sinceMonday(x + 1) }) }
	case "isoyear", "week":
		return func(days []int64) {
			each(days, func(x int64) int64 {
				year, week, _ := types.ISOWeekDate(int32(x))
				if field == "week" {
					return int64(week)
				}
				return int64(types.YearPeriod(year, 1))
			})
		}
	}
	return nil
}

func clockField(field string) rewrite {
	switch field {
	case "hour":
		return func(clocks []int64) { each(clocks, func(x int64) int64 { return x / types.MicrosPerHour }) }
	case "minute":
		return func(clocks []int64) { each(clocks, func(x int64) int64 { return x / types.MicrosPerMinute % 60 }) }
	case "second", "millisecond", "microsecond":
		return func(clocks []int64) { each(clocks, func(x int64) int64 { return x % types.MicrosPerMinute }) }
	}
	return nil
}

// spanField returns what gives the digits of an interval's field, or nil if it has none.
func spanField(field string) func(types.Span) types.Int128 {
	switch field {
	case "millennium", "century", "decade", "year":
		months := monthsIn(field)
		return func(span types.Span) types.Int128 { return whole(span.Months / months).Digits }
	case "quarter":
		return func(span types.Span) types.Int128 { return whole(span.Months%12/3 + 1).Digits }
	case "month":
		return func(span types.Span) types.Int128 { return whole(span.Months % 12).Digits }
	case "day":
		return func(span types.Span) types.Int128 { return whole(span.Days).Digits }
	case "epoch":
		// A year counts as 365.25 days, which is 21 quarter days more than its twelve months.
		return func(span types.Span) types.Int128 {
			return span.Length().Add(types.Mul64(int64(span.Months/12), 21*types.MicrosPerDay/4))
		}
	}
	ofClocks, clock := clockField(field), make([]int64, 1)
	if ofClocks == nil {
		return nil
	}
	return func(span types.Span) types.Int128 {
		clock[0] = span.Micros
		ofClocks(clock)
		return types.Int128From(clock[0])
	}
}
