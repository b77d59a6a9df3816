package calibrate

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// observation is a plan's time in nanoseconds, and how many of each coefficient its cost holds.
type observation struct {
	amounts []float64
	time    float64
}

// Weighing the observations again and again brings the fit close to one of logarithms, where half and
// double are equally wrong. Beyond a logarithm of outlying, an error counts linearly, as in Huber's loss.
const reweighings, outlying = 5, 0.3

// fit returns the coefficients with the least relative error. One that no observation has keeps its value in prior.
func fit(observations []observation, prior []float64) []float64 {
	a, b := mat.NewDense(len(observations), len(prior), nil), mat.NewVecDense(len(observations), nil)
	var x []float64
	for range reweighings {
		for i, o := range observations {
			scale := o.time
			if x != nil {
				predicted := max(floats.Dot(o.amounts, x), o.time/4)
				scale = math.Sqrt(o.time * predicted * max(math.Abs(math.Log(predicted/o.time))/outlying, 1))
			}
			floats.ScaleTo(a.RawRowView(i), 1/scale, o.amounts)
			b.SetVec(i, o.time/scale)
		}
		x = nonNegative(a, b)
	}
	for j := range x {
		if !slices.ContainsFunc(observations, func(o observation) bool { return o.amounts[j] > 0 }) {
			x[j] = prior[j]
		}
	}
	return x
}

// Folds is the number of parts that the trials are cut into, to hold each out in turn.
const Folds = 10

// heldOut predicts each observation by a fit that has not seen it.
func heldOut(observations []observation, prior []float64) []float64 {
	order := rand.New(rand.NewPCG(1, 0)).Perm(len(observations))
	predicted := make([]float64, len(observations))
	for fold := range Folds {
		var seen []observation
		for i, o := range observations {
			if order[i]%Folds != fold {
				seen = append(seen, o)
			}
		}
		x := fit(seen, prior)
		for i, o := range observations {
			if order[i]%Folds == fold {
				predicted[i] = floats.Dot(o.amounts, x)
			}
		}
	}
	return predicted
}
