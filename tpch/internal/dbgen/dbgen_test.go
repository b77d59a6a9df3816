package dbgen

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachCheckpointLeadsToTheNext(t *testing.T) {
	assert.Equal(t, checkpoint{0, 933588178}, checkpoints[0])
	for i, next := range checkpoints[1:] {
		text := make([]byte, next.offset-checkpoints[i].offset)
		assert.Equal(t, next.random, writeSentences(text, checkpoints[i].random), "checkpoint %d", i)
		assert.Regexp(t, `[.;:?!-] $`, string(text[len(text)-2:]), "checkpoint %d", i)
	}
}

func TestStrideSkipsSteps(t *testing.T) {
	stepped := stream(42)
	for steps := range int64(1000) {
		require.Equal(t, stepped, stream(42).times(stride(steps)))
		stepped.fraction()
	}
}

func TestSizesRoundDown(t *testing.T) {
	for scale, suppliers := range map[float64]int64{0.001: 10, 0.0015: 10, 0.029: 290, 0.25: 2500, 1.5: 10000, 10: 100000} {
		sizes, err := SizesAt(scale)
		require.NoError(t, err)
		assert.Equal(t, suppliers, sizes.Suppliers, "scale %v", scale)
	}
	for _, scale := range []float64{0, -1, 0.0001, 1e6, math.NaN()} {
		_, err := SizesAt(scale)
		assert.ErrorContains(t, err, "scale factor")
	}
}
