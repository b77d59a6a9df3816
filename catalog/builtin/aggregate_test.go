package builtin

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

func accumulate(t *testing.T, a *catalog.Aggregate, signature catalog.Signature, rows [][]types.Value) catalog.Accumulator {
	state := a.New(signature)
	for _, row := range rows {
		require.NoError(t, state.Add(row))
	}
	return state
}

func resultOf(t *testing.T, state catalog.Accumulator) types.Value {
	v, err := state.Result()
	require.NoError(t, err)
	return v
}

func TestAggregatesWholeMergedAndSplit(t *testing.T) {
	for _, c := range []struct {
		name   string
		arg    types.Type
		inputs []string
		want   string
	}{
		{"count", types.Text, []string{"a", "b", "a"}, "3"},
		{"sum", types.Int32, []string{"2147483647", "1", "2"}, "2147483650"},
		{"sum", types.Int64, []string{"9223372036854775807", "1", "1"}, "9223372036854775809"},
		{"sum", types.Decimal(3, 2), []string{"9.99", "9.99", "0.02"}, "20.00"},
		{"sum", types.Float32, []string{"0.5", "0.25", "1"}, "1.75"},
		{"sum", types.Interval, []string{"1 day", "1 hour", "1 month"}, "1 mon 1 day 01:00:00"},
		{"avg", types.Int16, []string{"1", "2", "3", "4"}, "2.5000000000000000"},
		{"avg", types.Decimal(3, 1), []string{"0.1", "0.2", "1.2"}, "0.50000000000000000000"},
		{"avg", types.Interval, []string{"1 day", "2 days"}, "1 day 12:00:00"},
		{"min", types.Text, []string{"b", "B", "c"}, "B"},
		{"max", types.Float64, []string{"1", "NaN", "Infinity"}, "NaN"},
		{"bool_and", types.Bool, []string{"t", "f", "t"}, "false"},
		{"bool_or", types.Bool, []string{"f", "f", "t"}, "true"},
		{"any_value", types.Int32, []string{"7", "7"}, "7"},
		{"variance", types.Int64, []string{"1000000000001", "1000000000002", "1000000000003"}, "1"},
		{"var_pop", types.Float64, []string{"0.1", "0.1", "0.1", "0.1"}, "0"},
		{"stddev_pop", types.Int32, []string{"1", "5"}, "2"},
		{"stddev", types.Int32, []string{"1", "3", "5"}, "2"},
	} {
		a := Functions().Aggregate(c.name)
		signature, ok := a.Resolve([]types.Type{c.arg})
		require.True(t, ok, c.name)
		var rows [][]types.Value
		for _, text := range c.inputs {
			v, err := types.Parse(text, signature.Params[0])
			require.NoError(t, err)
			rows = append(rows, []types.Value{v})
		}
		assert.Equal(t, a.Empty, resultOf(t, a.New(signature)), c.name)
		assert.Equal(t, c.want, resultOf(t, accumulate(t, a, signature, rows)).String(), c.name)

		merged, split := a.New(signature), a.Split(signature)
		var partials [][]types.Value
		mergeSignature := catalog.Signature{Result: signature.Result}
		for _, part := range [][][]types.Value{rows[:1], rows[1:]} {
			require.NoError(t, merged.Merge(accumulate(t, a, signature, part)))
			require.NoError(t, merged.Merge(a.New(signature)))
			var partial []types.Value
			mergeSignature.Params = nil
			for _, state := range split.States {
				partial = append(partial, resultOf(t, accumulate(t, state.Func, returns(state.Result, signature.Params...), part)))
				mergeSignature.Params = append(mergeSignature.Params, state.Result)
			}
			partials = append(partials, partial)
		}
		assert.Equal(t, c.want, resultOf(t, merged).String(), "%s merged", c.name)
		assert.Equal(t, c.want, resultOf(t, accumulate(t, split.Merge, mergeSignature, partials)).String(), "%s split", c.name)
		assert.Equal(t, a.Empty, split.Merge.Empty, c.name)
	}
}
