package builtin

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/lift"
	"github.com/riffle/riffle/internal/casts"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Timezone is AT TIME ZONE. It takes a zone's name or offset, and turns an instant into what its
// clocks read, or a timestamp into the instant at which they read it.
var Timezone = &catalog.Function{
	Name: "timezone", Eval: timezone, Kernel: castKernel(1, 0), CanFail: true, SafeWith: func(constants []types.Value) bool { return isZone(constants[0]) },
	Resolve: Overloads(
		returns(types.Timestamp, types.Text, types.TimestampTZ), returns(types.TimestampTZ, types.Text, types.Timestamp),
		returns(types.Timestamp, types.Interval, types.TimestampTZ), returns(types.TimestampTZ, types.Interval, types.Timestamp)),
	Spell: func(c catalog.Call) types.Spellings { return spellShift(everywhere("{1}"), c.Result, c, 0) },
}

// These stand for operators in a session whose zone is not UTC, which is their last argument. SQL cannot name them.
var (
	// zonedCast and zonedParse convert to or from an instant. Only that from text can fail.
	zonedCast  = &catalog.Function{Name: "cast_in_zone", Eval: castInZone, Kernel: castKernel(0, 1), Spell: spellCast}
	zonedParse = &catalog.Function{Name: "parse_in_zone", Eval: castInZone, Kernel: castKernel(0, 1), Cost: casts.TextCost, CanFail: true}
	// ZonedAdd adds an interval to an instant.
	ZonedAdd = planned(catalog.Function{Name: "add_in_zone", Spell: spellAdd}, inZone(func(c catalog.Call, zone *types.Zone) (lift.Form, error) {
		return lift.Partial2(func(at int64, span types.Span) (int64, error) {
			at, ok := zone.Shift(at, types.Add, span)
			return at, unless(ok, c.Result)
		}), nil
	}))
)

// ZonedCast returns the function that casts a value of a type to its call's type, in the zone that its second argument names.
func ZonedCast(from types.Type) *catalog.Function {
	if from == types.Text {
		return zonedParse
	}
	return zonedCast
}

// RoundTime takes a time, a timestamp or an interval, and the constant precision of the type that it is cast to.
var RoundTime = &catalog.Function{
	Name: "round_time",
	Eval: partial(func(args []types.Value) (types.Value, error) { return types.RoundTime(args[0], int(args[1].Int())) }),
	Spell: func(c catalog.Call) types.Spellings {
		return spellings("CAST({0} AS {type}("+c.Constants[1].String()+"))", "", "")
	},
}

// zoneOf returns the zone that a call's last argument names.
func zoneOf(args []types.Value) (*types.Zone, error) { return types.LoadZone(args[len(args)-1].Text()) }

// zoneIn returns the zone of a call's last argument when another is an instant, or its result is, and otherwise nil.
func zoneIn(c catalog.Call) (*types.Zone, error) {
	if c.Result != types.TimestampTZ && !slices.Contains(c.Params, types.TimestampTZ) {
		return nil, nil //nolint:nilnil // a nil zone is that of a timestamp
	} else if c.Constants[len(c.Constants)-1].IsNull() {
		return nil, errVaries
	}
	return zoneOf(c.Constants)
}

// inZone gives a planner what zoneIn returns.
func inZone(plan func(catalog.Call, *types.Zone) (lift.Form, error)) planner {
	return func(c catalog.Call) (lift.Form, error) {
		zone, err := zoneIn(c)
		if err != nil {
			return lift.Form{}, err
		}
		return plan(c, zone)
	}
}

func castInZone(args []types.Value, result types.Type) (types.Value, error) {
	zone, err := zoneOf(args)
	if err != nil {
		return types.Null, err
	}
	return zone.Cast(args[0], result)
}

// castKernel takes the positions of the value to cast and of the zone.
func castKernel(valueArg, zoneArg int) func(catalog.Call) catalog.Kernel {
	return func(c catalog.Call) catalog.Kernel {
		zone, err := zoneFrom(c.Constants[zoneArg])
		if err != nil || c.Constants[zoneArg].IsNull() {
			return nil
		}
		cast := casts.Kernel(c.Params[valueArg], c.Result, zone)
		if cast == nil {
			return nil
		}
		return func(args []*vector.Vector) *vector.Vector { return cast(args[valueArg:]) }
	}
}

// zoneFrom reads a zone's name, or an interval east of Greenwich.
func zoneFrom(v types.Value) (*types.Zone, error) {
	if v.Kind() != types.KindInterval {
		return types.LoadZone(v.Text())
	}
	span := v.Span()
	if span.Months != 0 || span.Days != 0 || span.Micros <= -types.MicrosPerDay || span.Micros >= types.MicrosPerDay {
		return nil, types.Errorf(types.InvalidParameter, "the interval %s is no time zone: it must be under 24 hours, with no days or months", v)
	}
	return types.FixedZone(int(span.Micros / types.MicrosPerSecond)), nil
}

func isZone(v types.Value) bool {
	_, err := zoneFrom(v)
	return err == nil
}

func timezone(args []types.Value, result types.Type) (types.Value, error) {
	zone, err := zoneFrom(args[0])
	if err != nil {
		return types.Null, err
	}
	return zone.Cast(args[1], result)
}

// spellShift converts between an instant and a timestamp, in the zone that a call's argument gives, whatever
// that of the system's session. DuckDB and Spark get only a constant, and Spark, which takes the earlier of two
// equal readings, only a fixed offset for a timestamp. Its session is in UTC.
func spellShift(x types.Spellings, to types.Type, c catalog.Call, zoneArg int) types.Spellings {
	hole := argument(zoneArg)
	s := spellings("timezone("+hole+", "+x.PostgreSQL+")", "", "")
	zone, err := zoneFrom(c.Constants[zoneArg])
	if err != nil {
		return s
	}
	sparkType := to.Spellings().Spark
	if !zone.IsFixed() {
		name := "{" + strconv.Quote(zone.String()) + "}"
		s.DuckDB = "timezone(" + name + ", " + x.DuckDB + ")"
		if to == types.Timestamp {
			s.Spark = "CAST(from_utc_timestamp(" + x.Spark + ", " + name + ") AS " + sparkType + ")"
		}
		return s
	}
	shift := ""
	if offset := zone.Offset(0); offset != 0 && to == types.Timestamp {
		shift = fmt.Sprintf(" + INTERVAL '%d seconds'", offset)
	} else if offset != 0 {
		shift = fmt.Sprintf(" - INTERVAL '%d seconds'", offset)
	}
	s.DuckDB, s.Spark = "timezone('UTC', "+x.DuckDB+shift+")", "CAST("+x.Spark+shift+" AS "+sparkType+")"
	return s
}

// localIn spells an argument of a call as the clocks of its last argument read it, if it is an instant.
func localIn(c catalog.Call, arg int) types.Spellings {
	if c.Params[arg] != types.TimestampTZ {
		return everywhere(argument(arg))
	}
	return spellShift(everywhere(argument(arg)), types.Timestamp, c, len(c.Params)-1)
}

// within puts each system's spelling of x for the @ in its own of outer. It is empty where either is.
func within(outer, x types.Spellings) types.Spellings {
	fill := func(outer, x string) string {
		if x == "" {
			return ""
		}
		return strings.ReplaceAll(outer, "@", x)
	}
	return spellings(fill(outer.PostgreSQL, x.PostgreSQL), fill(outer.DuckDB, x.DuckDB), fill(outer.Spark, x.Spark))
}

func spellCast(c catalog.Call) types.Spellings {
	switch c.Result {
	case types.TimestampTZ:
		local := everywhere("{0}")
		if c.Params[0] == types.Date {
			local = spellings("CAST({0} AS timestamp)", "CAST({0} AS timestamp)", "CAST({0} AS timestamp_ntz)")
		}
		return spellShift(local, c.Result, c, 1)
	case types.Text:
		// The offset is the clocks' lead on UTC, without minutes or seconds of zero, and goes before any era.
		const lead = "(@ - timezone('UTC', {0}))"
		const offset = "CASE WHEN " + lead + " < '0' THEN '-' ELSE '+' END || regexp_replace(ltrim(CAST(" + lead + " AS text), '-'), '(:00)+$', '')"
		return within(spellings("regexp_replace(CAST(@ AS text), '( BC)?$', "+offset+` || {"\\1"})`, "", ""), localIn(c, 0))
	case types.Timestamp:
		return localIn(c, 0)
	}
	return within(everywhere(typed("@")), localIn(c, 0))
}

// spellAdd moves the clock by the months and then by the days, where the interval has any.
func spellAdd(c catalog.Call) types.Spellings {
	zone, _ := zoneFrom(c.Constants[2])
	if zone.IsFixed() {
		local := within(spellings("(@ + {1})", "(@ + {1})", ""), localIn(c, 0))
		s := spellShift(local, c.Result, c, 2)
		s.Spark = ""
		return s
	}
	const months, days = "date_trunc('month', {1})", "(date_trunc('day', {1}) - date_trunc('month', {1}))"
	at := "{0}"
	for i, step := range [...]string{months, days} {
		moved := "timezone({2}, timezone({2}, " + at + ") + " + step + ")"
		span := c.Constants[1].Span()
		switch {
		case c.Constants[1].IsNull():
			at = "CASE WHEN " + step + " = '0' THEN " + at + " ELSE " + moved + " END"
		case [...]int32{span.Months, span.Days}[i] != 0:
			at = moved
		}
	}
	return spellings("("+at+" + ({1} - date_trunc('day', {1})))", "", "")
}
