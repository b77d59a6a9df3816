package builtin

import (
	"math"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

func dateFunctions() []*catalog.Function {
	bigint, float, timestamp, interval, text := types.Int64, types.Float64, types.Timestamp, types.Interval, types.Text
	var intervalParts []catalog.Signature
	for params := []types.Type{bigint, bigint, bigint, bigint, bigint, bigint, float}; len(params) > 0; params = params[:len(params)-1] {
		intervalParts = append(intervalParts, returns(interval, params...))
	}
	return []*catalog.Function{
		partial("make_date", makeDate, returns(types.Date, bigint, bigint, bigint)),
		partial("make_timestamp", makeTimestamp, returns(timestamp, bigint, bigint, bigint, bigint, bigint, float)),
		partial("make_interval", makeInterval, intervalParts...),
		total("age", age, returns(interval, timestamp, timestamp)),
		partial("date_bin", dateBin, returns(timestamp, interval, timestamp, timestamp)),
		newJustify("justify_hours", true, false),
		newJustify("justify_days", false, true),
		newJustify("justify_interval", true, true),
		partial("to_char", toChar, returns(text, timestamp, text), returns(text, float, text), returns(text, interval, text)),
		partial("to_date", toDate, returns(types.Date, text, text)),
		partial("to_timestamp", toTimestamp, returns(timestamp, float), returns(timestamp, text, text)),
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

func makeTimestamp(args []types.Value) (types.Value, error) {
	date, err := makeDate(args)
	if err != nil {
		return date, err
	}
	hour, minute, second := args[3].Int(), args[4].Int(), args[5].Float()
	clock := hour*types.MicrosPerHour + minute*types.MicrosPerMinute + int64(math.RoundToEven(second*types.MicrosPerSecond))
	if hour < 0 || hour > 24 || minute < 0 || minute > 59 || !(second >= 0 && second <= 60) || clock > types.MicrosPerDay {
		return types.Null, types.Errorf(types.DatetimeOverflow, "time field value out of range: %d:%02d:%02v", hour, minute, second)
	}
	if date, err = types.Cast(date, types.Timestamp); err != nil {
		return date, err
	}
	return types.Arith(types.Add, date, types.NewInterval(types.Span{Micros: clock}), types.Timestamp)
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
func age(args []types.Value) types.Value {
	later, earlier, direction := args[0].Int(), args[1].Int(), int32(1)
	if later < earlier {
		later, earlier, direction = earlier, later, -1
	}
	laterDays, laterClock := types.SplitTimestamp(later)
	earlierDays, earlierClock := types.SplitTimestamp(earlier)
	laterYear, laterMonth, laterDay := types.CivilFromDays(laterDays)
	year, month, day := types.CivilFromDays(earlierDays)
	months, days, clock := (laterYear-year)*12+laterMonth-month, laterDay-day, laterClock-earlierClock
	if clock < 0 {
		days, clock = days-1, clock+types.MicrosPerDay
	}
	if days < 0 {
		months, days = months-1, days+types.DaysInMonth(year, month)
	}
	return types.NewInterval(types.Span{Months: direction * int32(months), Days: direction * int32(days), Micros: int64(direction) * clock})
}

func dateBin(args []types.Value) (types.Value, error) {
	stride := args[0].Span()
	if stride.Months != 0 || stride.Length().Sign() <= 0 || !stride.Length().IsInt64() {
		return invalid("date_bin's stride must be positive, with no months or years")
	}
	_, rest := types.Int128From(args[1].Int()).Sub(types.Int128From(args[2].Int())).QuoRem(stride.Length())
	if rest.Sign() < 0 {
		rest = rest.Add(stride.Length())
	}
	return types.Arith(types.Subtract, args[1], types.NewInterval(types.Span{Micros: rest.Int64()}), types.Timestamp)
}

// newJustify defines a function that carries whole days out of the time, or months of 30 days out
// of the days, or both, and leaves those parts with one sign.
func newJustify(name string, hours, days bool) *catalog.Function {
	return partial(name, func(args []types.Value) (types.Value, error) {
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
		if span = (types.Span{Months: int32(months), Days: int32(dayCount), Micros: micros}); int64(span.Months) != months || int64(span.Days) != dayCount {
			return types.Null, types.OutOfRange(types.Interval)
		}
		return types.NewInterval(span), nil
	}, returns(types.Interval, types.Interval))
}

func fromEpoch(seconds float64) (types.Value, error) {
	span, err := types.Arith(types.Multiply, types.NewInterval(types.Span{Micros: types.MicrosPerSecond}), types.NewFloat64(seconds), types.Interval)
	if err != nil {
		return types.Null, types.OutOfRange(types.Timestamp)
	}
	return types.Arith(types.Add, types.NewTimestamp(0), span, types.Timestamp)
}
