package precise

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/cockroachdb/apd/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Package apd is the oracle for powers and logarithms, and a series in big floats for angles.

func nearest(t *testing.T, f func(c *apd.Context, d, x *apd.Decimal) (apd.Condition, error), x float64) float64 {
	exact, _, err := apd.NewFromString(big.NewFloat(x).Text('e', 60))
	require.NoError(t, err)
	_, err = f(apd.BaseContext.WithPrecision(40), exact, exact)
	require.NoError(t, err)
	result, err := exact.Float64()
	require.NoError(t, err)
	return result
}

func TestLogarithmsAndPowersAreNearest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 600 {
		x := []float64{random.Float64() * 1000, 1 + random.NormFloat64()/500, math.Ldexp(random.Float64(), random.IntN(600)-300)}[i%3]
		assert.Equal(t, nearest(t, (*apd.Context).Ln, x), Ln(x), "ln %v", x)          //nolint:testifylint // exactly
		assert.Equal(t, nearest(t, (*apd.Context).Log10, x), Log10(x), "log10 %v", x) //nolint:testifylint // exactly
		y := random.NormFloat64() * 20
		assert.Equal(t, nearest(t, (*apd.Context).Exp, y), Exp(y), "exp %v", y) //nolint:testifylint // exactly
	}
	for n := -300; n <= 300; n++ {
		assert.Zero(t, Log10(math.Pow10(n))-float64(n), n)
		assert.Zero(t, Log2(math.Ldexp(1, 3*n))-float64(3*n), n)
	}
}

// sinCos sums the series for an angle of a few radians.
func sinCos(x float64) (sin, cos *big.Float) {
	const bits = 250
	sums := [2]*big.Float{new(big.Float).SetPrec(bits), new(big.Float).SetPrec(bits)}
	term := new(big.Float).SetPrec(bits).SetInt64(1)
	for n := range 120 {
		sums[n%2].Add(sums[n%2], term)
		term.Quo(term.Mul(term, big.NewFloat(x)), big.NewFloat(float64((n+1)*(1-n%2*2))))
	}
	return sums[1], sums[0]
}

func TestAnglesAreNearest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	double := func(x *big.Float) float64 {
		f, _ := x.Float64()
		return f
	}
	for range 1000 {
		x := math.Ldexp(random.NormFloat64(), 2-random.IntN(3)*random.IntN(10))
		sin, cos := sinCos(x)
		assert.Zero(t, Sin(x)-double(sin), "sin %v", x)
		assert.Zero(t, Cos(x)-double(cos), "cos %v", x)
		assert.Zero(t, Tan(x)-double(sin.Quo(sin, cos)), "tan %v", x)

		// A step of Newton's method from the nearest double leaves it as it is.
		y := random.NormFloat64()
		found := Atan2(y, x)
		sin, cos = sinCos(found)
		miss := new(big.Float).Sub(new(big.Float).Mul(cos, big.NewFloat(y)), new(big.Float).Mul(sin, big.NewFloat(x)))
		assert.Zero(t, found+double(miss)/math.Hypot(x, y)-found, "atan2 %v %v", y, x)
	}
}
