package builtin

import (
	"cmp"
	"math"
	"strings"
	"time"

	"github.com/riffle/riffle/catalog"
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
		{Name: "make_date", Resolve: takes(types.Date, parts[:3]...), Eval: partial(makeDate), CanFail: true, Spell: standard("make_date")},
		{
			Name: "make_time", Resolve: takes(types.Time, parts[3:]...), Eval: partial(makeTime), CanFail: true,
			Spell: spelled(call("make_time"), call("make_time"), ""),
		},
		{
			Name: "make_timestamp", Resolve: takes(timestamp, parts...), Eval: makeTimestamp, CanFail: true,
			Spell: spelled(call("make_timestamp"), call("make_timestamp"), call("make_timestamp_ntz")),
		},
		{
			Name: "make_timestamptz", Resolve: Overloads(zoned(instant, parts...), returns(instant, append(parts, types.Text)...)),
			Eval: makeTimestamp, CanFail: true, Spell: onlyPostgreSQL("make_timestamptz"),
		},
		{
			Name: "make_interval", Resolve: Overloads(optional(interval, 0, append([]types.Type{bigint}, parts...)...)...),
			Eval: partial(makeInterval), CanFail: true, Spell: onlyPostgreSQL("make_interval"),
		},
		{
			Name: "age", Resolve: Overloads(zoned(interval, instant, instant), returns(interval, timestamp, timestamp)), Eval: inZone(age),
			Spell: func(c catalog.Call) types.Spellings {
				return spellings("age("+localIn(c, 0).PostgreSQL+", "+localIn(c, 1).PostgreSQL+")", "", "")
			},
		},
		{
			Name: "date_bin", Resolve: Overloads(returns(instant, interval, instant, instant), returns(timestamp, interval, timestamp, timestamp)),
			Eval: dateBin, CanFail: true, Spell: onlyPostgreSQL("date_bin"),
		},
		newJustify("justify_hours", true, false),
		newJustify("justify_days", false, true),
		newJustify("justify_interval", true, true),
	}
}

func makeDate(args []types.Value) (types.Value, error) {
	year, month, day := args[0].Int(), args[1].Int(), args[2].Int()
	if year != 0 && max(year, -year, month, day) < math.MaxInt32 && year > math.MinInt32 {
		astronomical := year
		if year < 0 {
			astronomical++ // 1 BC is year 0
		}
		if days, ok := types.MakeDate(int(astronomical), int(month), int(day)); ok {
			return types.NewDate(days), nil
		}
	}
	return types.Null, types.Errorf(types.DatetimeOverflow, "date field value out of range: %d-%02d-%02d", year, month, day)
}

func makeTime(args []types.Value) (types.Value, error) {
	hour, minute, second := args[0].Int(), args[1].Int(), args[2].Float()
	clock := hour*types.MicrosPerHour + minute*types.MicrosPerMinute + int64(math.RoundToEven(second*types.MicrosPerSecond))
	if hour < 0 || hour > 24 || minute < 0 || minute > 59 || !(second >= 0 && second <= 60) || clock > types.MicrosPerDay {
		return types.Null, types.Errorf(types.DatetimeOverflow, "time field value out of range: %d:%02d:%02v", hour, minute, second)
	}
	return types.NewTime(clock), nil
}

func makeTimestamp(args []types.Value, result types.Type) (types.Value, error) {
	date, dateErr := makeDate(args)
	clock, clockErr := makeTime(args[3:])
	if err := cmp.Or(dateErr, clockErr); err != nil {
		return types.Null, err
	}
	local, err := types.Arith(types.Add, date, clock, types.Timestamp)
	if err != nil || result == types.Timestamp {
		return local, err
	}
	// Unlike anywhere else, a zone with a sign counts eastwards here, as in a literal.
	if name := args[len(args)-1].Text(); strings.HasPrefix(name, "+") || strings.HasPrefix(name, "-") {
		return types.Parse(local.String()+" "+name, result)
	}
	zone, err := zoneOf(args)
	if err != nil {
		return types.Null, err
	}
	return zone.Cast(local, result)
}

// makeInterval takes years, months, weeks, days, hours, minutes and seconds, or the first few of them.
func makeInterval(args []types.Value) (types.Value, error) {
	units := [...]types.Span{
		{Months: 12}, {Months: 1}, {Days: 7}, {Days: 1},
		{Micros: types.MicrosPerHour}, {Micros: types.MicrosPerMinute}, {Micros: types.MicrosPerSecond},
	}
	sum := types.NewInterval(types.Span{})
	for i, arg := range args {
		count, _ := arg.AsFloat()
		term, err := types.Arith(types.Multiply, types.NewInterval(units[i]), types.NewFloat64(count), types.Interval)
		if err == nil {
			sum, err = types.Arith(types.Add, sum, term, types.Interval)
		}
		if err != nil {
			return types.Null, err
		}
	}
	return sum, nil
}

// age subtracts field by field, borrowing the length of the earlier time's month.
func age(args []types.Value, _ types.Type, zone *types.Zone) (types.Value, error) {
	later, earlier, direction := args[0].Int(), args[1].Int(), int32(1)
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
	return types.NewInterval(types.Span{Months: direction * int32(months), Days: direction * int32(days), Micros: int64(direction) * clock}), nil
}

func dateBin(args []types.Value, result types.Type) (types.Value, error) {
	stride := args[0].Span()
	if stride.Months != 0 || stride.Length().Sign() <= 0 || !stride.Length().IsInt64() {
		return invalid("date_bin's stride must be positive, with no months or years")
	}
	_, rest := types.Int128From(args[1].Int()).Sub(types.Int128From(args[2].Int())).QuoRem(stride.Length())
	if rest.Sign() < 0 {
		rest = rest.Add(stride.Length())
	}
	return types.Arith(types.Subtract, args[1], types.NewInterval(types.Span{Micros: rest.Int64()}), result)
}

// newJustify defines a function that carries whole days out of the time, or months of 30 days out
// of the days, or both, and leaves those parts with one sign.
func newJustify(name string, hours, days bool) *catalog.Function {
	justify := func(args []types.Value) (types.Value, error) {
		span := args[0].Span()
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
		span = (types.Span{Months: int32(months), Days: int32(dayCount), Micros: micros})
		if int64(span.Months) != months || int64(span.Days) != dayCount {
			return types.Null, types.OutOfRange(types.Interval)
		}
		return types.NewInterval(span), nil
	}
	return &catalog.Function{Name: name, Resolve: takes(types.Interval, types.Interval), Eval: partial(justify), CanFail: true, Spell: onlyPostgreSQL(name)}
}
