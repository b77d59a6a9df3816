package reference_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/riffle/riffle/engine/reference"
	"github.com/riffle/riffle/types"
)

// pairs makes rows of two floats.
func pairs(numbers ...float64) [][]types.Value {
	var rows [][]types.Value
	for ; len(numbers) > 0; numbers = numbers[2:] {
		rows = append(rows, []types.Value{types.NewFloat64(numbers[0]), types.NewFloat64(numbers[1])})
	}
	return rows
}

func TestEqual(t *testing.T) {
	float := types.NewFloat64
	assert.True(t, reference.Equal(float(1e6), float(1e6+1e-4)))
	assert.False(t, reference.Equal(float(1e6), float(1e6+1e-2)))
	assert.True(t, reference.Equal(float(math.NaN()), float(math.NaN())))
	assert.False(t, reference.Equal(float(math.Inf(1)), float(math.MaxFloat64)))
	assert.False(t, reference.Equal(float(math.Inf(1)), float(math.Inf(-1))))
	assert.True(t, reference.Equal(types.NewInt(2), types.NewDecimal(types.Int128From(200), 2)))
	assert.False(t, reference.Equal(types.NewInt(1<<60), types.NewInt(1<<60+1)))
	assert.False(t, reference.Equal(types.NewInt(0), types.Null))
	assert.False(t, reference.Equal(types.NewInt(0), types.NewDate(0)))
}

func TestMultisets(t *testing.T) {
	assert.NoError(t, reference.Compare(pairs(1, 1, 1+1e-12, 2), pairs(1, 2, 1+1e-12, 1)))
	assert.EqualError(t, reference.Compare(pairs(1, 1, 1, 1, 2, 2), pairs(1, 1, 2, 2, 2, 2)), "got 3 rows for 3: [1 1] is missing, and [2 2] is extra")
	assert.Error(t, reference.Compare(nil, pairs(1, 1)))
}

func TestOrderAmongTies(t *testing.T) {
	result := evaluate(t, "SELECT x, x FROM a WHERE k > 0 ORDER BY k")
	assert.NoError(t, result.Check(pairs(20, 20, 10, 10, 30, 30)))
	assert.ErrorContains(t, result.Check(pairs(10, 10, 30, 30, 20, 20)), "out of order")

	want := pairs(1, 10, 1, 20, 2, 30)
	limited, whole := bind(t, "SELECT k, x FROM a ORDER BY k LIMIT 3"), bind(t, "SELECT k, x FROM a ORDER BY k LIMIT 4")
	assert.NoError(t, reference.CompareAnswer(limited, want, pairs(1, 20, 1, 10, 2, 99)))
	assert.Error(t, reference.CompareAnswer(whole, want, pairs(1, 20, 1, 10, 2, 99)))
	assert.Error(t, reference.CompareAnswer(limited, want, pairs(1, 20, 1, 99, 2, 30)))
	assert.Error(t, reference.CompareAnswer(limited, want, pairs(2, 30, 1, 10, 1, 20)))
}
