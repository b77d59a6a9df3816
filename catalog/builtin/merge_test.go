package builtin

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
)

// These aggregates have no Split, so parallel work meets only in Merge.
func TestMergingAtAnyRowGivesTheSameResult(t *testing.T) {
	set := Functions()
	float, text := types.Float64, types.Text
	for _, c := range []struct {
		aggregate *catalog.Aggregate
		args      []types.Type
		// rows separates its rows by spaces, and their arguments by |.
		rows, want string
	}{
		{set.Aggregate("string_agg"), []types.Type{text, text}, "|- a|+ b|,", "+a,b"},
		{Ordered(set.Aggregate("string_agg"), []Order{{Descending: true}}), []types.Type{text, text, types.Bool, types.Int32}, "a|,|f|1 n|,|t|0 b|,|f|2", "b,a,n"},
		{set.Aggregate("bit_xor"), []types.Type{types.Int32}, "1 3 8", "10"},
		{set.Aggregate("median"), []types.Type{float}, "9 1 4 2", "3"},
		{set.Aggregate("percentile_disc"), []types.Type{text, float, types.Bool}, "a|0.3|t c|0.3|t b|0.3|t", "c"},
		{set.Aggregate("mode"), []types.Type{types.Int32, types.Bool}, "3|f 2|f 1|f 3|f 2|f", "2"},
		{set.Aggregate("regr_count"), []types.Type{float, float}, "1|1 2|2", "2"},
		{set.Aggregate("regr_slope"), []types.Type{float, float}, "1|0 7|3 13|6", "2"},
		{set.Aggregate("covar_pop"), []types.Type{float, float}, "1e12|0 1000000000004|2", "2"},
	} {
		signature, ok := c.aggregate.Resolve(c.args)
		require.True(t, ok, c.aggregate.Name)
		var rows [][]types.Value
		for line := range strings.FieldsSeq(c.rows) {
			var row []types.Value
			for i, field := range strings.Split(line, "|") {
				v, err := types.Parse(field, signature.Params[i])
				require.NoError(t, err)
				row = append(row, v)
			}
			rows = append(rows, row)
		}
		assert.Equal(t, c.aggregate.Empty, resultOf(t, c.aggregate.New(signature)), c.aggregate.Name)
		for cut := range len(rows) + 1 {
			state := accumulate(t, c.aggregate, signature, rows[:cut])
			resultOf(t, state) // as a running window does
			require.NoError(t, state.Merge(accumulate(t, c.aggregate, signature, rows[cut:])))
			assert.Equal(t, c.want, resultOf(t, state).String(), "%s cut at %d", c.aggregate.Name, cut)
		}
	}
}
