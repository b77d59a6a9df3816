package builtin

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/spelling"
	"github.com/riffle/riffle/types"
)

// fieldNames lists the fields of times, each with its other names.
var fieldNames = [][]string{
	{"millennium", "millennia", "mil", "mils", "millenniums"}, {"century", "centuries", "cent", "c"}, {"decade", "decades", "dec", "decs"},
	{"year", "years", "y", "yr", "yrs"}, {"quarter", "quarters", "qtr"}, {"month", "months", "mon", "mons"}, {"week", "weeks", "w"},
	{"day", "days", "d"}, {"hour", "hours", "h", "hr", "hrs"}, {"minute", "minutes", "m", "min", "mins"},
	{"second", "seconds", "s", "sec", "secs"}, {"millisecond", "milliseconds", "ms", "msec", "msecs"},
	{"microsecond", "microseconds", "us", "usec", "usecs"},
	{"epoch"}, {"dow"}, {"isodow"}, {"doy"}, {"isoyear"}, {"julian"}, {"timezone"}, {"timezone_hour"}, {"timezone_minute"},
}

var fieldsByName = func() map[string]string {
	fields := map[string]string{}
	for _, names := range fieldNames {
		for _, name := range names {
			fields[name] = names[0]
		}
	}
	return fields
}()

// timeField returns the usual name of a field, or "" if there is none of that name.
func timeField(name types.Value) string { return fieldsByName[strings.ToLower(name.Text())] }

func fieldFunctions() []*catalog.Function { return []*catalog.Function{Extract, DatePart, DateTrunc} }

func unsupportedField(name types.Value, t types.Type) error {
	if timeField(name) != "" {
		return types.Errorf(types.FeatureNotSupported, "unit %q is not supported for type %s", name.Text(), t)
	}
	err := types.Errorf(types.InvalidParameter, "there is no field or unit %q", name.Text())
	if near := spelling.Nearest(name.Text(), slices.Sorted(maps.Values(fieldsByName))); near != "" {
		err.Hint = fmt.Sprintf("did you mean %q?", near)
	}
	return err
}

// monthsIn returns the length of a field that is made of whole months, or 0.
func monthsIn(field string) int32 {
	switch field {
	case "millennium":
		return 12000
	case "century":
		return 1200
	case "decade":
		return 120
	case "year":
		return 12
	case "quarter":
		return 3
	case "month":
		return 1
	}
	return 0
}

// microsIn returns the length of a field that is shorter than a day, or 0.
func microsIn(field string) int64 {
	switch field {
	case "hour":
		return types.MicrosPerHour
	case "minute":
		return types.MicrosPerMinute
	case "second":
		return types.MicrosPerSecond
	case "millisecond":
		return 1000
	case "microsecond":
		return 1
	}
	return 0
}

func floorTo[T int | int64](n, unit T) T {
	rest := n % unit
	return n - rest - unit&(rest>>63)
}
