package builtin

import (
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/lift"
	"github.com/riffle/riffle/types"
)

// These take the name of a field, and a date, a time, a timestamp or an interval.
var (
	// Extract gives the field exactly: as a decimal when it is a constant, with places only if it has a fraction.
	Extract = newExtract("extract", types.Numeric, returns(types.Numeric, types.Text, types.Date))
	// DatePart gives it in double precision, and takes a date as its midnight.
	DatePart = newExtract("date_part", types.Float64)
)

func newExtract(name string, result types.Type, more ...catalog.Signature) *catalog.Function {
	return planned(catalog.Function{
		Name: name, Refine: refineField, Spell: spellExtract, CanFail: true,
		Resolve: Overloads(append(more,
			returns(result, types.Text, types.Timestamp), zoned(result, types.Text, types.TimestampTZ),
			returns(result, types.Text, types.Time), returns(result, types.Text, types.Interval))...),
		// Refine refuses a constant field that the type lacks.
		SafeWith: func(constants []types.Value) bool { return timeField(constants[0]) != "" },
	}, planExtract)
}

func refineField(c catalog.Call) (types.Type, error) {
	// No field but epoch has more digits than the hours of the longest interval.
	const wholeDigits, epochDigits = 10, 18
	if c.Constants[0].IsNull() {
		return c.Result, nil
	}
	field := timeField(c.Constants[0])
	ofSpan, ofTimes := spanField(field), timesField(field, c.Params[1], types.UTC)
	switch scale := fieldScale(field, c.Params[1]); {
	case c.Params[1] == types.Interval && ofSpan == nil, c.Params[1] != types.Interval && ofTimes == nil:
		return c.Result, unsupportedField(c.Constants[0], c.Params[1])
	case c.Result.IsFloat() || field == "julian" && c.Params[1] != types.Date:
		return c.Result, nil
	case field == "epoch":
		return types.Decimal(epochDigits+scale, scale), nil
	default:
		return types.Decimal(wholeDigits+scale, scale), nil
	}
}

func planExtract(c catalog.Call) (lift.Form, error) {
	field, of := timeField(c.Constants[0]), c.Params[1]
	zone, err := zoneIn(c)
	if err != nil {
		return lift.Form{}, err
	}
	scale := int32(fieldScale(field, of))
	ofSpan, ofTimes := spanField(field), timesField(field, of, zone)
	switch {
	case of == types.Interval && ofSpan != nil:
		return extracting(field, c.Result, func(span types.Span) types.Number { return types.Number{Digits: ofSpan(span), Scale: scale} }), nil
	case of == types.Interval || ofTimes == nil:
		return lift.Form{}, unsupportedField(c.Constants[0], of)
	case field == "julian" && of != types.Date:
		return extracting(field, c.Result, func(at int64) types.Number { return julianTime(zone.Local(at)) }), nil
	case c.Result != types.Numeric && !c.Result.IsFloat():
		return lift.Loop1(func(out, times []int64) error {
			ofTimes(out[:copy(out, times)])
			return nil
		}).From(1), nil
	}
	var digits []int64
	fields := func(times []int64) []int64 {
		digits = append(digits[:0], times...)
		ofTimes(digits)
		return digits
	}
	if c.Result == types.Numeric {
		return lift.Loop1(func(out []types.Number, times []int64) error {
			for i, x := range fields(times) {
				out[i] = types.Number{Digits: types.Int128From(x), Scale: scale}
			}
			return nil
		}).From(1), nil
	}
	return lift.Loop1(func(out []float64, times []int64) error {
		for i, x := range fields(times) {
			out[i] = float64(x)
			if scale > 0 {
				out[i] = fieldAsFloat(field, types.Number{Digits: types.Int128From(x), Scale: scale})
			}
		}
		return nil
	}).From(1), nil
}

// extracting is the form for a field that may not fit a word.
func extracting[T lift.Element](field string, result types.Type, of func(T) types.Number) lift.Form {
	if result.IsFloat() {
		return lift.Total1(func(x T) float64 { return fieldAsFloat(field, of(x)) }).From(1)
	}
	return lift.Total1(of).From(1)
}

func fieldAsFloat(field string, n types.Number) float64 {
	// PostgreSQL adds the fraction of the second as a double, which may round the sum.
	switch micros := n.Digits.Int64(); field {
	case "second":
		return float64(micros/types.MicrosPerSecond) + float64(micros%types.MicrosPerSecond)/types.MicrosPerSecond
	case "millisecond":
		return float64(micros/types.MicrosPerSecond*1000) + float64(micros%types.MicrosPerSecond)/1000
	}
	return n.Float64()
}

func whole[T int | int32 | int64](n T) types.Number {
	return types.Number{Digits: types.Int128From(int64(n))}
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
