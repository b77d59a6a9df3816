package calibrate

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/cost"
	"github.com/riffle/riffle/operators"
)

// A point is the optimum exactly when no coefficient is negative, none could usefully grow, and no positive one could usefully shrink.
func TestNonNegativeFindsTheOptimum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 200 {
		rows, n := 8+random.IntN(20), 2+random.IntN(7)
		a, b := mat.NewDense(rows, n, nil), mat.NewVecDense(rows, nil)
		a.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, a)
		if random.IntN(3) == 0 {
			a.SetCol(0, mat.Col(nil, 1, a))
		}
		for i := range rows {
			b.SetVec(i, random.NormFloat64())
		}
		x := nonNegative(a, b)
		var residual, gradient mat.VecDense
		residual.MulVec(a, mat.NewVecDense(n, x))
		residual.SubVec(b, &residual)
		gradient.MulVec(a.T(), &residual)
		for j := range x {
			require.GreaterOrEqual(t, x[j], 0.0)
			require.Less(t, gradient.AtVec(j), 1e-6)
			require.InDelta(t, 0, x[j]*gradient.AtVec(j), 1e-6)
		}
	}
}

func TestFitRecoversCoefficientsAndHoldsTrialsOut(t *testing.T) {
	random, want := rand.New(rand.NewPCG(2, 0)), []float64{3000, 0.5, 0, 42}
	observations := make([]observation, 40)
	for i := range observations {
		amounts := []float64{float64(1 + random.IntN(9)), random.Float64() * 1e5, random.Float64() * 1e3, 0}
		observations[i] = observation{amounts, floats.Dot(amounts, want)}
	}
	prior := []float64{1, 1, 1, 42}
	assert.InDeltaSlice(t, want, fit(observations, prior), 1e-6)

	truth := observations[7].time
	observations[7].time *= 10
	assert.InEpsilon(t, truth, heldOut(observations, prior)[7], 1e-9, "a trial has no part in its own prediction")
}

func uses(node *operators.PlanNode, m method) bool {
	return methodOf(node.Op) == m || slices.ContainsFunc(node.Inputs, func(input *operators.PlanNode) bool { return uses(input, m) })
}

func TestTrialsUseTheirMethodsAndEveryCoefficient(t *testing.T) {
	db, err := riffle.Open()
	require.NoError(t, err)
	// This is the least size at which a table outgrows the caches.
	require.NoError(t, makeTables(t.Context(), db, 1<<17))
	names := slices.Sorted(maps.Keys(cost.DefaultProfile().Coefficients()))
	plans, err := planAll(t.Context(), db, names)
	require.NoError(t, err)
	for _, p := range plans {
		for m := buildLeft; m <= groupJoin; m++ {
			assert.Equal(t, m == p.method, uses(p.plan.Root, m), "method %d in %s", m, p.sql)
		}
	}
	for j, name := range names {
		if strings.HasPrefix(name, "index_") || name == "spill_word" {
			continue // only a host has ordered indexes, and no trial writes to disk
		}
		assert.True(t, slices.ContainsFunc(plans, func(p *plannedTrial) bool { return p.amounts[j] > 0 }), "no trial has %s", name)
	}
}

func TestCostsAreLinearInTheCoefficients(t *testing.T) {
	db, err := riffle.Open()
	require.NoError(t, err)
	require.NoError(t, makeTables(t.Context(), db, LeastRows))
	random := rand.New(rand.NewPCG(3, 0))
	values := [3]map[string]float64{{}, {}, {}}
	for _, name := range slices.Sorted(maps.Keys(cost.DefaultProfile().Coefficients())) {
		values[0][name], values[1][name] = random.Float64(), 100*random.Float64()
		values[2][name] = values[0][name] + values[1][name]
	}
	profiles := make([]*cost.Profile, len(values))
	for i := range values {
		profiles[i], err = cost.NewProfile("", values[i])
		require.NoError(t, err)
	}
	for _, trial := range allTrials() {
		p, err := trial.planned(t.Context(), db, profiles)
		require.NoError(t, err)
		assert.InEpsilon(t, p.amounts[0]+p.amounts[1], p.amounts[2], 1e-9, trial.sql)
	}
}
