package callcheck

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/riffle/riffle/types"
)

func words(text string) []string { return strings.Split(text, "|") }

// The boundary values of each kind of type, as text.
var (
	integers = words("0|1|-1|2|3|4|5|7|10|12|-2|-3|-7|13|24|28|31|59|60|61|64|65|100|255|256|999|2000|2024|-2024|32767|-32768|65536|" +
		"2147483647|-2147483648|4294967296|9007199254740993|9223372036854775807|-9223372036854775808")
	fractions = words("0.0|0.5|-0.5|1.5|2.5|-2.5|1.005|2.01|0.1|0.3|0.25|1.00|0.001|0.045|9.995|99999.99|-99999.99|0.49999999999999994|1e-12|1.23e-12|" +
		"12345678901234567890.123456789|0.333333333333333333|99999999999999999999|1e18|1e25|-1e-25|1e40|59.9999995|1e3|10000|9999.5")
	floats = words("NaN|Infinity|-Infinity|-0|1e308|-1e308|5e-324|1e-310|3.4e38|1e15|1e16|123456789012345678|1e-5|0.0001|709.7|-745|3.141592653589793|90|180")
	dates  = words("2024-02-29|2023-02-28|2024-01-31|2023-12-31|2021-01-03|2020-12-31|1999-12-31|2000-01-01|1969-12-31|1970-01-01|1900-03-01|1582-10-10|" +
		"0001-01-01|0001-12-31 BC|0044-03-15 BC|9999-12-31|12020-06-15|2024-03-10|2024-11-03|2024-03-31|2024-10-27|2024-04-07|2024-10-06|1883-11-18|2040-07-01")
	clocks = words("00:00:00|12:00:00|23:59:59.999999|00:00:00.000001|01:30:00|02:30:00|02:00:00|01:59:59.5|9:00|13:05:09.25|06:30:00|07:00:00|23:00|24:00:00|11:59:59.9995")
	spans  = words("0|1 day|-1 day|24 hours|1 month|-1 month|30 days|1 year 2 months 3 days 04:05:06.789|1 mon -2 days +03:00|-1 year -13 months|90 minutes|" +
		"0.000001 seconds|1.5 days|1.5 months|100 years|25:00:00|-00:00:00.5|7 days|1 week|15 minutes|400 days|2 hours ago|P1Y2M3DT4H5M6S|1-2|3 4:05:06|178000000 years|2000000000 days")
	uuids = words("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|{A0EEBC999C0B4EF8BB6D6BB9BD380A11}|00000000-0000-0000-0000-000000000000|ffffffff-ffff-ffff-ffff-ffffffffffff")
	bytes = words(`|a|abc|\x00|\x00ff10|\xc3a9|a\\b|\001\377|hello world`)
	truth = words("true|false|t|no|ON|0|1|of|y")
	zones = words("UTC|America/New_York|Europe/London|Asia/Kolkata|Australia/Lord_Howe|America/Sao_Paulo|Pacific/Apia")
)

// draw returns the text of an ordinary or a boundary value of a type.
func draw(r *rand.Rand, t types.Type) string {
	boundary := r.IntN(3) > 0
	switch {
	case t == types.Bool:
		return oneOf(r, truth)
	case t.IsInteger() && boundary:
		return oneOf(r, integers)
	case t.IsInteger():
		return strconv.Itoa(r.IntN(40) - 8)
	case t.IsFloat() && r.IntN(4) == 0:
		return oneOf(r, floats)
	case t.IsNumeric() && boundary:
		return oneOf(r, oneOf(r, [][]string{integers, fractions, fractions}))
	case t.IsNumeric():
		return strconv.FormatFloat(r.NormFloat64()*math.Pow10(r.IntN(9)-3), 'f', r.IntN(7), 64)
	case t == types.Bytes:
		return oneOf(r, bytes)
	case t == types.UUID:
		return oneOf(r, uuids)
	case t == types.Interval && boundary:
		return oneOf(r, spans)
	case t == types.Interval:
		return fmt.Sprintf("%d months %d days %.3f seconds", r.IntN(40)-10, r.IntN(80)-20, r.NormFloat64()*1e5)
	}
	return drawTime(r, t, boundary)
}

func drawTime(r *rand.Rand, t types.Type, boundary bool) string {
	date, clock := oneOf(r, dates), oneOf(r, clocks)
	if !boundary {
		at := time.UnixMicro(r.Int64N(4e15) - 1e15).UTC()
		date, clock = at.Format(time.DateOnly), at.Format("15:04:05.999999")
	}
	date, era, _ := strings.Cut(date, " ")
	switch t {
	case types.Date:
		clock = ""
	case types.Time:
		return clock
	case types.TimestampTZ:
		clock += oneOf(r, words("|||+00|Z|-05|+05:30| America/New_York| EST| +1"))
	}
	return strings.Join(strings.Fields(date+" "+clock+" "+era), " ")
}

func oneOf[T any](r *rand.Rand, choices []T) T { return choices[r.IntN(len(choices))] }
