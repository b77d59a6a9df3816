package tpch

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/types"
)

func TestEveryParameterIsFilledIn(t *testing.T) {
	for number := 1; number <= Queries; number++ {
		texts := map[string]bool{}
		for seed := range uint64(20) {
			text, err := Query(number, 1, seed)
			require.NoError(t, err)
			again, _ := Query(number, 1, seed)
			assert.Equal(t, text, again)
			assert.NotContains(t, text, "{")
			texts[text] = true
		}
		assert.Greater(t, len(texts), 2, "Q%d", number)
	}
	_, err := Query(23, 1, 0)
	assert.ErrorContains(t, err, "no query 23")
}

func TestDrawsCoverTheSpecifiedRanges(t *testing.T) {
	for _, c := range []struct {
		number            int
		name, first, last string
	}{
		{3, "date", "1995-03-01", "1995-03-31"}, {4, "date", "1993-01-01", "1997-10-01"},
		{6, "discount", "0.02", "0.09"}, {10, "date", "1993-02-01", "1995-01-01"},
		{14, "date", "1993-01-01", "1997-12-01"}, {15, "date", "1993-01-01", "1997-10-01"},
		{17, "brand", "Brand#11", "Brand#55"}, {18, "quantity", "312", "315"},
	} {
		var drawn []string
		for seed := range uint64(600) {
			drawn = append(drawn, newDraw(c.number, seed).parameters(c.number)[c.name])
		}
		assert.Equal(t, []string{c.first, c.last}, []string{slices.Min(drawn), slices.Max(drawn)}, "Q%d", c.number)
	}
}

func TestQ11FractionFollowsTheScale(t *testing.T) {
	for scale, want := range map[float64]string{0.01: "* 0.01\n", 1: "* 0.0001\n", 3: "* 0.0000333333\n"} {
		text, err := Query(11, scale, 0)
		require.NoError(t, err)
		assert.Contains(t, text, want)
	}
}

func row(cells ...string) []types.Value {
	values := make([]types.Value, len(cells))
	for i, cell := range cells {
		values[i] = types.NewText(cell)
		if number, err := strconv.ParseFloat(cell, 64); err == nil {
			values[i] = types.NewFloat64(number)
		}
	}
	return values
}

func TestCheck(t *testing.T) {
	// The answer to Q6 is the one that the TPC publishes.
	for cell, right := range map[string]bool{"123141078.2283": true, "123141078.23": true, "123141079": false, "x": false} {
		checked, err := Check(6, 1, 0, [][]types.Value{row(cell)})
		assert.True(t, checked)
		assert.Equal(t, right, err == nil, cell)
	}
	_, err := Check(6, 1, 0, nil)
	assert.EqualError(t, err, "wrong answer to Q6: it has 0 rows, and should have 1")
	for scale, seed := range map[float64]uint64{1: 7, 0.5: 0} {
		checked, err := Check(6, scale, seed, nil)
		assert.False(t, checked)
		assert.NoError(t, err)
	}
}

func TestOnlyTiedRowsMayChangePlaces(t *testing.T) {
	compare := func(got ...string) error {
		var want answer
		var rows [][]types.Value
		for i, line := range []string{"1 a", "1 b", "2 c"} {
			cells := strings.Fields(line)
			want, rows = append(want, []*string{&cells[0], &cells[1]}), append(rows, row(strings.Fields(got[i])...))
		}
		return want.compare(rows, []int{0})
	}
	assert.NoError(t, compare("1 b", "1 a", "2 c"))
	assert.ErrorContains(t, compare("1 a", "2 c", "1 b"), "row 2")
	assert.ErrorContains(t, compare("1 a", "1 a", "2 c"), "row 2")
}
