package builtin

import (
	"math"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin/internal/template"
	"github.com/riffle/riffle/types"
)

func templateFunctions() []*catalog.Function {
	text, instant := types.Text, types.TimestampTZ
	return []*catalog.Function{
		{
			Name: "to_char", Eval: inZone(toChar), CanFail: true, Cost: templateCost, Spell: spellToChar,
			Resolve: Overloads(
				zoned(text, instant, text), returns(text, types.Timestamp, text), returns(text, types.Interval, text),
				returns(text, types.Numeric, text), returns(text, types.Float32, text), returns(text, types.Float64, text)),
		},
		{Name: "to_date", Resolve: takes(types.Date, text, text), Eval: partial(toDate), CanFail: true, Cost: templateCost, Spell: onlyPostgreSQL("to_date")},
		{
			Name: "to_timestamp", Resolve: Overloads(returns(instant, types.Float64), zoned(instant, text, text)),
			Eval: toTimestamp, CanFail: true, Spell: spellToTimestamp,
		},
	}
}

func toChar(args []types.Value, _ types.Type, zone *types.Zone) (types.Value, error) {
	v, written := args[0], args[1].Text()
	var text string
	var err error
	switch t := v.Type(); {
	case t.IsNumeric():
		var number *template.Number
		number, err = template.ForNumbers(written)
		if err == nil {
			text, err = number.Format(v)
		}
	case written == "":
		return types.Null, nil
	case t == types.Interval:
		text, err = template.ForTimes(written).FormatSpan(v.Span())
	default:
		text, err = template.ForTimes(written).Format(v.Int(), zone)
	}
	return types.NewText(text), err
}

func toDate(args []types.Value) (types.Value, error) {
	days, _, _, err := template.ForTimes(args[1].Text()).Parse(args[0].Text())
	return types.NewDate(days), err
}

func toTimestamp(args []types.Value, result types.Type) (types.Value, error) {
	if len(args) == 1 {
		return fromEpoch(args[0].Float())
	}
	days, clock, zone, err := template.ForTimes(args[1].Text()).Parse(args[0].Text())
	if zone == nil && err == nil {
		zone, err = zoneOf(args)
	}
	if err != nil {
		return types.Null, err
	}
	return zone.Cast(types.NewTimestamp(int64(days)*types.MicrosPerDay+clock), result)
}

// fromEpoch rounds as PostgreSQL does, which first counts the seconds from 2000.
func fromEpoch(seconds float64) (types.Value, error) {
	origin := int64(types.DaysFromCivil(2000, 1, 1)) * types.MicrosPerDay
	micros := math.RoundToEven((seconds - float64(origin/types.MicrosPerSecond)) * types.MicrosPerSecond)
	if !(math.Abs(micros) < math.MaxInt64) {
		return types.Null, types.OutOfRange(types.TimestampTZ)
	}
	return types.Arith(types.Add, types.NewTimestampTZ(origin), types.NewInterval(types.Span{Micros: int64(micros)}), types.TimestampTZ)
}

// mayShowZone reports whether a template is unknown, or has a field for a zone. PostgreSQL would take that from its session.
func mayShowZone(written types.Value) bool {
	upper := strings.ToUpper(written.Text())
	return written.IsNull() || strings.Contains(upper, "TZ") || strings.Contains(upper, "OF")
}

func spellToChar(c catalog.Call) types.Spellings {
	if c.Params[0] == types.TimestampTZ && mayShowZone(c.Constants[1]) {
		return types.Spellings{}
	}
	return spellings("to_char("+localIn(c, 0).PostgreSQL+", {1})", "", "")
}

// spellToTimestamp reads the text as if it were in UTC, in which no clock reading is skipped, and then moves it to the zone.
func spellToTimestamp(c catalog.Call) types.Spellings {
	switch {
	case len(c.Params) == 1 || strings.Contains(strings.ToUpper(c.Constants[1].Text()), "TZH"):
		return spellings("to_timestamp("+strings.Join([]string{"{0}", "{1}"}[:min(len(c.Params), 2)], ", ")+")", "", "")
	case mayShowZone(c.Constants[1]):
		return types.Spellings{}
	}
	return spellings("timezone({2}, timezone('UTC', to_timestamp('+00 |' || {0}, 'TZH |' || {1})))", "", "")
}
