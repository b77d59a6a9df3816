package statistics_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/catalog/statistics"
	"github.com/riffle/riffle/types"
)

func TestFromRows(t *testing.T) {
	schema := &catalog.Schema{Name: "t", Columns: []catalog.Column{
		{Name: "n", Type: types.Int16}, {Name: "o", Type: types.Type{Kind: types.KindOpaque, Opaque: &types.Opaque{Name: "tag"}}},
	}}
	gather := func(rows ...[]types.Value) (*catalog.Statistics, error) {
		return statistics.FromRows(t.Context(), schema, slices.Values(rows))
	}
	tag := types.NewOpaque("a")
	stats, err := gather([]types.Value{types.NewInt(7), tag}, []types.Value{types.Null, tag}, []types.Value{types.NewText("-2"), tag})
	require.NoError(t, err)
	assert.Equal(t, []float64{3, 1, 2, 1}, []float64{stats.Rows, stats.Columns[0].Nulls, stats.Columns[0].Distinct, stats.Columns[1].Distinct})
	assert.Equal(t, []types.Value{types.NewInt(-2), types.NewInt(7)}, []types.Value{stats.Columns[0].Min, stats.Columns[0].Max})

	stats, err = gather()
	require.NoError(t, err)
	assert.Zero(t, stats.Rows)

	_, err = gather([]types.Value{types.Null})
	require.EqualError(t, err, `table "t", row 1: 1 values for 2 columns`)
	_, err = gather([]types.Value{types.NewInt(1 << 20), tag})
	require.ErrorContains(t, err, `table "t", row 1, column "n"`)
	_, err = gather([]types.Value{types.Null, types.NewInt(1)})
	require.ErrorContains(t, err, "a value of type bigint is no tag")
}
