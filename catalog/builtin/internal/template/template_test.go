package template

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/types"
)

// FuzzTemplates checks that any template gives valid text or an error, and reads only dates that exist.
func FuzzTemplates(f *testing.F) {
	for _, seed := range [][2]string{
		{"YYYY-MM-DD HH24:MI:SS.US TZH", "2024-02-29 23:59:59.5 -05"}, {`FMDay, DDth "of" Mon`, "Monday, 1st of Jan"}, {"IYYY IW ID", "2020 53 7"},
		{"FM9,999.00MI", ""}, {"S0.9EEEE", ""},
	} {
		f.Add(seed[0], seed[1], int64(-123456789), uint8(3))
	}
	f.Fuzz(func(t *testing.T, template, text string, n int64, scale uint8) {
		if !utf8.ValidString(template) || !utf8.ValidString(text) {
			t.Skip()
		}
		valid := func(written string, err error) { require.True(t, err != nil || utf8.ValidString(written)) }
		times := ForTimes(template)
		out, err := times.Append(nil, n/64, types.FixedZone(-3600))
		valid(string(out), err)
		out, err = times.AppendSpan(nil, types.Span{Months: int32(n), Days: int32(scale), Micros: n})
		valid(string(out), err)
		if days, clock, _, err := times.Parse(text); err == nil {
			require.True(t, days >= types.MinDate && days <= types.MaxDate && clock >= 0 && clock <= types.MicrosPerDay)
		}
		if numbers, err := ForNumbers(template); err == nil {
			valid(numbers.Format(types.NewDecimal(types.Int128From(n), int(scale))))
			valid(numbers.Format(types.NewFloat64(float64(n) / float64(scale))))
		}
	})
}
