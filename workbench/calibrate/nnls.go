package calibrate

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// tolerance is the gradient, for columns of length 1, below which a column would not improve the fit.
const tolerance = 1e-9

// nonNegative returns the x ≥ 0 that makes ax nearest to b, by the active-set method of Lawson and Hanson.
func nonNegative(a *mat.Dense, b *mat.VecDense) []float64 {
	rows, n := a.Dims()
	// Columns differ by many orders of magnitude.
	scaled, lengths := mat.NewDense(rows, n, nil), make([]float64, n)
	for j := range n {
		column := mat.Col(nil, j, a)
		lengths[j] = floats.Norm(column, 2)
		if lengths[j] > 0 {
			floats.Scale(1/lengths[j], column)
		}
		scaled.SetCol(j, column)
	}
	x := make([]float64, n)
	var free []int
	// A column that is a sum of the free ones is refused until those change.
	refused := make([]bool, n)
	for range 10 * n {
		var residual, gradient mat.VecDense
		residual.MulVec(scaled, mat.NewVecDense(n, x))
		residual.SubVec(b, &residual)
		gradient.MulVec(scaled.T(), &residual)
		next := -1
		for j := range n {
			if !refused[j] && !slices.Contains(free, j) && gradient.AtVec(j) > tolerance && (next < 0 || gradient.AtVec(j) > gradient.AtVec(next)) {
				next = j
			}
		}
		if next < 0 {
			break
		}
		free = descend(scaled, b, x, append(free, next))
		if slices.Contains(free, next) {
			clear(refused)
		} else {
			refused[next] = true
		}
	}
	for _, j := range free {
		x[j] /= lengths[j]
	}
	return x
}

// descend moves x towards the best fit by the free columns, fixing at 0 each that would go below.
// It returns those that stay free.
func descend(a *mat.Dense, b *mat.VecDense, x []float64, free []int) []int {
	for len(free) > 0 {
		rows, _ := a.Dims()
		part := mat.NewDense(rows, len(free), nil)
		for i, j := range free {
			part.SetCol(i, mat.Col(nil, j, a))
		}
		var best mat.VecDense
		if err := best.SolveVec(part, b); err != nil {
			return slices.DeleteFunc(free, func(j int) bool { return x[j] == 0 })
		}
		step, blocked := 1.0, -1
		for i, j := range free {
			if to := best.AtVec(i); to < 0 && x[j]/(x[j]-to) < step {
				step, blocked = x[j]/(x[j]-to), i
			}
		}
		for i, j := range free {
			x[j] = max(x[j]+step*(best.AtVec(i)-x[j]), 0)
		}
		if blocked < 0 {
			break
		}
		x[free[blocked]] = 0
		free = slices.Delete(free, blocked, blocked+1)
	}
	return free
}
