package builtin

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

func TestScalarFunctions(t *testing.T) {
	of := func(list ...types.Type) []types.Type { return list }
	money := types.Decimal(6, 3)
	for _, c := range []struct {
		f     *catalog.Function
		types []types.Type
		// cases maps arguments, separated by |, to the result.
		cases map[string]string
	}{
		{Negate, of(types.Int16), map[string]string{"5": "-5", "-32768": "error"}},
		{Abs, of(money), map[string]string{"-1.5": "1.500", "2": "2.000"}},
		{Round, of(money), map[string]string{"-2.5": "-3", "999.9": "1000"}},
		{Round, of(types.Float64), map[string]string{"2.5": "2"}},
		{Round, of(money, types.Int32), map[string]string{"1.255|2": "1.26", "951|-2": "1000", "1.255|5": "1.25500", "5|-99": "0"}},
		{Round, of(types.Float64, types.Int32), map[string]string{"0.125|2": "0.13", "1250|-2": "1300", "1.5|400": "1.5", "1.5|-400": "0"}},
		{Floor, of(money), map[string]string{"-1.5": "-2", "1.5": "1"}},
		{Ceil, of(money), map[string]string{"-1.5": "-1", "1.001": "2"}},
		{Greatest, of(types.Int32, money), map[string]string{"2|1.5": "2.000"}},
		{Least, of(types.Date, types.Timestamp), map[string]string{"2020-01-01|2020-01-01 01:00": "2020-01-01 00:00:00"}},
		{Substring, of(types.Text, types.Int32), map[string]string{"héllo|3": "llo", "ab|-5": "ab", "ab|9": ""}},
		{Substring, of(types.Text, types.Int32, types.Int32), map[string]string{"héllo|2|2": "él", "abc|0|2": "a", "abc|-5|2": "", "abc|1|-1": "error"}},
		{Concatenate, of(types.Text, types.Int32), map[string]string{"a|1": "a1"}},
		{Length, of(types.Text), map[string]string{"é": "1"}},
		{Upper, of(types.Text), map[string]string{"aé": "AÉ"}},
		{Extract, of(types.Text, types.Date), map[string]string{
			"year|2021-01-03": "2021", "isoyear|2021-01-03": "2020", "week|2021-01-03": "53", "dow|2021-01-03": "0", "isodow|1969-12-28": "7",
			"doy|2020-12-31": "366", "quarter|2020-10-01": "4", "century|2000-12-31": "20", "year|0001-01-01 BC": "-1", "eon|2020-01-01": "error",
		}},
		{Extract, of(types.Text, types.Timestamp), map[string]string{"second|1969-12-31 23:59:58.5": "58.500000", "epoch|1969-12-31 23:59:58.5": "-1.500000"}},
		{DatePart, of(types.Text, types.Interval), map[string]string{"epoch|1 year": "31557600", "month|14 months": "2", "hours|30:00": "30", "dow|1 day": "error"}},
		{DateTrunc, of(types.Text, types.Timestamp), map[string]string{
			"quarter|2020-06-30 10:00": "2020-04-01 00:00:00", "week|2021-01-03": "2020-12-28 00:00:00",
			"hour|1960-01-01 10:59": "1960-01-01 10:00:00", "century|2000-05-05": "1901-01-01 00:00:00", "dow|2020-01-01": "error",
		}},
	} {
		signature, ok := c.f.Resolve(c.types)
		require.True(t, ok, c.f.Name)
		for texts, want := range c.cases {
			var args []types.Value
			for i, text := range strings.Split(texts, "|") {
				v, err := types.Parse(text, signature.Params[i])
				require.NoError(t, err)
				args = append(args, v)
			}
			got := "error"
			if v, err := c.f.Eval(args, signature.Result); err == nil {
				got = v.String()
			}
			assert.Equal(t, want, got, "%s(%s)", c.f.Name, texts)
		}
	}
}
