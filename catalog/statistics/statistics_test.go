package statistics

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

type segment []*vector.Vector

func (s segment) Rows() int                                   { return s[0].Len() }
func (s segment) Columns() []*vector.Vector                   { return s }
func (s segment) Zone(ordinal int) (types.Value, types.Value) { return s[ordinal].MinMax() }

func makeColumn(typ types.Type, rows int, value func(row int) types.Value) *vector.Vector {
	builder := vector.NewBuilder(typ)
	for row := range rows {
		builder.Append(value(row))
	}
	return builder.Finish()
}

func cut(column *vector.Vector, size int) (segments []segment) {
	for from := 0; from < column.Len(); from += size {
		segments = append(segments, segment{column.Slice(from, min(from+size, column.Len()))})
	}
	return segments
}

func gather(t *testing.T, column *vector.Vector, segmentRows, threads int) *catalog.Statistics {
	schema := &catalog.Schema{Columns: []catalog.Column{{Name: "c", Type: column.Type()}}}
	summary, err := Summarize(t.Context(), schema, cut(column, segmentRows), threads)
	require.NoError(t, err)
	return summary.Statistics()
}

// Each column is 10% NULL and 20% the value for 7; the rest is spread evenly over 20,000 others.
func TestSkewedColumnsOfEveryEncoding(t *testing.T) {
	const rows, distinct = 100_000, 20_001
	for name, c := range map[string]struct {
		typ   types.Type
		value func(int64) types.Value
		coded bool
		slack float64
	}{
		"counted": {types.Int32, types.NewInt, false, 0},
		"bitmap":  {types.Int32, func(n int64) types.Value { return types.NewInt(n * 100) }, false, 0},
		"sparse":  {types.Int64, func(n int64) types.Value { return types.NewInt(n << 40) }, false, 0.03},
		"float":   {types.Float64, func(n int64) types.Value { return types.NewFloat64(float64(n) / 3) }, false, 0.03},
		"text":    {types.Text, func(n int64) types.Value { return types.NewText(fmt.Sprintf("%06d", n)) }, false, 0.03},
		"codes":   {types.Text, func(n int64) types.Value { return types.NewText(fmt.Sprintf("%06d", n)) }, true, 0},
	} {
		t.Run(name, func(t *testing.T) {
			order := rand.New(rand.NewPCG(1, 2)).Perm(rows)
			column := makeColumn(c.typ, rows, func(row int) types.Value {
				switch n := order[row]; {
				case n < rows/10:
					return types.Null
				case n < 3*rows/10:
					return c.value(7)
				default:
					return c.value(int64(10 + n%20_000))
				}
			})
			if c.coded {
				column, _ = vector.NewDictionary(c.typ).Encode(column, distinct)
			}
			stats := gather(t, column, 30_000, 2)
			got := stats.Columns[0]
			assert.EqualValues(t, rows, stats.Rows)
			assert.EqualValues(t, rows/10, got.Nulls)
			assert.InDelta(t, distinct, got.Distinct, c.slack*distinct)
			assert.Equal(t, []types.Value{c.value(7), c.value(20_009)}, []types.Value{got.Min, got.Max})
			require.NotEmpty(t, got.Common)
			assert.Less(t, len(got.Common), 4)
			assert.Equal(t, c.value(7), got.Common[0].Value)
			assert.InDelta(t, 0.2, got.Common[0].Fraction, 0.02)
			// The median is 25,000 rows into the spread values, of which the first 10,000 have three rows each.
			median := got.Histogram[len(got.Histogram)/2]
			assert.True(t, types.Compare(c.value(7700), median) < 0 && types.Compare(median, c.value(9000)) < 0, median)

			other := gather(t, column, 777, 1)
			assert.Equal(t, stats.Columns, other.Columns)
			require.Equal(t, sampleRows, stats.Sample[0].Len())
			for row := range sampleRows {
				require.Equal(t, stats.Sample[0].Value(row), other.Sample[0].Value(row))
			}
		})
	}
}

func TestChanceMakesNoValueCommon(t *testing.T) {
	for _, distinct := range []int64{50, 5000, 1 << 20} {
		random := rand.New(rand.NewPCG(3, 4))
		column := makeColumn(types.Int32, 150_000, func(int) types.Value { return types.NewInt(random.Int64N(distinct)) })
		assert.Empty(t, gather(t, column, 50_000, 1).Columns[0].Common, "%d values", distinct)
	}
}

func TestSmallTableIsItsOwnSample(t *testing.T) {
	column := makeColumn(types.Int32, 25, func(row int) types.Value { return types.NewInt(int64(row % 5)) })
	stats := gather(t, column, 10, 1)
	assert.Equal(t, vector.Data[int8](column), vector.Data[int8](stats.Sample[0]))
	assert.EqualValues(t, 5, stats.Columns[0].Distinct)
	assert.Empty(t, stats.Columns[0].Common)
}

func TestColumnsWithoutValues(t *testing.T) {
	for _, rows := range []int{0, 20_000} {
		stats := gather(t, vector.Repeat(types.Text, types.Null, rows), 5000, 1)
		assert.Equal(t, catalog.ColumnStatistics{Nulls: float64(rows)}, stats.Columns[0])
	}
}

func TestExtendFollowsNewRows(t *testing.T) {
	column := makeColumn(types.Int32, 10_500, func(row int) types.Value { return types.NewInt(int64(row)) })
	stats := Extend(gather(t, column.Slice(0, 10_000), 5000, 1), cut(column, 5000))
	assert.EqualValues(t, 10_500, stats.Rows)
	assert.InDelta(t, 10_500, stats.Columns[0].Distinct, 1)
	assert.Equal(t, types.NewInt(10_499), stats.Columns[0].Max)
}
