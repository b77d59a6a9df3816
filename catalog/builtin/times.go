package builtin

import (
	"math"
	"strings"
	"time"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/lift"
	"github.com/riffle/riffle/types"
)

func timeFunctions() []*catalog.Function {
	bigint, float, timestamp, instant, interval := types.Int64, types.Float64, types.Timestamp, types.TimestampTZ, types.Interval
	parts := []types.Type{bigint, bigint, bigint, bigint, bigint, float}
	return []*catalog.Function{
		Timezone,
		{
			Name: "clock_timestamp", Resolve: takes(instant), Volatile: true, Spell: onlyPostgreSQL("clock_timestamp"),
			Eval: total(func([]types.Value) types.Value { return types.NewTimestampTZ(time.Now().UnixMicro()) }),
		},
		lifted(catalog.Function{Name: "make_date", Resolve: takes(types.Date, parts[:3]...), CanFail: true, Spell: standard("make_date")}, lift.Partial3(makeDate)),
		lifted(catalog.Function{
			Name: "make_time", Resolve: takes(types.Time, parts[3:]...), CanFail: true, Spell: spelled(call("make_time"), call("make_time"), ""),
		}, lift.Partial3(makeTime)),
		lifted(catalog.Function{
			Name: "make_timestamp", Resolve: takes(timestamp, parts...), CanFail: true,
			Spell: spelled(call("make_timestamp"), call("make_timestamp"), call("make_timestamp_ntz")),
		}, lift.PartialN(len(parts), makeTimestamp)),
		planned(catalog.Function{
			Name: "make_timestamptz", Resolve: Overloads(zoned(instant, parts...), returns(instant, append(parts, types.Text)...)),
			CanFail: true, Spell: onlyPostgreSQL("make_timestamptz"),
		}, planMakeInstant),
		planned(catalog.Function{
			Name: "make_interval", Resolve: Overloads(optional(interval, 0, append([]types.Type{bigint}, parts...)...)...),
			CanFail: true, Cost: seriesCost, Spell: onlyPostgreSQL("make_interval"),
		}, func(c catalog.Call) (lift.Form, error) { return lift.PartialN(len(c.Params), makeInterval), nil }),
		planned(catalog.Function{
			Name: "age", Resolve: Overloads(zoned(interval, instant, instant), returns(interval, timestamp, timestamp)),
			Spell: func(c catalog.Call) types.Spellings {
				return spellings("age("+localIn(c, 0).PostgreSQL+", "+localIn(c, 1).PostgreSQL+")", "", "")
			},
		}, inZone(func(_ catalog.Call, zone *types.Zone) (lift.Form, error) {
			return lift.Total2(func(later, earlier int64) types.Span { return age(later, earlier, zone) }), nil
		})),
		planned(catalog.Function{
			Name: "date_bin", Resolve: Overloads(returns(instant, interval, instant, instant), returns(timestamp, interval, timestamp, timestamp)),
			CanFail: true, Spell: onlyPostgreSQL("date_bin"),
		}, func(c catalog.Call) (lift.Form, error) {
			return lift.Partial3(func(stride types.Span, at, origin int64) (int64, error) { return dateBin(stride, at, origin, c.Result) }), nil
		}),
		newJustify("justify_hours", true, false),
		newJustify("justify_days", false, true),
		newJustify("justify_interval", true, true),
	}
}

func makeDate(year, month, day int64) (int64, error) {
	if year != 0 && max(year, -year, month, day) < math.MaxInt32 && year > math.MinInt32 {
		astronomical := year
		if year < 0 {
			astronomical++ // 1 BC is year 0
		}
		if days, ok := types.MakeDate(int(astronomical), int(month), int(day)); ok {
			return int64(days), nil
		}
	}
	return 0, types.Errorf(types.DatetimeOverflow, "date field value out of range: %d-%02d-%02d", year, month, day)
}

func makeTime(hour, minute int64, second float64) (int64, error) {
	clock := hour*types.MicrosPerHour + minute*types.MicrosPerMinute + int64(math.RoundToEven(second*types.MicrosPerSecond))
	if hour < 0 || hour > 24 || minute < 0 || minute > 59 || !(second >= 0 && second <= 60) || clock > types.MicrosPerDay {
		return 0, types.Errorf(types.DatetimeOverflow, "time field value out of range: %d:%02d:%02v", hour, minute, second)
	}
	return clock, nil
}

// makeTimestamp takes its whole numbers as doubles, which hold all that are in range.
func makeTimestamp(args []float64) (int64, error) {
	field := func(i int) int64 { return int64(max(-1<<62, min(args[i], 1<<62))) }
	days, err := makeDate(field(0), field(1), field(2))
	if err != nil {
		return 0, err
	}
	clock, err := makeTime(field(3), field(4), args[5])
	if err != nil {
		return 0, err
	}
	at, ok := types.AddSpan(days*types.MicrosPerDay, types.Span{Micros: clock})
	return at, unless(ok, types.Timestamp)
}

func planMakeInstant(c catalog.Call) (lift.Form, error) {
	const fields = 6
	name := c.Constants[fields].Text()
	// Unlike anywhere else, a zone with a sign counts eastwards here, as in a literal.
	isOffset := strings.HasPrefix(name, "+") || strings.HasPrefix(name, "-")
	zone, err := zoneIn(c)
	if isOffset {
		var midnight types.Value
		midnight, err = types.Parse("1970-01-01 00:00 "+name, c.Result)
		zone = types.FixedZone(int(-midnight.Int() / types.MicrosPerSecond))
	}
	return lift.PartialN(fields, func(args []float64) (int64, error) {
		local, err := makeTimestamp(args)
		if err != nil {
			return 0, err
		}
		at, err := zone.Cast(types.NewTimestamp(local), c.Result)
		return at.Int(), err
	}), err
}

// makeInterval takes years, months, weeks, days, hours, minutes and seconds, or the first few of them.
func makeInterval(counts []float64) (types.Span, error) {
	units := [...]types.Span{
		{Months: 12}, {Months: 1}, {Days: 7}, {Days: 1},
		{Micros: types.MicrosPerHour}, {Micros: types.MicrosPerMinute}, {Micros: types.MicrosPerSecond},
	}
	var sum types.Span
	for i, count := range counts {
		term, ok := units[i].Scale(types.Multiply, count)
		if ok {
			sum, ok = sum.Plus(term)
		}
		if !ok {
			return sum, types.OutOfRange(types.Interval)
		}
	}
	return sum, nil
}

// age subtracts field by field, borrowing the length of the earlier time's month.
func age(later, earlier int64, zone *types.Zone) types.Span {
	direction := int32(1)
	if later < earlier {
		later, earlier, direction = earlier, later, -1
	}
	laterDays, laterClock := types.SplitTimestamp(zone.Local(later))
	earlierDays, earlierClock := types.SplitTimestamp(zone.Local(earlier))
	laterYear, laterMonth, laterDay := types.CivilFromDays(laterDays)
	year, month, day := types.CivilFromDays(earlierDays)
	months, days, clock := (laterYear-year)*12+laterMonth-month, laterDay-day, laterClock-earlierClock
	if clock < 0 {
		days, clock = days-1, clock+types.MicrosPerDay
	}
	if days < 0 {
		months, days = months-1, days+types.DaysInMonth(year, month)
	}
	return types.Span{Months: direction * int32(months), Days: direction * int32(days), Micros: int64(direction) * clock}
}

func dateBin(stride types.Span, at, origin int64, result types.Type) (int64, error) {
	length := stride.Length()
	if stride.Months != 0 || length.Sign() <= 0 || !length.IsInt64() {
		return 0, invalid("date_bin's stride must be positive, with no months or years")
	}
	_, rest := types.Int128From(at).Sub(types.Int128From(origin)).QuoRem(length)
	if rest.Sign() < 0 {
		rest = rest.Add(length)
	}
	start, ok := types.AddSpan(at, types.Span{Micros: -rest.Int64()})
	return start, unless(ok, result)
}

// newJustify defines a function that carries whole days out of the time, or months of 30 days out
// of the days, or both, and leaves those parts with one sign.
func newJustify(name string, hours, days bool) *catalog.Function {
	justify := func(span types.Span) (types.Span, error) {
		months, dayCount, micros := int64(span.Months), int64(span.Days), span.Micros
		if days {
			months, dayCount = 0, months*types.DaysPerMonth+dayCount
		}
		if hours {
			whole, rest := types.Mul64(dayCount, types.MicrosPerDay).Add(types.Int128From(micros)).QuoRem(types.Int128From(types.MicrosPerDay))
			dayCount, micros = whole.Int64(), rest.Int64()
		}
		if days {
			months, dayCount = dayCount/types.DaysPerMonth, dayCount%types.DaysPerMonth
		}
		span = types.Span{Months: int32(months), Days: int32(dayCount), Micros: micros}
		return span, unless(int64(span.Months) == months && int64(span.Days) == dayCount, types.Interval)
	}
	return lifted(catalog.Function{Name: name, Resolve: takes(types.Interval, types.Interval), CanFail: true, Spell: onlyPostgreSQL(name)}, lift.Partial1(justify))
}
