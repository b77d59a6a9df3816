package experiment

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Ratio is a geometric mean of ratios with its 95% confidence interval, which one ratio does not have.
type Ratio struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low,omitempty"`
	High  float64 `json:"high,omitempty"`
	// AtLeast is set when a time limit cut a run short, so that the true ratio is greater.
	AtLeast bool `json:"at_least,omitempty"`
}

// ratioOf takes the logarithms of ratios from independent rounds.
func ratioOf(logs []float64) *Ratio {
	mean, deviation := stat.MeanStdDev(logs, nil)
	r := &Ratio{Value: math.Exp(mean)}
	if n := float64(len(logs)); n > 1 {
		margin := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * stat.StdErr(deviation, n)
		r.Low, r.High = math.Exp(mean-margin), math.Exp(mean+margin)
	}
	return r
}

// rankCorrelation is Spearman's. It is NaN when either list is all one value.
func rankCorrelation(x, y []float64) float64 { return stat.Correlation(ranks(x), ranks(y), nil) }

// ranks gives equal values the mean of their ranks.
func ranks(values []float64) []float64 {
	sorted, out := slices.Sorted(slices.Values(values)), make([]float64, len(values))
	for i, v := range values {
		out[i] = float64(sort.SearchFloat64s(sorted, v)+sort.Search(len(sorted), func(j int) bool { return sorted[j] > v })) / 2
	}
	return out
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
