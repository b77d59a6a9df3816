package builtin

import (
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// These take the name of a field, and a date, a time, a timestamp or an interval.
var (
	// Extract gives the field exactly: as a decimal when it is a constant, with places only if it has a fraction.
	Extract = newExtract("extract", types.Numeric, returns(types.Numeric, types.Text, types.Date))
	// DatePart gives it in double precision, and takes a date as its midnight.
	DatePart = newExtract("date_part", types.Float64)
)

func newExtract(name string, result types.Type, more ...catalog.Signature) *catalog.Function {
	return &catalog.Function{
		Name: name, Refine: refineField, Eval: inZone(extract), Kernel: dateFields, Spell: spellExtract, CanFail: true,
		Resolve: Overloads(append(more,
			returns(result, types.Text, types.Timestamp), zoned(result, types.Text, types.TimestampTZ),
			returns(result, types.Text, types.Time), returns(result, types.Text, types.Interval))...),
		// Refine refuses a constant field that the type lacks.
		SafeWith: func(constants []types.Value) bool { return timeField(constants[0]) != "" },
	}
}

func refineField(c catalog.Call) (types.Type, error) {
	// No field but epoch has more digits than the hours of the longest interval.
	const wholeDigits, epochDigits = 10, 18
	if c.Constants[0].IsNull() {
		return c.Result, nil
	}
	field := timeField(c.Constants[0])
	example, ok := fieldOf(field, c.Params[1].Zero(), types.UTC)
	switch scale := int(example.Scale); {
	case !ok:
		return c.Result, unsupportedField(c.Constants[0], c.Params[1])
	case c.Result.IsFloat() || field == "julian" && scale > 0:
		return c.Result, nil
	case field == "epoch":
		return types.Decimal(epochDigits+scale, scale), nil
	default:
		return types.Decimal(wholeDigits+scale, scale), nil
	}
}

func extract(args []types.Value, result types.Type, zone *types.Zone) (types.Value, error) {
	field := timeField(args[0])
	n, ok := fieldOf(field, args[1], zone)
	if !ok {
		return types.Null, unsupportedField(args[0], args[1].Type())
	}
	if result.IsFloat() && (field == "second" || field == "millisecond") {
		// PostgreSQL adds the fraction of the second as a double, which may round the sum.
		whole, fraction := n.Digits.Int64()/types.MicrosPerSecond, n.Digits.Int64()%types.MicrosPerSecond
		unit := microsIn(field)
		return types.NewFloat64(float64(whole*types.MicrosPerSecond/unit) + float64(fraction)/float64(unit)), nil
	}
	return types.Cast(types.NewNumber(n), result)
}

func whole[T int | int32 | int64](n T) types.Number {
	return types.Number{Digits: types.Int128From(int64(n))}
}

func seconds(micros types.Int128) types.Number {
	return types.Number{Digits: micros, Scale: types.SecondDigits}
}

// fieldOf reports false when v's type has no such field.
func fieldOf(field string, v types.Value, zone *types.Zone) (types.Number, bool) {
	switch kind := v.Kind(); {
	case kind == types.KindInterval:
		return spanField(field, v.Span())
	case field == "epoch" && kind == types.KindDate:
		return whole(v.Int() * (types.MicrosPerDay / types.MicrosPerSecond)), true
	case field == "epoch":
		return seconds(types.Int128From(v.Int())), true
	case kind == types.KindDate:
		n, ok := calendarField(field, int32(v.Int()))
		return whole(n), ok
	case kind == types.KindTime:
		return clockField(field, v.Int())
	case strings.HasPrefix(field, "timezone"):
		offset := zone.Offset(v.Int())
		return whole(map[string]int{"timezone": offset, "timezone_hour": offset / 3600, "timezone_minute": offset / 60 % 60}[field]), kind == types.KindTimestampTZ
	}
	days, clock := types.SplitTimestamp(zone.Local(v.Int()))
	n, ok := calendarField(field, days)
	switch {
	case !ok:
		return clockField(field, clock)
	case field == "julian":
		share, _ := whole(clock).Arith(types.Divide, whole(int64(types.MicrosPerDay)))
		sum, _ := whole(n).Arith(types.Add, share)
		return sum, true
	}
	return whole(n), true
}

func calendarField(field string, days int32) (int, bool) {
	year, month, day := types.CivilFromDays(days)
	switch field {
	case "millennium", "century", "year":
		return types.YearPeriod(year, int(monthsIn(field)/12)), true
	case "decade":
		return floorTo(year, 10) / 10, true
	case "quarter":
		return (month + 2) / 3, true
	case "month":
		return month, true
	case "day":
		return day, true
	case "doy":
		return int(days-types.DaysFromCivil(year, 1, 1)) + 1, true
	case "julian":
		return int(days) - types.MinDate, true
	}
	switch isoYear, week, weekday := types.ISOWeekDate(days); field {
	case "isoyear":
		return types.YearPeriod(isoYear, 1), true
	case "week":
		return week, true
	case "isodow":
		return weekday, true
	default:
		return weekday % 7, field == "dow"
	}
}

func clockField(field string, micros int64) (types.Number, bool) {
	inMinute := types.Int128From(micros % types.MicrosPerMinute)
	switch field {
	case "hour":
		return whole(micros / types.MicrosPerHour), true
	case "minute":
		return whole(micros / types.MicrosPerMinute % 60), true
	case "second":
		return seconds(inMinute), true
	case "millisecond":
		return types.Number{Digits: inMinute, Scale: 3}, true
	}
	return types.Number{Digits: inMinute}, field == "microsecond"
}

func spanField(field string, span types.Span) (types.Number, bool) {
	switch field {
	case "millennium", "century", "decade", "year":
		return whole(span.Months / monthsIn(field)), true
	case "quarter":
		return whole(span.Months%12/3 + 1), true
	case "month":
		return whole(span.Months % 12), true
	case "day":
		return whole(span.Days), true
	case "epoch":
		// A year counts as 365.25 days, which is 21 quarter days more than its twelve months.
		return seconds(span.Length().Add(types.Mul64(int64(span.Months/12), 21*types.MicrosPerDay/4))), true
	}
	return clockField(field, span.Micros)
}

// dateFields extracts the commonest fields of a date or a timestamp.
func dateFields(c catalog.Call) catalog.Kernel {
	var pick func(year, month, day int) int
	switch timeField(c.Constants[0]) {
	case "year":
		// There is no year 0: the one before 1 is -1.
		pick = func(year, _, _ int) int { return year - vector.Count(year <= 0) }
	case "quarter":
		pick = func(_, month, _ int) int { return (month + 2) / 3 }
	case "month":
		pick = func(_, month, _ int) int { return month }
	case "day":
		pick = func(_, _, day int) int { return day }
	}
	if pick == nil || !c.Params[1].HasDate() || c.Result.Kind != types.KindDecimal {
		return nil
	}
	var zone *types.Zone
	if c.Params[1] == types.TimestampTZ {
		zone, _ = zoneOf(c.Constants)
	}
	var out vector.Buffer
	return func(args []*vector.Vector) *vector.Vector {
		v := args[1]
		fields := vector.Reserve[int64](&out, c.Result, vector.Int64, v.Len())
		v.CopyInts(fields)
		if v.Type() != types.Date {
			for i, x := range fields {
				days, _ := types.SplitTimestamp(zone.Local(x))
				fields[i] = int64(days)
			}
		}
		for i, days := range fields {
			fields[i] = int64(pick(types.CivilFromDays(int32(days))))
		}
		return out.Finish(v.Nulls())
	}
}

// fieldSpellings says how DuckDB and Spark extract a field from @.
var fieldSpellings = map[string][2]string{
	"year": {"year(@)", "year(@)"}, "quarter": {"quarter(@)", "quarter(@)"}, "month": {"month(@)", "month(@)"},
	"week": {"weekofyear(@)", "weekofyear(@)"}, "day": {"day(@)", "day(@)"}, "doy": {"dayofyear(@)", "dayofyear(@)"},
	"hour": {"hour(@)", "hour(@)"}, "minute": {"minute(@)", "minute(@)"},
	"millennium": {"millennium(@)"}, "century": {"century(@)"}, "decade": {"decade(@)"},
	"isoyear":     {"isoyear(@)", "extract(yearofweek FROM @)"},
	"dow":         {"dayofweek(@)", "dayofweek(@) - 1"},
	"isodow":      {"isodow(@)", "weekday(@) + 1"},
	"second":      {"microsecond(@) * 0.000001", "extract(second FROM @)"},
	"millisecond": {"microsecond(@) * 0.001", "extract(second FROM @) * 1000"},
	"microsecond": {"microsecond(@)", "extract(second FROM @) * 1000000"},
	"epoch":       {"CAST(epoch_us(@) AS decimal(19,0)) * 0.000001", "unix_micros(CAST(@ AS timestamp)) * 0.000001"},
}

func spellExtract(c catalog.Call) types.Spellings {
	field, from := timeField(c.Constants[0]), localIn(c, 1)
	s := spellings(typed("extract("+field+" FROM @)"), "", "")
	switch {
	case c.Params[1] == types.TimestampTZ && (field == "" || strings.HasPrefix(field, "timezone")):
		return types.Spellings{}
	case field == "":
		s.PostgreSQL = typed("date_part({0}, @)")
	case field == "epoch":
		from = everywhere("{1}")
	}
	if others := fieldSpellings[field]; c.Params[1].HasDate() && others[0] != "" {
		s.DuckDB = typed(others[0])
		if others[1] != "" {
			s.Spark = typed(others[1])
		}
	}
	return within(s, from)
}
