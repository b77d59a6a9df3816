package cardinality

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/riffle/riffle/memo"
	"github.com/riffle/riffle/operators"
)

// Noisy is the default estimator with each estimate off by a factor of its own, of up to 100 either way.
// The factors are even on a logarithmic scale, and depend on Seed and the subplan alone. A whole table keeps its rows.
type Noisy struct{ Seed uint64 }

const mostNoise = 100

// Begin implements Estimator.
func (n Noisy) Begin(ctx context.Context, q *operators.Query, setup Setup) Estimates {
	return noisy{n.Seed, &estimation{ctx: ctx, query: q, registered: setup.Operators, alone: map[subject]*relation{}}}
}

type noisy struct {
	seed uint64
	// exact keeps its own view of each group, so that the errors of inputs do not compound.
	exact *estimation
}

// Report implements Estimates.
func (noisy) Report() Report { return Report{} }

// Estimate implements Estimates.
func (n noisy) Estimate(e *memo.Expr) (operators.Estimate, error) {
	rows := n.exact.relationOf(e.Group()).rows
	if !isWhole(e) {
		rows *= math.Pow(mostNoise, 2*rand.New(rand.NewPCG(n.seed, fingerprint.Of(e.Group()))).Float64()-1)
	}
	if most := e.Group().Props().MaxRows; most != operators.Unbounded {
		rows = min(rows, float64(most))
	}
	return operators.Estimate{Rows: rows}, nil
}

// isWhole reports whether an expression gives all the rows of a table or a list.
func isWhole(e *memo.Expr) bool {
	for e.Op.Def() == operators.ProjectDef {
		e = e.Inputs[0].Normal()
	}
	return e.Op.Def() == operators.ScanDef || e.Op.Def() == operators.ValuesDef || e.Op.Def() == operators.SeriesDef
}

// fingerprint is the same in every process, for every order of a subplan's joins, and above an operator that keeps its input's rows.
var fingerprint = memo.NewProperty(func(e *memo.Expr, inputs []uint64) (sum uint64) {
	for _, input := range inputs {
		sum += input
	}
	h := operators.Hash(sum)
	switch op := e.Op.(type) {
	case operators.JoinLike, *operators.Project, *operators.Trim, *operators.Window, *operators.CTEProducer, *operators.Output:
		return sum
	case *operators.Scan:
		h = h.Add(uint64(op.Table.Index()))
	}
	for _, letter := range e.Op.Def().Name {
		h = h.Add(uint64(letter))
	}
	return uint64(h)
})
