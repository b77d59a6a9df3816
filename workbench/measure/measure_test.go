package measure

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestSummaries(t *testing.T) {
	assert.EqualValues(t, 4, Median([]time.Duration{90, 2, 4}))
	assert.EqualValues(t, 5, Median([]time.Duration{90, 2, 4, 6}))
	assert.InDelta(t, 2, GeometricMean([]float64{0.5, 8}), 1e-12)
	assert.Zero(t, Median(nil))
	assert.Zero(t, GeometricMean(nil))
}
