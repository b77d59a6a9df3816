package builtin

import (
	"cmp"
	"math"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/builtin/internal/template"
	"github.com/riffle/riffle/catalog/lift"
	"github.com/riffle/riffle/types"
)

func templateFunctions() []*catalog.Function {
	text, instant := types.Text, types.TimestampTZ
	return []*catalog.Function{
		planned(catalog.Function{
			Name: "to_char", CanFail: true, Cost: templateCost, Spell: spellToChar,
			Resolve: Overloads(
				zoned(text, instant, text), returns(text, types.Timestamp, text), returns(text, types.Interval, text),
				returns(text, types.Numeric, text), returns(text, types.Float32, text), returns(text, types.Float64, text)),
		}, inZone(planToChar)),
		planned(catalog.Function{
			Name: "to_date", Resolve: takes(types.Date, text, text), CanFail: true, Cost: templateCost, Spell: onlyPostgreSQL("to_date"),
		}, planToDate),
		planned(catalog.Function{
			Name: "to_timestamp", Resolve: Overloads(returns(instant, types.Float64), zoned(instant, text, text)), CanFail: true, Spell: spellToTimestamp,
		}, planToTimestamp),
	}
}

// lastTemplate reads a template for times again only when it differs from the one before.
type lastTemplate struct {
	written string
	parts   template.Time
}

func (t *lastTemplate) read(written string) template.Time {
	if written != t.written {
		t.written, t.parts = written, template.ForTimes(written)
	}
	return t.parts
}

func planToChar(c catalog.Call, zone *types.Zone) (lift.Form, error) {
	var last lastTemplate
	switch of := c.Params[0]; {
	case of.IsFloat():
		return numbersToChar(of.FromFloat), nil
	case of.IsNumeric():
		return numbersToChar(types.NewNumber), nil
	case of == types.Interval:
		return lift.Append2(func(out []byte, span types.Span, written string) ([]byte, error) {
			if written == "" {
				return out, lift.ErrNull
			}
			return last.read(written).AppendSpan(out, span)
		}), nil
	}
	return lift.Append2(func(out []byte, at int64, written string) ([]byte, error) {
		if written == "" {
			return out, lift.ErrNull
		}
		return last.read(written).Append(out, at, zone)
	}), nil
}

func numbersToChar[T lift.Element](box func(T) types.Value) lift.Form {
	var number *template.Number
	var last string
	return lift.Append2(func(out []byte, x T, written string) (_ []byte, err error) {
		if number == nil || written != last {
			last = written
			number, err = template.ForNumbers(written)
			if err != nil {
				number = nil
				return out, err
			}
		}
		text, err := number.Format(box(x))
		return append(out, text...), err
	})
}

func planToDate(catalog.Call) (lift.Form, error) {
	var last lastTemplate
	return lift.Partial2(func(text, written string) (int64, error) {
		days, _, _, err := last.read(written).Parse(text)
		return int64(days), err
	}), nil
}

func planToTimestamp(c catalog.Call) (lift.Form, error) {
	if len(c.Params) == 1 {
		return lift.Partial1(fromEpoch), nil
	}
	session, err := zoneIn(c)
	var last lastTemplate
	return lift.Partial2(func(text, written string) (int64, error) {
		days, clock, zone, err := last.read(written).Parse(text)
		if err != nil {
			return 0, err
		}
		at, err := cmp.Or(zone, session).Cast(types.NewTimestamp(int64(days)*types.MicrosPerDay+clock), c.Result)
		return at.Int(), err
	}), err
}

// fromEpoch rounds as PostgreSQL does, which first counts the seconds from 2000.
func fromEpoch(seconds float64) (int64, error) {
	origin := int64(types.DaysFromCivil(2000, 1, 1)) * types.MicrosPerDay
	micros := math.RoundToEven((seconds - float64(origin/types.MicrosPerSecond)) * types.MicrosPerSecond)
	if !(math.Abs(micros) < math.MaxInt64) {
		return 0, types.OutOfRange(types.TimestampTZ)
	}
	at, ok := types.AddSpan(origin, types.Span{Micros: int64(micros)})
	return at, unless(ok, types.TimestampTZ)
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
