package builtin

import (
	"errors"
	"math/rand/v2"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

func extremeValues(t *testing.T, of types.Type) []types.Value {
	if of == types.Unknown {
		return []types.Value{types.Null}
	}
	texts := map[types.Kind][]string{
		types.KindBool:        {"t"},
		types.KindInt32:       {"0", "-1", "2", "-2147483648", "2147483647"},
		types.KindInt64:       {"0", "-1", "2", "-9223372036854775808", "9223372036854775807"},
		types.KindDecimal:     {"0", "-1", "9"},
		types.KindFloat64:     {"0", "-1.5", "NaN", "Infinity", "1e308", "5e-324"},
		types.KindText:        {"", "é", `\`, "%", "FM", "YYYYMMDD", "9.9", "year", "hex", "g", `"`},
		types.KindBytes:       {"", `\xff`},
		types.KindDate:        {"0001-01-01 BC", "9999-12-31"},
		types.KindTimestamp:   {"4000-01-01 BC", "200000-12-31 23:59:59"},
		types.KindNumeric:     {"0", "-1.5", "1e-300", "9.9999999999999999999999999999999999999e300"},
		types.KindUUID:        {"ffffffff-ffff-ffff-ffff-ffffffffffff"},
		types.KindTime:        {"00:00", "24:00"},
		types.KindTimestampTZ: {"4000-01-01 BC", "200000-12-31 23:59:59"},
		types.KindInterval:    {"0", "-1 day", "2147483647 months 2147483647 days 2000000000 hours"},
	}[of.Kind]
	require.NotEmpty(t, texts, "values of %s", of)
	values := make([]types.Value, len(texts))
	for i, text := range texts {
		var err error
		values[i], err = types.Parse(text, of)
		require.NoError(t, err)
	}
	return values
}

// The optimizer moves a call that is declared safe, so the declaration must hold for any arguments.
func TestFunctionsFailOnlyAsDeclared(t *testing.T) {
	set, random := Functions(), rand.New(rand.NewPCG(1, 2))
	choices := []types.Type{types.Unknown, types.Unknown, types.Int32, types.Decimal(3, 1), types.Float64, types.Numeric, types.Time, types.Timestamp, types.TimestampTZ, types.Interval}
	for _, name := range set.Names() {
		f := set.Scalar(name)
		for attempt := 0; f != nil && attempt < 2000; attempt++ {
			argTypes := make([]types.Type, attempt%8)
			for i := range argTypes {
				argTypes[i] = choices[random.IntN(len(choices))]
			}
			signature, ok := f.Resolve(argTypes)
			if !ok {
				continue
			}
			args := make([]types.Value, len(argTypes))
			for i, param := range signature.Params {
				values := extremeValues(t, param)
				args[i] = values[random.IntN(len(values))]
			}
			if signature.Zoned {
				args = append(args, types.NewText("America/New_York"))
			}
			if f.Refine != nil {
				if _, err := f.Refine(catalog.Call{Params: signature.Params, Result: signature.Result, Constants: args}); err != nil {
					continue // the call is never made
				}
			}
			result, err := f.Eval(args, signature.Result)
			if safe := !f.CanFail || f.SafeWith != nil && f.SafeWith(args); safe && err != nil {
				// Overflow is allowed, as it is for + - and *.
				typed, _ := errors.AsType[*types.Error](err)
				assert.Equal(t, types.NumericOutOfRange, typed.State, "%s%v", name, args)
			}
			if err == nil && result.Kind() == types.KindText {
				assert.True(t, utf8.ValidString(result.Text()), "%s%v", name, args)
			}
		}
	}
}
