package types

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// outcome is a value as text, or its error's SQLSTATE.
func outcome(v Value, err error) string {
	if failure := (*Error)(nil); errors.As(err, &failure) {
		return string(failure.State)
	}
	return v.String()
}

func mustParse(t *testing.T, text string, as Type) Value {
	v, err := Parse(text, as)
	require.NoError(t, err)
	return v
}

const nines = "99999999999999999999999999999999999999"

func TestParseAndPrint(t *testing.T) {
	for as, cases := range map[Type]map[string]string{
		Bool:  {"t": "true", " YES ": "true", "off": "false", "0": "false", "o": "22P02", "": "22P02"},
		Int16: {" -32768": "-32768", "+7": "7", "32768": "22003", "1.0": "22P02", "": "22P02"},
		Decimal(5, 2): {"1.005": "1.01", "-1.005": "-1.01", ".5": "0.50", "5.": "5.00", "1e2": "100.00", "5e-3": "0.01",
			"-0.001": "0.00", "999.995": "22003", ".": "22P02", "1e": "22P02", "1 2": "22P02"},
		Decimal(38, 0): {nines: nines, nines + ".5": "22003", nines + "0": "22003", "000" + nines: nines},
		Float32:        {"0.1": "0.1", "1e6": "1e+06", "123456": "123456", "0.0001": "0.0001", "1e39": "22003"},
		Float64: {"1e15": "1e+15", "123456789012345": "123456789012345", "0.00001": "1e-05", "-0": "-0",
			"nan": "NaN", "-inf": "-Infinity", "1_0": "22P02"},
		Bytes: {`\x00Ff`: `\x00ff`, `a\\\001`: `\x615c01`, `\x0`: "22P02", `\1`: "22P02"},
		Date: {"2020-2-29": "2020-02-29", "20200131": "2020-01-31", "2020/01/31 10:00": "2020-01-31", "0044-03-15 BC": "0044-03-15 BC",
			"2021-02-29": "22008", "0000-01-01": "22008", "01-02-2020": "22007", "2020-01-011": "22007", "2020": "22007"},
		Timestamp: {"2020-01-31": "2020-01-31 00:00:00", "1969-12-31T23:59:59.25Z": "1969-12-31 23:59:59.25",
			"2020-01-31 24:00": "2020-02-01 00:00:00", "2020-01-31 1:02 pm": "2020-01-31 13:02:00",
			"2020-01-31 10:00:00+05:30": "2020-01-31 10:00:00", "2020-01-31 25:00": "22008", "2020-01-31 x": "22007"},
		Interval: {"1 year 2 months 3 days 04:05:06.7": "1 year 2 mons 3 days 04:05:06.7", "1.5 months": "1 mon 15 days",
			"1.5 years": "1 year 6 mons", "-1 day 2 hours": "-1 days +02:00:00", "90": "00:01:30", "1-2": "1 year 2 mons",
			"3 4:05": "3 days 04:05:00", "2 weeks ago": "-14 days", "-00:30": "-00:30:00", "0 days": "00:00:00",
			"P1Y2M3DT4H5M": "1 year 2 mons 3 days 04:05:00", "": "22007", "1 parsec": "22007", "3000000000 days": "22008"},
	} {
		for text, want := range cases {
			assert.Equal(t, want, outcome(Parse(text, as)), "%s %q", as, text)
		}
	}
}

func TestCast(t *testing.T) {
	for _, c := range []struct {
		text     string
		from, to Type
		want     string
	}{
		{"2.5", Decimal(2, 1), Int32, "3"},
		{"-2.5", Decimal(2, 1), Int32, "-3"},
		{"2.5", Float64, Int32, "2"},
		{"NaN", Float64, Int64, "22003"},
		{"9223372036854775808", Float64, Int64, "22003"},
		{"40000", Int32, Int16, "22003"},
		{"1.005", Float64, Decimal(10, 2), "1.01"},
		{"0.1", Float32, Decimal(20, 10), "0.1000000000"},
		{"1e300", Float64, Float32, "22003"},
		{"9.99", Decimal(3, 2), Decimal(2, 1), "22003"},
		{"12", Int16, Decimal(7, 2), "12.00"},
		{"t", Bool, Int32, "1"},
		{"-3", Int32, Bool, "true"},
		{"1969-12-31 23:00", Timestamp, Date, "1969-12-31"},
		{"2020-01-31", Date, Timestamp, "2020-01-31 00:00:00"},
		{"x", Text, Int32, "22P02"},
	} {
		v, err := Cast(mustParse(t, c.text, c.from), c.to)
		assert.Equal(t, c.want, outcome(v, err), "%v", c)
		assert.True(t, CanCast(c.from, c.to), "%v", c)
		assert.True(t, err == nil || CastCanFail(c.from, c.to), "%v", c)
	}
	assert.False(t, CanCast(Date, Int32))
	assert.False(t, CastCanFail(Int32, Decimal(12, 2)))
	assert.False(t, CastCanFail(Decimal(9, 0), Int32))
	assert.True(t, CastCanFail(Decimal(10, 0), Int32))
}

func TestArith(t *testing.T) {
	for _, c := range []struct {
		a     string
		left  Type
		op    ArithOp
		b     string
		right Type
		want  string
	}{
		{"32767", Int16, Add, "1", Int16, "22003"},
		{"32767", Int16, Add, "1", Int32, "32768"},
		{"-9223372036854775808", Int64, Divide, "-1", Int32, "22003"},
		{"-9223372036854775808", Int64, Modulo, "-1", Int32, "0"},
		{"-7", Int32, Divide, "2", Int32, "-3"},
		{"-7", Int32, Modulo, "0", Int32, "22012"},
		{"1.5", Decimal(2, 1), Multiply, "-0.25", Decimal(3, 2), "-0.375"},
		{"1.0", Decimal(2, 1), Divide, "0.25", Decimal(3, 2), "4.0000000000000000"},
		{"-5.5", Decimal(2, 1), Modulo, "2.0", Decimal(2, 1), "-1.5"},
		{nines, Decimal(38, 0), Add, nines, Decimal(38, 0), "22003"},
		{"1e308", Float64, Multiply, "10", Float64, "22003"},
		{"1", Float64, Divide, "0", Float64, "22012"},
		{"1", Int32, Add, "2020-02-28", Date, "2020-02-29"},
		{"2020-03-01", Date, Subtract, "2020-02-01", Date, "29"},
		{"2020-03-01", Date, Add, "2000000000", Int32, "22008"},
		{"2020-03-31", Timestamp, Subtract, "1 month", Interval, "2020-02-29 00:00:00"},
		{"2020-01-01", Timestamp, Subtract, "2020-01-02 06:00", Timestamp, "-1 days -06:00:00"},
		{"1 month 1 day", Interval, Divide, "2", Float64, "15 days 12:00:00"},
		{"2", Float64, Multiply, "13:00", Interval, "26:00:00"},
	} {
		result, ok := ArithType(c.op, c.left, c.right)
		require.True(t, ok, "%v", c)
		assert.Equal(t, c.want, outcome(Arith(c.op, mustParse(t, c.a, c.left), mustParse(t, c.b, c.right), result)), "%v", c)
	}
	_, ok := ArithType(Add, Decimal(5, 1), Decimal(5, 2))
	assert.False(t, ok)
	_, ok = ArithType(Subtract, Int32, Date)
	assert.False(t, ok)
}

func TestCompare(t *testing.T) {
	assert.Zero(t, Compare(mustParse(t, "1.50", Decimal(5, 2)), mustParse(t, "1.5", Decimal(5, 1))))
	assert.Positive(t, Compare(mustParse(t, nines, Decimal(38, 0)), mustParse(t, "0.5", Decimal(38, 38))))
	assert.Negative(t, Compare(NewInt(1), mustParse(t, "1.5", Decimal(5, 1))))
	assert.Zero(t, Compare(mustParse(t, "-0", Float64), NewFloat64(0)))
	assert.Zero(t, Compare(mustParse(t, "NaN", Float64), mustParse(t, "NaN", Float64)))
	assert.Positive(t, Compare(mustParse(t, "NaN", Float64), mustParse(t, "Infinity", Float64)))
	assert.Zero(t, Compare(mustParse(t, "1 month", Interval), mustParse(t, "720 hours", Interval)))
	assert.Negative(t, Compare(NewText("Z"), NewText("a")))
}

func TestLike(t *testing.T) {
	for c, want := range map[[2]string]bool{
		{"", ""}: true, {"", "%%"}: true, {"", "_"}: false, {"abc", "a%"}: true, {"abc", "%b"}: false, {"aab", "%ab"}: true,
		{"é", "_"}: true, {"é", "%__"}: false, {"a%", `a\%`}: true, {"ab", `a\%`}: false, {`a\`, `a\\`}: true, {"abcabd", "%a_d%"}: true,
	} {
		got, err := Like(c[0], c[1])
		require.NoError(t, err)
		assert.Equal(t, want, got, "%q", c)
	}
	_, err := Like("a", `a\`)
	assert.Error(t, err)
}
